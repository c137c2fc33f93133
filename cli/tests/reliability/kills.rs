//! strace kills an upgrade at each system call that changes anything, or makes that call fail.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::machine::{COMPOSE, Machine, Outcome, UPGRADE};

/// By the start of their names, which differ between processors: `rename`, `renameat`, `renameat2`.
const MUTATING: [&str; 12] = [
    "mkdir",
    "rename",
    "unlink",
    "rmdir",
    "symlink",
    "link",
    "chmod",
    "fchmod",
    "write",
    "fsync",
    "fdatasync",
    "syncfs",
];

/// A system call's name, and which of the calls of that name it is, counted from 1.
struct Point {
    name: String,
    ordinal: usize,
    line: String,
}

fn traced(machine: &Machine, options: &[&str]) -> Outcome {
    machine.command(&[&["strace", "-f", "-o", "trace"], options].concat(), UPGRADE).output().unwrap().into()
}

fn mutating_calls() -> Vec<Point> {
    let machine = Machine::lived_in();
    let outcome = traced(&machine, &[]);
    assert_eq!(outcome.code, Some(0), "these tests need strace: {outcome:?}");
    let (mut seen, mut points) = (BTreeMap::new(), Vec::new());
    for line in fs::read_to_string(machine.path("trace")).unwrap().lines() {
        let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        let Some((name, arguments)) = line.split_once('(') else { continue };
        let ordinal = *seen.entry(name.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        if MUTATING.iter().any(|start| name.starts_with(start)) || arguments.contains("O_CREAT") {
            points.push(Point { name: name.to_owned(), ordinal, line: line.to_owned() });
        }
    }
    assert!(points.len() > 50, "only {} calls were found", points.len());
    points
}

fn inject(machine: &Machine, Point { name, ordinal, .. }: &Point, fault: &str) -> Outcome {
    traced(machine, &["-e", &format!("trace={name}"), "-e", &format!("inject={name}:{fault}:when={ordinal}")])
}

#[test]
fn killed_at_any_mutating_call_the_home_is_old_or_new_and_a_rerun_finishes() {
    let reference = Machine::lived_in();
    let old = (reference.succeed(COMPOSE), reference.home());
    reference.succeed(UPGRADE);
    let new = (reference.succeed(COMPOSE), reference.home());

    let (points, mut were_old, mut were_half_done) = (mutating_calls(), 0, 0);
    for point in &points {
        let machine = Machine::lived_in();
        let killed = inject(&machine, point, "signal=KILL");
        assert!(matches!(killed.code, None | Some(137)), "not killed at {}: {killed:?}", point.line);
        were_half_done += usize::from(![&old.1, &new.1].contains(&&machine.home()));
        let found = (machine.succeed(COMPOSE), machine.home());
        assert!(found == old || found == new, "a mixed home after a kill at {}", point.line);
        were_old += usize::from(found == old);
        machine.succeed(UPGRADE);
        assert!(machine.home() == new.1, "the rerun did not finish after a kill at {}", point.line);
    }
    println!("{} kills: {were_half_done} left it half done, {were_old} ended old", points.len());
    assert!(were_half_done > 10 && were_old < points.len());
}

#[test]
fn a_full_disk_at_any_mutating_call_gives_exit_2_no_word_of_success_and_the_old_home() {
    let machine = Machine::lived_in();
    let old = machine.home();
    let mut points = mutating_calls();
    points.retain(|point| !point.line.starts_with("write(1,") && !point.line.starts_with("write(2,"));
    for point in &points {
        let outcome = inject(&machine, point, "error=ENOSPC");
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "at {}: {outcome:?}", point.line);
        for words in ["no space left", "nothing was changed", "free some space"] {
            assert!(outcome.stderr.contains(words), "at {}: {outcome:?}", point.line);
        }
        assert!(machine.home() == old, "the home changed after a failure at {}", point.line);
    }
    println!("{} failures", points.len());
}

/// A large batch is shared among threads, which the simulated file system does not have.
#[test]
fn a_large_batch_is_flushed_whole_and_fails_if_any_part_does() {
    let machine = Machine::new();
    let install = |home: &str, options: &[&str]| -> Outcome {
        let strace = [&["strace", "-f", "-y", "-o", "trace"], options].concat();
        machine.command(&strace, &format!("--home {home} upgrade")).output().unwrap().into()
    };
    assert_eq!(install("sound", &["-e", "trace=openat,fsync,/^rename"]).code, Some(0));
    let trace = fs::read_to_string(machine.path("trace")).unwrap();
    let before_pending: Vec<_> = trace.lines().take_while(|line| !line.contains("rename")).collect();
    let staged = |call: &str| -> BTreeSet<_> {
        let lines = before_pending.iter().filter(|line| line.contains(call));
        lines.filter_map(|line| line.split_once("/stage/")?.1.split(['"', '>']).next()).collect()
    };
    assert!(staged("O_CREAT").len() > 33);
    assert_eq!(staged("fsync("), staged("O_CREAT"));

    let journal = machine.path("failing/.state/history/stage/journal.json");
    let outcome = install("failing", &["-P", journal.to_str().unwrap(), "-e", "inject=fsync:error=EIO"]);
    assert_eq!(outcome.code, Some(2), "{outcome:?}");
    assert!(!machine.path("failing/CONSTITUTION.md").exists());
}

/// On macOS the last flush of a batch is a full one, which some volumes refuse. Here it is an `fsync` too.
#[test]
fn a_refused_full_flush_is_followed_by_a_plain_one() {
    let upgrade = |injection: &[&str]| {
        let machine = Machine::installed();
        let strace = [&["strace", "-o", "trace", "-e", "trace=fsync"], injection].concat();
        let outcome: Outcome = machine.command(&strace, UPGRADE).output().unwrap().into();
        (outcome.code, fs::read_to_string(machine.path("trace")).unwrap().matches("fsync(").count())
    };
    let (_, flushes) = upgrade(&[]);
    let failing_last = |error| upgrade(&["-e", &format!("inject=fsync:error={error}:when={flushes}")]);
    for refusal in ["EOPNOTSUPP", "ENOTTY", "EINVAL"] {
        assert_eq!(failing_last(refusal), (Some(0), flushes + 1), "{refusal}");
    }
    assert_eq!(failing_last("EIO").0, Some(2));
}
