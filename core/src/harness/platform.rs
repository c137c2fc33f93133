//! Where Mosaic can wire itself into a harness.

use crate::base::context::Context;
use crate::{Code, Error, Result};

/// Hooks run through `/bin/sh` and fail closed, so on native Windows they would block every tool call.
pub(crate) fn require_posix(context: &Context) -> Result<()> {
    // Windows sets `OS` for every process, so the WASM module can tell too. WSL may be told to pass it on.
    let says_windows = context.var("OS") == Some("Windows_NT") && context.var("WSL_DISTRO_NAME").is_none();
    if !cfg!(windows) && !says_windows {
        return Ok(());
    }
    let message =
        "Mosaic cannot launch or link a harness on native Windows, where its hooks would block every call";
    Err(Error::new(Code::Unsupported, message)
        .hint("install Mosaic and the harness inside WSL (`wsl --install`), and run them there"))
}
