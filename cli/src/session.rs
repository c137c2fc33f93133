//! One run of the binary: what it knows of the machine, and how it calls the core.

use std::env;
use std::io::{IsTerminal, stderr, stdin};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{SystemTime, UNIX_EPOCH};

use mosaic_cli::host::SystemHost;
use mosaic_core::context::Context;
use mosaic_core::fs::DiskFs;
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;
use mosaic_core::{Code, Error, Result, api};

use crate::args::Format;
use crate::output;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success,
    /// There is drift, or something to fix.
    Findings,
    Error,
    /// A hook ends as its harness's protocol says.
    Hook(u8),
}

impl Exit {
    pub fn status(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Findings => 1,
            Self::Error => 2,
            Self::Hook(status) => status,
        }
    }
}

pub struct Session<'a> {
    pub store: Store<'a>,
}

pub fn open(
    home: Option<PathBuf>,
    needs_home: bool,
    run: impl FnOnce(&Session) -> Result<Exit>,
) -> Result<Exit> {
    let context = context(home)?;
    let never_interrupted = AtomicBool::new(false);
    let host = SystemHost::new(&never_interrupted);
    run(&Session { store: Store::open_for(needs_home, &DiskFs, &context, &output::notice)?.with_host(&host) })
}

fn context(home: Option<PathBuf>) -> Result<Context> {
    let mut context = Context {
        home,
        // In a folder that has been deleted, only relative paths are at a loss, and they fail by name.
        cwd: env::current_dir().unwrap_or_default(),
        now: SystemTime::now().duration_since(UNIX_EPOCH).ok().map(|elapsed| elapsed.as_secs()),
        program: env::current_exe().ok(),
        ..Context::default()
    };
    for (name, value) in env::vars_os() {
        match (name.into_string(), value.into_string()) {
            (Ok(name), Ok(value)) => {
                context.env.insert(name, value);
            }
            // Leaving one of these out would silently pick another folder.
            (Ok(name), Err(_)) if name.ends_with("HOME") || name.ends_with("_DIR") => {
                return Err(Error::new(Code::InvalidPath, format!("${name} is not valid UTF-8"))
                    .hint("rename that folder"));
            }
            _ => {}
        }
    }
    Ok(context)
}

impl Session<'_> {
    /// Runs an operation. Its notices have been printed by the time it returns.
    pub fn run<O: Operation>(&self, request: O) -> Result<O::Response> {
        Ok(api::run(&self.store, request)?.response)
    }

    /// Runs an operation and prints its reply as JSON, or else has `render` print it for people.
    pub fn report<O: Operation>(
        &self,
        request: O,
        format: Format,
        render: impl FnOnce(&O::Response) -> Result<()>,
    ) -> Result<O::Response> {
        let reply = api::run(&self.store, request)?;
        if format.json { output::json(&reply) } else { render(&reply.response) }?;
        Ok(reply.response)
    }

    pub fn display(&self, path: &Path) -> String {
        output::printable(&self.store.context.display(path))
    }

    /// Whether there is someone to answer a prompt.
    pub fn is_interactive(&self) -> bool {
        stdin().is_terminal() && stderr().is_terminal()
    }
}
