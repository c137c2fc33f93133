//! Work is counted as the bytes that are allocated, which is the same on every machine.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use mosaic_core::checks::FindingCode;
use mosaic_core::doctor::DoctorRepoRequest;
use mosaic_core::fs::MemoryFs;
use mosaic_core::lint::LintRequest;

use crate::machine::{repository, run, write};

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: Each call goes to the system's allocator unchanged, and counting allocates nothing.
#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Four times the files may take five times the work. A quadratic step would take sixteen times.
fn assert_linear(files: usize, add_file: impl Fn(&MemoryFs, usize), check: impl Fn(&MemoryFs, usize)) {
    let [small, large] = [files / 4, files].map(|count| {
        let fs = repository();
        write(&fs, "/work/defaults/CONSTITUTION.md", "The law.\n");
        write(&fs, "/work/defaults/AGENTS.md", "Read CONSTITUTION.md.\n");
        (0..count).for_each(|number| add_file(&fs, number));
        let before = ALLOCATED.get();
        check(&fs, count);
        ALLOCATED.get() - before
    });
    assert!(large < 5 * small, "{small} bytes grew to {large}");
}

fn lint(fs: &MemoryFs) -> Vec<FindingCode> {
    let report = run(fs, LintRequest { dir: "/work".into(), ..LintRequest::default() }).unwrap();
    report.findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn lint_is_linear_up_to_the_most_files_that_one_folder_may_hold() {
    assert_linear(
        49_998,
        |fs, number| write(fs, &format!("/work/guides/{number}.md"), "See guides/0.md.\n"),
        |fs, _| assert_eq!(lint(fs), []),
    );
}

#[test]
fn lint_is_linear_where_every_file_cites_what_is_missing() {
    assert_linear(
        2_000,
        |fs, number| {
            write(fs, &format!("/work/defaults/N{number:05}.md"), "See guides/gone.md and NOTICE.md.\n")
        },
        |fs, count| assert_eq!(lint(fs), vec![FindingCode::PathMissing; count]),
    );
}

#[test]
fn checking_a_repository_is_linear_in_its_packages() {
    assert_linear(
        2_000,
        |fs, number| write(fs, &format!("/work/packages/{number}/AGENTS.md"), "Password: Sunflower2\n"),
        |fs, count| assert_eq!(run(fs, DoctorRepoRequest::default()).unwrap().findings.len(), count),
    );
}
