//! `doctor` asking the real harnesses for their versions.

use crate::support::{Harness, Machine};

#[test]
fn the_pinned_versions_pass_and_leave_no_file_behind() {
    let machine = Machine::new(&Vec::from_iter(Harness::supported()));
    let files = || machine.succeed("find", &[machine.home.to_str().unwrap(), "!", "-type", "d"]);
    let before = files();
    machine.mosaic(&["doctor"]);
    assert_eq!(files(), before);
}
