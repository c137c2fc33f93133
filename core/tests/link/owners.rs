//! Two homes, and one set of harnesses.

use mosaic_core::fs::MemoryFs;
use mosaic_core::harness::Harness::{self, Claude, Codex};
use mosaic_core::link::{LinkOrTakeOverRequest, UnlinkRequest};
use mosaic_core::unstable::LinkState::{Current, Unlinked};
use mosaic_core::{Code, api};

use crate::interruptions::killed_at_each_write;
use crate::machine::*;

fn homes(fs: &MemoryFs) -> [Person<'_>; 2] {
    let usual = Person::at(fs, "/u");
    let work = usual.with("MOSAIC_HOME", "/srv/work's home");
    [usual, work]
}

fn first_is_linked() -> MemoryFs {
    let fs = MemoryFs::default();
    let [first, _] = homes(&fs).map(Person::set_up);
    first.link(Harness::supported()).unwrap();
    fs
}

fn take_over() -> LinkOrTakeOverRequest {
    LinkOrTakeOverRequest { harnesses: Harness::supported().collect(), take_over: true, ..Default::default() }
}

#[test]
fn a_link_is_one_homes_until_another_takes_it_over() {
    let fs = first_is_linked();
    let [first, second] = homes(&fs);
    let linked = files_in(&fs, "/u");
    for harness in Harness::supported() {
        let refusal = second.link([harness]).unwrap_err();
        assert!(
            refusal.message.contains("~/.config/mosaic") && refusal.hint.unwrap().contains("--take-over")
        );
    }
    second.launch(Claude).unwrap();
    assert_eq!(second.launch(Codex).unwrap_err().code, Code::AlreadyExists, "Codex would get two contracts");
    second.run(UnlinkRequest::default()).unwrap();
    assert_eq!(files_in(&fs, "/u"), linked);

    second.run(take_over()).unwrap();
    let taken = files_in(&fs, "/u");
    first.assert_all(Unlinked);
    for launches in [false, true] {
        let fs = fs.clone();
        let [first, second] = homes(&fs);
        if launches {
            first.launch(Claude).unwrap();
        }
        first.run(UnlinkRequest::default()).unwrap();
        assert_eq!(files_in(&fs, "/u"), taken);
        second.assert_all(Current);
        second.run(UnlinkRequest::default()).unwrap();
        assert_eq!(files_in(&fs, "/u"), [].into());
        [first, second].iter().for_each(Person::assert_nothing_saved);
    }
}

#[test]
fn a_take_over_killed_anywhere_is_finished_by_the_next() {
    let fs = first_is_linked();
    let [_, second] = homes(&fs);
    let (states, taken) = killed_at_each_write(&fs, |fs| {
        with_store(fs, &second.context, |store| drop(api::run(store, take_over()).unwrap()))
    });
    for killed in states.into_iter().step_by(9) {
        let [_, second] = homes(&killed);
        second.run(take_over()).unwrap();
        assert_eq!(files_in(&killed, "/u"), files_in(&taken, "/u"));
        second.assert_nothing_saved();
    }
}
