//! Where a framework's files come from, and how they are installed into a home.

pub(crate) mod builtin;
pub(crate) mod descriptor;
pub(crate) mod install;
pub(crate) mod pack;
pub(crate) mod remarks;
pub(crate) mod source;
