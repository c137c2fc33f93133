//! Handing this process over to a harness.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use mosaic_core::fs::Lock;
use mosaic_core::launch::{self, LaunchPlan};

use crate::session::Session;

/// Shared locks on folders. Their descriptors stay open across the exec, so each lasts as long as the harness.
#[derive(Default)]
pub struct Leases(BTreeMap<PathBuf, File>);

impl launch::Leases for Leases {
    fn hold(&mut self, folder: &Path) {
        // Where a folder cannot be locked it cannot be claimed either, so it is never pruned.
        if let Ok(file) = File::open(folder).and_then(|file| file.lock_shared().map(|()| file)) {
            #[cfg(unix)]
            let _ = rustix::io::fcntl_setfd(&file, rustix::io::FdFlags::empty());
            self.0.insert(folder.to_owned(), file);
        }
    }

    fn claim(&self, folder: &Path) -> Option<Lock> {
        let file = File::open(folder).ok()?;
        file.try_lock().ok()?;
        Some(Box::new(file))
    }
}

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
