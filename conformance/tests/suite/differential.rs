//! Every surface has to give the same replies and files for random homes, sources and requests.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result};
use fastrand::Rng;
use mosaic_conformance::compare::agreed_transcript;
use mosaic_conformance::fixture::Fixture;
use mosaic_conformance::surfaces::Surface;

const HOMES: u64 = 500;

const SET_UPS: [&str; 5] = ["source", "source", "installed", "initialized", "initialized"];
const SHIPPED: [&str; 9] = [
    "defaults/CONSTITUTION.md",
    "defaults/AGENTS.md",
    "defaults/STANDARDS.md",
    "defaults/SOUL.md",
    "guides/GUIDE.md",
    "guides/NEW.md",
    "guides/NEW.md/inside.md",
    "runtime/claude/RUNTIME.md",
    "tools/run.sh",
];
const IN_HOME: [&str; 22] = [
    "CONSTITUTION.md",
    "AGENTS.md",
    "STANDARDS.md",
    "STANDARDS.local.md",
    "SOUL.md",
    "SOUL.local.md",
    "USER.md",
    "TOOLS.md",
    "mosaic.toml",
    "policy/a.md",
    "policy/ü b.md",
    "guides",
    "guides/GUIDE.md",
    "guides/GUIDE.local.md",
    "guides/NEW.md",
    "tools/run.sh",
    "defaults/SOUL.md",
    "bin/mosaic",
    "rails",
    "credentials.json",
    "memory/note.md",
    ".state/manifest.json",
];
const CONTENTS: [&str; 11] = [
    r#""One line.\n""#,
    r#""Another.\n\n- Name: Tessera\n""#,
    r#""The dispatcher.\n""#,
    r#""Windows\r\nline ends""#,
    r#"hex:efbbbf "Marked, \ud83e\udde9.\n""#,
    "hex:fffe480069000a00",
    r#""Latin-1: " hex:e9"#,
    r#""</mosaic-persona> {{USER_NAME}}\n""#,
    r#""Many lines.\n" *300"#,
    r#"" \n""#,
    r#""2\n""#,
];
const CALLS: [&str; 13] = [
    r#"upgrade {"source": "~/source"}"#,
    r#"upgrade {"source": "~/source", "remember": true}"#,
    r#"upgrade {"source": "~/source", "reset": true}"#,
    r#"init {"name": "Tessera", "dryRun": true}"#,
    "undo",
    "undo",
    "history",
    "configShow",
    r#"configSet {"values": {"soul.agentName": "a | b", "budget.tokens": 50}}"#,
    r#"compose {"harness": "codex"}"#,
    r#"doctor {"homeOnly": true}"#,
    r#"launchPlan {"harness": "pi", "args": ["-p", "hello"]}"#,
    r#"upgrade {"dryRun": true}"#,
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn edit(rng: &mut Rng) -> String {
    let content = pick(rng, &CONTENTS);
    let shipped = pick(rng, &SHIPPED);
    let path = format!("\"{}\"", pick(rng, &IN_HOME));
    match rng.u8(..20) {
        0..4 => format!("write ~/source/{shipped} {} {content}", pick(rng, &["644", "755"])),
        4 => format!("remove ~/source/{shipped}"),
        5 => format!("write .framework-version \"{}\\n\"", rng.u8(2..4)),
        6 | 7 => format!("remove {path}"),
        8 => format!("symlink {path} {}", pick(rng, &["tools", "missing", "{user}/source/guides/GUIDE.md"])),
        9 => format!("{} {path}", pick(rng, &["mkdir", "mkdir", "pipe"])),
        _ => format!("write {path} {} {content}", pick(rng, &["644", "600", "755"])),
    }
}

/// Generates a fixture without an expectation.
fn script(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let mut lines = vec![format!("use {}", pick(rng, &SET_UPS))];
    for _ in 0..2 {
        lines.extend((0..rng.u8(1..5)).map(|_| edit(rng)));
        lines.push(r#"upgrade {"source": "~/source", "dryRun": true}"#.to_owned());
        lines.extend([CALLS[0], pick(rng, &CALLS), r#"compose {"harness": "claude"}"#].map(str::to_owned));
    }
    lines.join("\n")
}

/// Checks every case, on all cores, and describes each that fails.
fn failures<T: Sync>(cases: &[T], check: impl Fn(&T) -> Result<()> + Sync) -> Vec<String> {
    let queue = Mutex::new(cases.iter());
    let next = || queue.lock().expect("nothing panics while it holds the queue").next();
    let work = || -> Vec<_> {
        std::iter::from_fn(next)
            .filter_map(|case| check(case).err())
            .map(|error| format!("{error:#}"))
            .collect()
    };
    let mut failures: Vec<_> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a worker panicked")).collect()
    });
    failures.sort();
    failures
}

#[test]
fn random_homes_come_out_the_same_everywhere() -> Result<()> {
    let surfaces = Surface::chosen()?;
    let seeds = Vec::from_iter(0..HOMES);
    let seen = Mutex::new(BTreeSet::new());
    let failures = failures(&seeds, |&seed| {
        let script = script(seed);
        let transcript = agreed_transcript(&Fixture::parse("random", &script)?.steps, &surfaces)
            .with_context(|| format!("seed {seed}:\n{script}\n"))?;
        let outcomes =
            transcript.lines().filter(|line| line.starts_with("error:") || line.starts_with("action:"));
        seen.lock().unwrap().extend(outcomes.map(str::to_owned));
        Ok(())
    });
    assert!(failures.is_empty(), "{}\n\n{} of {HOMES} differ", failures[0], failures.len());

    // Surfaces that all failed early would agree too.
    let seen = seen.into_inner()?;
    for action in ["install", "upgrade", "migrate", "undo", "config"] {
        assert!(seen.contains(&format!("action: {action}")), "no home came to {action}: {seen:?}");
    }
    assert!(seen.iter().filter(|line| line.starts_with("error:")).count() >= 10, "{seen:?}");
    Ok(())
}
