//! What the binary's host does for the core, and what its debug log says.

use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::AtomicBool;
use std::{fs, thread};

use mosaic_cli::host::SystemHost;
use mosaic_core::Code;
use mosaic_core::unstable::host::{Host, NoHost};

use crate::machine::Machine;

static RUNNING: AtomicBool = AtomicBool::new(false);

#[test]
fn git_runs_in_the_folder_and_reports_its_failure() {
    let folder = tempfile::tempdir().unwrap();
    let git = |arguments| SystemHost::new(&RUNNING).git(folder.path(), arguments).unwrap();
    let outside = git(&["ls-files"]);
    assert!(!outside.succeeded && outside.stderr.contains("not a git repository"), "{outside:?}");
    fs::write(folder.path().join("a"), "").unwrap();
    assert!(git(&["init", "--quiet"]).succeeded);
    assert_eq!(git(&["ls-files", "--others", "-z"]).stdout, b"a\0");
    assert_eq!(NoHost.git(folder.path(), &["ls-files"]).unwrap_err().code, Code::Unsupported);
}

#[test]
fn lines_appended_at_once_stay_whole_and_private() {
    let folder = tempfile::tempdir().unwrap();
    let log = &folder.path().join("log");
    let lines = ["a", "b", "c", "d"].map(|letter| letter.repeat(5000));
    thread::scope(|scope| {
        for line in &lines {
            scope.spawn(move || {
                (0..50).try_for_each(|_| SystemHost::new(&RUNNING).append(log, line)).unwrap()
            });
        }
    });
    let text = fs::read_to_string(log).unwrap();
    assert_eq!(lines.map(|line| text.lines().filter(|found| *found == line).count()), [50; 4]);
    assert_eq!(fs::metadata(log).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_debug_log_says_why_a_launch_took_its_route() {
    let machine = Machine::initialized();
    let log = |level: &str| {
        let output = machine.mosaic(&["codex"], "true").env("MOSAIC_LOG", level).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(log(""), "");
    assert!(log("debug").contains("route: developer instructions, because no current link delivers"));
    fs::write(machine.home.join("USER.local.md"), "A line.\n".repeat(20_000)).unwrap();
    assert!(log("debug").contains("route: start hooks, because the contract is too large for an argument"));
    machine.succeed(&["link", "codex"], "");
    assert!(log("debug").contains("route: the link, because its block in AGENTS.md is current"));
}
