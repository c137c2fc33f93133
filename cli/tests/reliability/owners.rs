//! Root in a user's folders, as under `sudo -E`. The sandbox has one user, so `fakeroot` keeps the owners.

use crate::machine::{Machine, Outcome};

#[test]
fn what_root_writes_for_a_user_stays_theirs() {
    let machine = Machine::installed();
    machine.write(".codex/AGENTS.md", "Mine.\n");
    machine.write("home/SOUL.md", "The persona.\n");
    let script = r#"
        chown -hR 1234:1234 . && chgrp 77 .codex/AGENTS.md home/CONSTITUTION.md
        "$@" && "$1" upgrade --once --source v2 && "$1" launch-plan claude || exit
        echo "others:" $(find . ! -user 1234)
        echo "grouped:" $(find . ! -group 1234 | sort)
        grep -c "of v2" .codex/AGENTS.md"#;
    let mut command = machine.command(&["fakeroot", "sh", "-c", script, "sh"], "link claude codex");
    // The user namespace refuses the real call, and only the pretended one matters.
    let outcome: Outcome = command.env("FAKEROOTDONTTRYCHOWN", "1").output().unwrap().into();
    assert_eq!(outcome.code, Some(0), "this test needs fakeroot: {outcome:?}");
    assert!(
        outcome.stdout.contains("others:\ngrouped: ./.codex/AGENTS.md ./home/CONSTITUTION.md\n"),
        "{outcome:?}"
    );
}
