//! The frozen home that the first release linked, in the place where it did so.

use std::path::Path;

use mosaic_core::fs::{MemoryFs, MemoryNode};
use mosaic_core::harness::Harness::{Claude, Codex, Gemini, Opencode, Pi};
use mosaic_core::init::InitRequest;
use mosaic_core::link::UnlinkRequest;
use mosaic_core::unstable::LinkState::Current;
use mosaic_core::unstable::refresh_links;

use crate::interruptions::killed_at_each_write;
use crate::machine::*;

const FROZEN: &str = include_str!("../../../conformance/fixtures/formats/links-of-format-1.txtar");
const USER: &str = "/home/user";

fn frozen() -> MemoryFs {
    let fs = MemoryFs::default();
    let place = |name: &str| match name.strip_prefix("~/") {
        Some(rest) => format!("{USER}/{rest}"),
        None => format!("{USER}/.config/mosaic/{name}"),
    };
    let mut file = None;
    for line in FROZEN.lines().take_while(|line| *line != "-- expected --") {
        match (&line.split(' ').collect::<Vec<_>>()[..], &file) {
            (["symlink", name, target], None) => symlink(&fs, &place(name), target),
            (["--", name, .., "--"], _) => write(&fs, file.insert(place(name)), ""),
            (_, Some(path)) => write(&fs, path, read(&fs, path) + line + "\n"),
            (_, None) => {}
        }
    }
    fs.insert(place(".state/bin/mosaic"), MemoryNode::File { bytes: b"the release".into(), mode: 0o755 });
    Person::at(&fs, USER);
    fs
}

#[track_caller]
fn assert_moved_on(person: &Person) {
    // These are the harnesses that the release had.
    for harness in [Claude, Codex, Opencode, Pi, Gemini] {
        assert_eq!(person.state(harness), Current, "{harness}");
    }
    person.assert_nothing_saved();
    let guard = person.context.user_home().unwrap().join(".claude/skills/mosaic/hooks/guard.sh");
    assert!(read(person.fs, guard.to_str().unwrap()).contains(" --home ~/.config/mosaic guard"));
}

#[test]
fn a_launch_moves_it_to_portable_links_even_after_a_kill() {
    let fs = frozen();
    let person = Person::at(&fs, USER);
    let (states, _) = killed_at_each_write(&fs, |fs| with_store(fs, &person.context, refresh_links));
    for fs in states.into_iter().step_by(5) {
        let person = Person::at(&fs, USER);
        person.launch(Claude).unwrap();
        assert_moved_on(&person);
    }
}

#[test]
fn it_can_be_unlinked_as_it_is_and_an_edit_in_it_is_still_saved() {
    let fs = frozen();
    let person = Person::at(&fs, USER);
    let extension = "/home/user/.pi/agent/extensions/mosaic.js";
    write(&fs, extension, read(&fs, extension) + "// Mine.\n");
    person.run(UnlinkRequest::default()).unwrap();
    assert_eq!(files_in(&fs, USER).into_keys().collect::<Vec<_>>(), [Path::new(".codex/AGENTS.md")]);
    assert_eq!(
        files_in(&fs, &person.in_home("saved")).into_keys().collect::<Vec<_>>(),
        [Path::new("1/pi/mosaic.js")]
    );
}

#[test]
fn a_clone_of_it_is_set_up_by_init_and_leaves_the_original_alone() {
    let fs = frozen();
    let original = files_in(&fs, USER);
    copy(&fs, USER, "/Users/other", &["links.json", "link", "bin", "history", "lock"]);
    let person = Person::at(&fs, "/Users/other");
    person.run(InitRequest::default()).unwrap();
    assert_moved_on(&person);
    assert_eq!(files_in(&fs, USER), original);
}
