//! Carries out the core's checks: a scratch folder, a recorder and real processes for each harness.

pub mod process;
mod recorder;

use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, panic, thread};

use mosaic_core::context::Context;
use mosaic_core::fs::{DiskFs, Fs};
use mosaic_core::harness::Harness;
use mosaic_core::store::Store;
use mosaic_core::unstable::verify::{self, Exit, Report, Row, Runner, Script, Situation, Start};
use mosaic_core::{Error, Result, fs};
pub use recorder::Recorder;

pub struct Verification<'a> {
    pub context: &'a Context,
    /// For each start of a harness.
    pub timeout: Duration,
    /// Once set, every process ends, and the report that follows means nothing.
    pub interrupted: &'a AtomicBool,
    pub progress: &'a (dyn Fn(Harness, Situation) + Sync),
}

impl Verification<'_> {
    /// Checks as many harnesses at a time as there are cores, so that none runs out of time waiting for one.
    pub fn run(&self, harnesses: &[Harness]) -> Result<Report> {
        let parent = verify::scratch_parent(&DiskFs, self.context, &env::temp_dir())?;
        let queue = Mutex::new(harnesses.iter().copied());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            let harnesses =
                std::iter::from_fn(next).take_while(|_| !self.interrupted.load(Ordering::Relaxed));
            harnesses.map(|harness| self.check(harness, &parent)).collect::<Vec<_>>()
        };
        let mut rows = thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, NonZero::get);
            let workers: Vec<_> = (0..cores.min(harnesses.len())).map(|_| scope.spawn(work)).collect();
            let finished = workers.into_iter().map(|worker| worker.join());
            finished
                .flat_map(|rows| rows.unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .collect::<Result<Vec<_>>>()
        })?;
        rows.sort_by_key(|row| row.harness);
        Ok(Report::new(rows))
    }

    fn check(&self, harness: Harness, parent: &Path) -> Result<Row> {
        // The name is only letters and digits, because it becomes part of the mirrored path patterns.
        let scratch = tempfile::Builder::new().prefix("mosaic").tempdir_in(parent);
        let scratch = scratch.map_err(|cause| Error::io("make a scratch folder", parent, cause))?;
        // The mirror holds personal text, and harnesses write their transcripts for anyone to read.
        let mirror = scratch.path().join("mirror");
        DiskFs.create_dir(&mirror, fs::PRIVATE_DIR)?;
        let recorder = Recorder::start().map_err(|cause| {
            Error::io("listen", "127.0.0.1".as_ref(), cause).hint("the recorder needs the loopback interface")
        })?;
        let store = Store::open(&DiskFs, self.context, &|_| {})?;
        Ok(verify::check(&store, harness, &mirror, &Processes { verification: self, harness, recorder }))
    }
}

struct Processes<'a> {
    verification: &'a Verification<'a>,
    harness: Harness,
    recorder: Recorder,
}

impl Runner for Processes<'_> {
    fn url(&self) -> &str {
        self.recorder.url()
    }

    fn announce(&self, situation: Situation) {
        (self.verification.progress)(self.harness, situation);
    }

    fn run(&self, start: &Start, script: &mut Script) -> Exit {
        let Verification { timeout, interrupted, .. } = self.verification;
        self.recorder.play(script, || process::run(start, *timeout, interrupted))
    }
}
