//! Handing this process over to a harness.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use mosaic_core::launch::LaunchPlan;

use crate::session::Session;

/// Windows looks only for an `.exe` by itself, and npm installs a `.cmd`.
pub fn program(session: &Session, plan: &LaunchPlan) -> PathBuf {
    let found = cfg!(windows).then(|| plan.harness.find_program(session.store.fs, session.store.context));
    found.flatten().unwrap_or_else(|| plan.program.clone().into())
}

/// Returns only if the program cannot be started. Signals and the exit status are then the harness's own.
#[cfg(unix)]
pub fn replace_process(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

/// Windows has no exec, so this waits for the harness and ends as it does.
#[cfg(not(unix))]
pub fn replace_process(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(cause) => cause,
    }
}
