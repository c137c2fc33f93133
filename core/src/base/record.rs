//! Mosaic's own JSON records. Each carries the version of its format, and a newer one is refused.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::fs::{self, Fs};
use crate::base::limits;
use crate::{Code, Error, Result};

pub(crate) trait Record: Serialize + DeserializeOwned {
    const FORMAT: u32;

    /// Whatever must hold of a record beyond its shape.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    fn load(fs: &dyn Fs, path: &Path) -> Result<Option<Self>> {
        fs::read_if_present(fs, path, limits::FILE_BYTES)?
            .map(|file| Self::decode(&file.bytes, path))
            .transpose()
    }

    fn decode(bytes: &[u8], path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let header: Header = serde_json::from_slice(bytes).map_err(|cause| damaged(path, cause))?;
        check_format(header.format, Self::FORMAT, path)?;
        let record: Self = serde_json::from_slice(bytes).map_err(|cause| damaged(path, cause))?;
        record.validate().map_err(|cause| damaged(path, cause.message))?;
        Ok(record)
    }

    fn encode(&self) -> Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Versioned<'a, T> {
            format: u32,
            #[serde(flatten)]
            record: &'a T,
        }
        // Only a path that is not Unicode can fail to serialise.
        let mut bytes = serde_json::to_vec_pretty(&Versioned { format: Self::FORMAT, record: self })
            .map_err(|cause| Error::new(Code::InvalidPath, cause.to_string()).hint("rename it"))?;
        bytes.push(b'\n');
        Ok(bytes)
    }
}

pub(crate) fn check_format(found: u32, known: u32, path: &Path) -> Result<()> {
    if found <= known {
        return Ok(());
    }
    let message = format!("written in format {found}, and this Mosaic knows formats up to {known}");
    Err(Error::new(Code::NewerFormat, message).at(path).hint("use a newer Mosaic; nothing was changed"))
}

pub(crate) fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::StateDamaged, format!("this record is damaged ({cause})"))
        .at(path)
        .hint("run `mosaic upgrade`, which rebuilds Mosaic's records and saves whatever differs")
}
