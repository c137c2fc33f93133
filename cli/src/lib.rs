//! What the core asks of this machine besides files. It is a library so that the live tests share it.

pub mod host;
