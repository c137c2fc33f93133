//! The bytes of a file that was edited in the page.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::text::Document;
use crate::home::store::Store;
use crate::ops::operation::Operation;

/// Gives the bytes to download for an edited text, with the encoding and line ends that its file had. Writes nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewSaveFileRequest {
    pub text: String,
    /// The file's entry in the snapshot's `asSaved`.
    pub as_saved: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewFileBytes {
    pub bytes: Vec<u8>,
}

impl Operation for PreviewSaveFileRequest {
    const NAME: &str = "previewSaveFile";
    type Response = PreviewFileBytes;

    fn run(self, _: &Store) -> Result<PreviewFileBytes> {
        Ok(PreviewFileBytes { bytes: Document::decode_lossy(&self.as_saved).rewrite(&self.text) })
    }
}
