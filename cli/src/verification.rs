//! Runs the core's checks side by side, each in a scratch folder of its own.

use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{env, panic, thread};

use mosaic_cli::host::SystemHost;
use mosaic_core::context::Context;
use mosaic_core::fs::{DiskFs, Fs};
use mosaic_core::harness::Harness;
use mosaic_core::store::Store;
use mosaic_core::unstable::verify::{self, Report, Row, Supervision};
use mosaic_core::{Error, Result, fs};

pub struct Verification<'a> {
    pub context: &'a Context,
    pub supervision: Supervision<'a>,
    /// Once set, every process ends, and the report that follows means nothing.
    pub interrupted: &'a AtomicBool,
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
        let host = SystemHost::new(self.interrupted);
        let store = Store::open(&DiskFs, self.context, &|_| {})?.with_host(&host);
        verify::check(&store, harness, &mirror, self.supervision)
    }
}
