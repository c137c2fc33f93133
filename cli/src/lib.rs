//! The part of `mosaic verify` that touches the machine. It is a library so that the live tests share it.

pub mod verify;
