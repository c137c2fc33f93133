use std::cell::RefCell;
use std::io::ErrorKind;
use std::path::Path;

use mosaic_core::Code;
use mosaic_core::fs::{self, Fs, MemoryFs, MemoryNode};
use mosaic_core::harness::Harness;
use mosaic_core::unstable::LinkState;

use crate::machine::*;
use crate::sim::{Call, Failure, Sim};

const USERS_FILES: [&str; 3] = ["/u/.codex/AGENTS.md", "/u/.codex/config.toml", "/u/.codex/hooks.json"];
const FIRST_LINK: &str = ".state/history/000002.link.json";

fn lived_in() -> MemoryFs {
    let fs = initialized();
    write(&fs, "/u/notes/agents.md", "Mine.\r\n");
    fs.insert(USERS_FILES[0], MemoryNode::Symlink { target: "../notes/agents.md".into() });
    write(&fs, USERS_FILES[1], "[mcp_servers.mine]\ncommand = 'mine'");
    write(&fs, USERS_FILES[2], r#"{"hooks":{"PreToolUse":[]}}"#);
    fs
}

pub fn killed_at_each_write(fs: &MemoryFs, work: impl Fn(&dyn Fs)) -> (Vec<MemoryFs>, MemoryFs) {
    let states = RefCell::new(Vec::new());
    let observer = |live: &MemoryFs, call, _: &Path| {
        if call == Call::Write {
            states.borrow_mut().push(live.clone());
        }
    };
    let sim = Sim::observing(fs.clone(), &observer);
    work(&sim);
    assert!(states.borrow().len() > 10);
    (states.take(), sim.live)
}

fn assert_whole(killed: &MemoryFs, ends: [&MemoryFs; 2]) {
    for path in USERS_FILES {
        assert!(ends.iter().any(|end| read(end, path) == read(killed, path)), "{path} is torn");
    }
}

#[test]
fn a_link_killed_anywhere_can_be_finished_or_taken_back() {
    let before = lived_in();
    let (states, linked) = killed_at_each_write(&before, |fs| drop(link(fs, Harness::supported()).unwrap()));
    for killed in states {
        assert_whole(&killed, [&before, &linked]);
        let finished = killed.clone();
        link(&finished, Harness::supported()).unwrap();
        assert_eq!(outside(&finished), outside(&linked));
        for fs in [killed, finished] {
            unlink(&fs).unwrap();
            assert_eq!(outside(&fs), outside(&before));
        }
    }
}

#[test]
fn an_unlink_killed_anywhere_is_finished_by_the_next() {
    let (before, linked) = (lived_in(), lived_in());
    link(&linked, Harness::supported()).unwrap();
    for killed in killed_at_each_write(&linked, |fs| drop(unlink(fs).unwrap())).0 {
        assert_whole(&killed, [&before, &linked]);
        unlink(&killed).unwrap();
        assert_eq!(outside(&killed), outside(&before));
    }
}

#[test]
fn a_refresh_killed_anywhere_never_takes_its_own_text_for_an_edit() {
    let (before, linked) = (lived_in(), lived_in());
    link(&linked, Harness::supported()).unwrap();
    write(&linked, "USER.md", "A new profile.\n");
    write(&linked, "mosaic.toml", "[mcp.other]\ncommand = \"other\"\n");
    for killed in killed_at_each_write(&linked, refresh).0 {
        write(&killed, "USER.md", "A newer profile.\n");
        refresh(&killed);
        assert!(Harness::supported().all(|harness| state(&killed, harness) == LinkState::Current));
        unlink(&killed).unwrap();
        assert_eq!(outside(&killed), outside(&before));
        assert_eq!(killed.stat(&Path::new(HOME).join("saved")).unwrap(), None);
    }
}

#[test]
fn a_link_that_cannot_write_takes_itself_back() {
    let before = lived_in();
    let sim = Sim::observing(before.clone(), &|_, _, _| {});
    link(&sim, [Harness::Codex]).unwrap();
    for (call, _) in sim.calls.take().into_iter().enumerate().filter(|(_, call)| *call == Call::Write) {
        let sim = Sim::observing(before.clone(), &|_, _, _| {});
        sim.failure.set(Some(Failure { call, cause: ErrorKind::StorageFull, is_lasting: false }));
        let Err(error) = link(&sim, [Harness::Codex]) else {
            // Only its line in the history was left to write.
            assert_eq!(state(&sim.live, Harness::Codex), LinkState::Current);
            assert!(
                fs::read_if_present(&sim.live, &Path::new(HOME).join(FIRST_LINK), u64::MAX)
                    .unwrap()
                    .is_none()
            );
            continue;
        };
        assert_eq!(error.code, Code::DiskFull);
        assert_eq!(outside(&sim.live), outside(&before), "after call {call} failed");
        assert_eq!(state(&sim.live, Harness::Codex), LinkState::Unlinked);
    }
}

#[test]
fn a_file_saved_while_linking_is_not_overwritten() {
    let edit = |live: &MemoryFs, call, path: &Path| {
        if call == Call::Write && path.ends_with("bin/mosaic") {
            write(live, USERS_FILES[1], "model = 'just saved'\n");
        }
    };
    let sim = Sim::observing(lived_in(), &edit);
    assert_eq!(link(&sim, [Harness::Codex]).unwrap_err().code, Code::ChangedMeanwhile);
    assert_eq!(read(&sim.live, USERS_FILES[1]), "model = 'just saved'\n");
}

#[test]
fn a_file_saved_while_its_draft_is_flushed_is_not_overwritten() {
    let edit = |live: &MemoryFs, call, path: &Path| {
        if matches!(call, Call::Flush(_)) && path == fs::draft_of(USERS_FILES[1].as_ref()) {
            write(live, USERS_FILES[1], "model = 'just saved'\n");
        }
    };
    let sim = Sim::observing(lived_in(), &edit);
    let error = link(&sim, [Harness::Codex, Harness::Pi]).unwrap_err();
    assert_eq!((error.code, error.path), (Code::ChangedMeanwhile, Some(USERS_FILES[1].into())));
    assert_eq!(read(&sim.live, USERS_FILES[1]), "model = 'just saved'\n");
    assert_eq!(state(&sim.live, Harness::Pi), LinkState::Current);
}
