//! Mosaic's own JSON records. Each carries the version of its format, and a newer one is refused.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::fs::{self, Fs};
use crate::base::limits;
use crate::{Code, Error, Result};

const USE_NEWER: &str = "use a newer Mosaic; nothing was changed";

pub(crate) trait Record: Serialize + DeserializeOwned {
    const FORMAT: u32;

    /// Checks whatever must hold of a record beyond its shape.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Brings what an earlier release wrote in this same format up to today's rules.
    fn adapt(&mut self) {}

    fn load(fs: &dyn Fs, path: &Path) -> Result<Option<Self>> {
        fs::read_if_present(fs, path, limits::RECORD_BYTES)?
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
        let mut record: Self = serde_json::from_slice(bytes).map_err(|cause| unreadable(path, &cause))?;
        record.adapt();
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

/// A later release may add a harness or an action without raising the format, so a name that is unknown here
/// is no damage. Serde tells this case only by its wording.
fn unreadable(path: &Path, cause: &serde_json::Error) -> Error {
    let message = cause.to_string();
    match message.strip_prefix("unknown variant `").and_then(|rest| rest.split_once('`')) {
        Some((name, _)) => unknown_name(path, name),
        None => damaged(path, message),
    }
}

pub(crate) fn unknown_name(path: &Path, name: &str) -> Error {
    let message = format!("a newer Mosaic wrote this record, and this one does not know `{name}`");
    Error::new(Code::NewerFormat, message).at(path).hint(USE_NEWER)
}

pub(crate) fn check_format(found: u32, known: u32, path: &Path) -> Result<()> {
    if found <= known {
        return Ok(());
    }
    let message = format!("written in format {found}, and this Mosaic knows formats up to {known}");
    Err(Error::new(Code::NewerFormat, message).at(path).hint(USE_NEWER))
}

pub(crate) fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::StateDamaged, format!("this record is damaged ({cause})"))
        .at(path)
        .hint("run `mosaic upgrade`, which rebuilds Mosaic's records and saves whatever differs")
}
