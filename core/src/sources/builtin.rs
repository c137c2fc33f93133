//! The files of `framework/`, which the build embeds.

use crate::{Code, Error, Result};

/// A file of `framework/`, as it was at build time.
pub struct Embedded {
    pub path: &'static str,
    pub bytes: &'static [u8],
    pub executable: bool,
}

pub static EMBEDDED: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/framework.rs"));

/// The text of a file of the built-in framework, by its path in `framework/`.
pub fn embedded_text(path: &str) -> Result<&'static str> {
    let file = EMBEDDED.iter().find(|file| file.path == path);
    file.and_then(|file| str::from_utf8(file.bytes).ok())
        .ok_or_else(|| Error::new(Code::Internal, format!("this build of Mosaic lacks framework/{path}")))
}
