//! The binary's host: real processes, a real server, the system's git and the operating system's locks.

#[cfg(target_os = "linux")]
mod fingerprint;
pub mod process;
mod recorder;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{IsTerminal, Write, stderr, stdin};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};
use std::{panic, thread};

use mosaic_core::fs::Lock;
#[cfg(target_os = "linux")]
use mosaic_core::unstable::host::Fingerprint;
use mosaic_core::unstable::host::{Ending, Exit, GitCall, GitOutput, Host, ModelServer, Responder, Start};
use mosaic_core::{Code, Error, Result};
pub use recorder::Recorder;

pub struct SystemHost<'a> {
    /// Once this is set, every process that the host runs is ended.
    interrupted: &'a AtomicBool,
    /// These descriptors stay open across an exec, so each lease lasts as long as the harness.
    leases: RefCell<BTreeMap<PathBuf, File>>,
    started: Instant,
}

impl<'a> SystemHost<'a> {
    pub fn new(interrupted: &'a AtomicBool) -> Self {
        Self { interrupted, leases: RefCell::default(), started: Instant::now() }
    }
}

impl Host for SystemHost<'_> {
    fn run(&self, starts: &[Start], timeout: Duration) -> Result<Vec<Exit>> {
        let interrupted = self.interrupted;
        let run = move |start: &Start| match tempfile::tempdir() {
            Ok(empty) => {
                process::run(&Start { cwd: empty.path().to_owned(), ..start.clone() }, timeout, interrupted)
            }
            Err(cause) => Exit {
                ending: Ending::Failed(format!("no temporary folder: {cause}")),
                output: String::new(),
            },
        };
        Ok(thread::scope(|scope| {
            let running: Vec<_> = starts.iter().map(|start| scope.spawn(move || run(start))).collect();
            running
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .collect()
        }))
    }

    fn serve(&self) -> Result<Box<dyn ModelServer + '_>> {
        let recorder = Recorder::start().map_err(|cause| {
            Error::io("listen", "127.0.0.1".as_ref(), cause).hint("the recorder needs the loopback interface")
        })?;
        Ok(Box::new(Serving { recorder, interrupted: self.interrupted }))
    }

    fn git(&self, folder: &Path, arguments: &[&str]) -> Result<GitOutput> {
        let place = ["-C".to_owned(), folder.display().to_string()];
        let arguments = place.into_iter().chain(arguments.iter().map(|word| (*word).to_owned())).collect();
        self.run_git(&GitCall { arguments, ..GitCall::default() })
    }

    fn run_git(&self, call: &GitCall) -> Result<GitOutput> {
        mosaic_git::run(call, call.is_remote && self.is_attended())
    }

    #[cfg(target_os = "linux")]
    fn keeps_change_times(&self, path: &Path) -> bool {
        fingerprint::is_reliable_at(path)
    }

    #[cfg(target_os = "linux")]
    fn fingerprint(&self, path: &Path) -> Result<Option<Fingerprint>> {
        fingerprint::of(path)
    }

    #[cfg(target_os = "linux")]
    fn fingerprint_of_program(&self) -> Option<Fingerprint> {
        fingerprint::of_program()
    }

    fn is_attended(&self) -> bool {
        stdin().is_terminal() && stderr().is_terminal()
    }

    fn inspect_with_git(&self, call: &GitCall, timeout: Duration) -> Result<GitOutput> {
        mosaic_git::run_within(call, timeout)
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        if !self.is_attended() {
            return Err(Error::new(Code::Unsupported, "there is no terminal to ask on"));
        }
        // The prompt redraws its own line, and no other.
        let (account, prompt) = question.rsplit_once('\n').unwrap_or(("", question));
        eprintln!("{}", account.replace(|character: char| character.is_control() && character != '\n', " "));
        let answer = dialoguer::Confirm::new().with_prompt(prompt).default(false).interact();
        answer.map_err(|cause| Error::io("read", "the terminal".as_ref(), cause))
    }

    fn append(&self, log: &Path, line: &str) -> Result<()> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mosaic_core::fs::PRIVATE_FILE);
        // The system keeps one write to a file in append mode together.
        let write = |mut file: File| file.write_all(format!("{line}\n").as_bytes());
        options
            .append(true)
            .create(true)
            .open(log)
            .and_then(write)
            .map_err(|cause| Error::io("append", log, cause))
    }

    fn hold(&self, folder: &Path) -> Result<()> {
        // Where a folder cannot be locked it cannot be claimed either, so it is never pruned.
        if let Ok(file) = File::open(folder).and_then(|file| file.lock_shared().map(|()| file)) {
            #[cfg(unix)]
            let _ = rustix::io::fcntl_setfd(&file, rustix::io::FdFlags::empty());
            self.leases.borrow_mut().insert(folder.to_owned(), file);
        }
        Ok(())
    }

    fn claim(&self, folder: &Path) -> Option<Lock> {
        let file = File::open(folder).ok()?;
        file.try_lock().ok()?;
        Some(Box::new(file))
    }

    fn clock(&self) -> Option<Duration> {
        Some(self.started.elapsed())
    }
}

struct Serving<'a> {
    recorder: Recorder,
    interrupted: &'a AtomicBool,
}

impl ModelServer for Serving<'_> {
    fn url(&self) -> &str {
        self.recorder.url()
    }

    fn run(&self, start: &Start, timeout: Duration, respond: &mut Responder) -> Exit {
        self.recorder.answer_during(respond, || process::run(start, timeout, self.interrupted))
    }
}
