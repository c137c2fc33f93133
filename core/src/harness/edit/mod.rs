//! Putting Mosaic's part into a user's file and taking it out again, as functions of the file's clean text.
//!
//! Putting what is already there changes nothing, and neither does taking out what is not.

pub(crate) mod block;
pub(crate) mod json;
pub(crate) mod toml;
