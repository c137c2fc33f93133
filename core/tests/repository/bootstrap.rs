//! `bootstrap` under failures and beside an editor.

use std::cell::Cell;
use std::io::ErrorKind;
use std::path::Path;

use mosaic_core::bootstrap::{BootstrapReport, TeamBootstrapRequest};
use mosaic_core::fs::{Fs, MemoryFs};
use mosaic_core::harness::Harness;
use mosaic_core::{Code, Result};

use crate::machine::{repository, run, write};
use crate::sim::{Call, Failure, Sim};

/// Every kind of step is needed here.
fn lived_in() -> MemoryFs {
    let fs = repository();
    write(&fs, "/work/CLAUDE.md", "For Claude.\n");
    write(&fs, "/work/GEMINI.md", "For Gemini.\n");
    fs
}

fn bootstrap(fs: &dyn Fs, dry_run: bool) -> Result<BootstrapReport> {
    run(fs, TeamBootstrapRequest { dir: None, harnesses: vec![Harness::Claude, Harness::Gemini], dry_run })
}

/// A failure that lasts is a death, since nothing after it reaches the disk.
#[test]
fn after_a_failure_or_a_death_at_any_write_the_check_fails_until_a_rerun_finishes() {
    let whole = Sim::observing(lived_in(), &|_, _, _| {});
    assert_eq!(bootstrap(&whole, false).unwrap().steps.len(), 5);
    let changes = whole.calls.take().into_iter().enumerate().filter(|(_, call)| *call != Call::Look);
    let mut unfinished = 0;
    for (call, is_lasting) in changes.flat_map(|(call, _)| [(call, false), (call, true)]) {
        let sim = Sim::observing(lived_in(), &|_, _, _| {});
        sim.failure.set(Some(Failure { call, cause: ErrorKind::StorageFull, is_lasting }));
        assert_eq!(bootstrap(&sim, false).unwrap_err().code, Code::DiskFull);
        let is_finished = sim.live == whole.live;
        unfinished += usize::from(!is_finished);
        assert_eq!(bootstrap(&sim.live, true).unwrap().changed, !is_finished, "after call {call}");
        bootstrap(&sim.live, false).unwrap();
        assert_eq!(sim.live, whole.live, "after call {call}");
    }
    assert!(unfinished > 30, "{unfinished}");
}

/// Only a save between the last check and the rename can be lost, and the rename is left out here for that reason.
#[test]
fn a_file_that_is_saved_meanwhile_keeps_the_save_and_gains_the_import() {
    let gemini = "/work/GEMINI.md";
    let mut saves = 0;
    for moment in 0.. {
        let calls = Cell::new(0);
        let is_over = Cell::new(false);
        let editor = |live: &MemoryFs, call, path: &Path| {
            is_over.set(is_over.get() || (call == Call::Write && path == Path::new(gemini)));
            if !is_over.get() && call != Call::Look && calls.replace(calls.get() + 1) == moment {
                write(live, gemini, "Just saved.\n");
            }
        };
        let sim = Sim::observing(lived_in(), &editor);
        let report = bootstrap(&sim, false).unwrap();
        if calls.get() <= moment {
            break;
        }
        saves += 1;
        assert_eq!(sim.live.read(gemini.as_ref(), 100).unwrap().bytes, b"Just saved.\n\n@AGENTS.md\n");
        assert_eq!(report.steps.len(), 5);
    }
    assert!(saves > 15, "{saves}");
}
