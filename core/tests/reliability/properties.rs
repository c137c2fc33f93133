//! Random homes and sources, through random sequences of edits, upgrades, kills and undos.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use mosaic_core::fs::{Fs, MemoryFs, MemoryNode};
use mosaic_core::plan::ChangeReport;
use mosaic_core::unstable::Source;
use mosaic_core::unstable::layout::{self, Role};
use mosaic_core::{Code, Result};

use crate::sim::{Call, Sim};
use crate::world::{self, HOME, Tree, at, put, visible};

const SEEDS: u64 = 300;
const STEPS: usize = 14;

/// These paths are few enough to collide often, and some are the folders of others.
const SHIPPABLE: [&str; 10] = [
    "AGENTS.md",
    "STANDARDS.md",
    "guides/a",
    "guides/a/b",
    "guides/a/b/c",
    "guides/a-b",
    "guides/d.md",
    "tools/t",
    "tools/t/u",
    "runtime/generic/RUNTIME.md",
];
const USERS: [&str; 10] = [
    "CONSTITUTION.md",
    "USER.md",
    "TOOLS.md",
    "policy/p.md",
    "guides/d.local.md",
    "guides/a/mine",
    "credentials.json",
    "memory/m.md",
    "sources/s/x",
    "fleet/roster.yaml",
];
const EARLIER_INSTALL: [&str; 4] =
    ["bin/mosaic", "defaults/SOUL.md", "rails/r", "AGENTS.md.pre-constitution.bak"];

fn role(path: &Path) -> Option<Role> {
    Some(layout::role(path.strip_prefix(HOME).ok()?.to_str()?))
}

/// Everything that the user wrote, by the mark that makes each piece unique.
fn users_marks(fs: &MemoryFs) -> BTreeSet<String> {
    let mark = |node| match node {
        MemoryNode::File { bytes, .. } => String::from_utf8(bytes).ok(),
        MemoryNode::Symlink { target } => Some(target.display().to_string()),
        _ => None,
    };
    visible(fs).into_values().filter_map(mark).filter(|mark| mark.starts_with("mine ")).collect()
}

/// What an undo has to bring back: saved copies outlive it.
fn undoable(fs: &MemoryFs) -> Tree {
    let mut tree = visible(fs);
    tree.retain(|path, _| path.starts_with(HOME) && path != HOME && role(path) != Some(Role::Saved));
    tree
}

#[derive(Default, Debug)]
struct Tally {
    upgrades: usize,
    exact_undos: usize,
    refusals: usize,
    kills: usize,
}

struct Run<'a> {
    seed: u64,
    rng: Rng,
    fs: MemoryFs,
    /// The tree before each change since the user's last edit.
    earlier: Vec<Tree>,
    tally: &'a mut Tally,
}

impl Run<'_> {
    fn pick(&mut self, paths: &[&'static str]) -> &'static str {
        paths[self.rng.usize(..paths.len())]
    }

    fn edit(&mut self, paths: &[&'static str]) {
        let path = at(self.pick(paths));
        let mark = format!("mine {}", self.rng.u64(..));
        match (self.rng.u8(..8), self.fs.nodes().remove(&path)) {
            (0, _) => {
                self.fs.take(&path);
            }
            (1, _) => self.fs.insert(path, MemoryNode::Symlink { target: mark.into() }),
            (2, Some(MemoryNode::File { bytes, mode })) => {
                self.fs.insert(path, MemoryNode::File { bytes, mode: mode ^ 0o111 })
            }
            _ => self.fs.insert(path, world::file(&mark)),
        }
        self.earlier.clear();
    }

    /// Writes a random source, which may try to ship the user's paths too.
    fn release(&mut self) {
        self.fs.take(Path::new("/src"));
        for _ in 0..self.rng.usize(..8) {
            let path = if self.rng.u8(..5) == 0 { self.pick(&USERS) } else { self.pick(&SHIPPABLE) };
            let is_depth = layout::DEPTH_FOLDERS.iter().any(|folder| path.starts_with(folder));
            let entry = format!("{path}{}=text {}", self.pick(&["", "", "*"]), self.rng.u8(..3));
            put(&self.fs, if is_depth { "/src" } else { "/src/defaults" }, &[&entry]);
        }
        put(&self.fs, "/src/defaults", &[&format!("CONSTITUTION.md=law {}", self.rng.u8(..3))]);
    }

    /// Runs a command and checks what must hold for every command. It also returns whether the command wrote
    /// anything.
    fn checked(&mut self, command: fn(&dyn Fs) -> Result<ChangeReport>) -> (Result<ChangeReport>, bool) {
        let seed = self.seed;
        let wrote = Cell::new(false);
        let observer = |_: &MemoryFs, call, path: &Path| {
            assert_ne!(role(path), Some(Role::Private), "seed {seed}: {call:?} at {path:?}");
            wrote.set(wrote.get() || call == Call::Write);
        };
        let sim = Sim::observing(self.fs.clone(), &observer);
        let outcome = command(&sim);
        let before = std::mem::replace(&mut self.fs, sim.live);

        let lost: Vec<_> = users_marks(&before).difference(&users_marks(&self.fs)).cloned().collect();
        assert!(lost.is_empty(), "seed {seed}: lost {lost:?}");
        let after = self.fs.nodes();
        for (path, node) in before.nodes() {
            let is_untouchable = matches!(role(&path), Some(Role::Private | Role::Saved) | None)
                || path.ends_with("USER.md")
                || path.ends_with("d.local.md");
            assert!(!is_untouchable || after.get(&path) == Some(&node), "seed {seed}: {path:?} changed");
        }
        if let Err(error) = &outcome {
            let expected = [
                Code::WrongFolder,
                Code::SymlinkedFolder,
                Code::UndoConflict,
                Code::NothingToUndo,
                Code::BrokenLink,
            ];
            assert!(expected.contains(&error.code), "seed {seed}: {error}");
            assert!(self.fs == before, "seed {seed}: a refusal changed the home: {error}");
            self.tally.refusals += 1;
        }
        (outcome, wrote.get())
    }

    fn upgrade(&mut self) {
        let seed = self.seed;
        let before = undoable(&self.fs);
        let (Ok(report), _) = self.checked(|fs| world::upgrade(fs, "/src")) else { return };
        if report.changed {
            self.earlier.push(before);
        }
        self.tally.upgrades += 1;
        let tree = self.fs.nodes();
        for (path, file) in Source::read(&self.fs, Path::new("/src")).unwrap().files {
            let shipped = MemoryNode::File { bytes: file.bytes().to_vec(), mode: file.mode };
            assert_eq!(tree.get(&at(path.as_str())), Some(&shipped), "seed {seed}: {path}");
        }
        let (again, wrote) = self.checked(|fs| world::upgrade(fs, "/src"));
        assert!(!again.unwrap().changed && !wrote, "seed {seed}: a second upgrade is not empty");
    }

    fn undo(&mut self) {
        let (outcome, _) = self.checked(world::undo);
        if let Some(expected) = self.earlier.pop() {
            outcome.unwrap_or_else(|error| panic!("seed {}: {error}", self.seed));
            assert_eq!(undoable(&self.fs), expected, "seed {}", self.seed);
            self.tally.exact_undos += 1;
        }
    }

    /// The user edits the half-changed home before any command has recovered it.
    fn kill_and_edit(&mut self) {
        if !world::upgrade(&self.fs.clone(), "/src").is_ok_and(|report| report.changed) {
            return;
        }
        let mut expected = users_marks(&self.fs);
        let mut states = world::killed_at_each_write(&self.fs, |fs| world::upgrade(fs, "/src"));
        self.fs = states.swap_remove(self.rng.usize(states.len() / 2..states.len()));
        let before_edit = users_marks(&self.fs);
        self.edit(&SHIPPABLE);
        let after_edit = users_marks(&self.fs);
        expected.retain(|mark| !before_edit.contains(mark));
        expected.extend(after_edit);
        world::recover(&self.fs).unwrap_or_else(|error| panic!("seed {}: {error}", self.seed));
        assert!(users_marks(&self.fs).is_superset(&expected), "seed {}: recovery lost something", self.seed);
        self.tally.kills += 1;
    }
}

#[test]
fn random_use_loses_nothing_and_undo_restores_the_tree() {
    let mut tally = Tally::default();
    for seed in 0..SEEDS {
        let rng = Rng::with_seed(seed);
        let fs = MemoryFs::default();
        let mut run = Run { seed, rng, fs, earlier: Vec::new(), tally: &mut tally };
        if run.rng.bool() {
            for paths in [&EARLIER_INSTALL[..], &EARLIER_INSTALL, &SHIPPABLE, &USERS] {
                run.edit(paths);
            }
        }
        for _ in 0..STEPS {
            match run.rng.u8(..10) {
                0 | 1 => run.edit(&SHIPPABLE),
                2 => run.edit(&USERS),
                3 | 4 => run.undo(),
                turn => {
                    run.release();
                    if turn == 5 { run.kill_and_edit() } else { run.upgrade() }
                }
            }
        }
    }
    println!("{tally:?}");
    assert!(tally.upgrades > 1000 && tally.exact_undos > 200 && tally.refusals > 100 && tally.kills > 200);
}
