//! Functions that add Mosaic's part to the decoded text of a user's file, and remove it again.
//!
//! Adding what is already there changes nothing, and neither does removing what is not.

pub(crate) mod block;
pub(crate) mod json;
pub(crate) mod members;
pub(crate) mod toml;

/// This opens each hook's script, and tells Mosaic's hooks from the user's.
pub(crate) const MARK: &str = ": mosaic-hook;";
