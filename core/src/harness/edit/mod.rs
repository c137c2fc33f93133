//! Functions that add Mosaic's part to the decoded text of a user's file, and remove it again.
//!
//! Adding what is already there changes nothing, and neither does removing what is not.

pub(crate) mod block;
pub(crate) mod json;
pub(crate) mod toml;
