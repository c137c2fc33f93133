//! What `bootstrap` and `doctor` both know of a repository, so that the two always agree.

pub(crate) mod accepted;
pub(crate) mod names;
pub(crate) mod settings;
pub(crate) mod wiring;
