//! Follows `docs/walkthrough.md` with the real Claude Code.

use std::fs;

use crate::pages::Page;
use crate::support::Harness::Claude;
use crate::support::Machine;

#[test]
fn a_newcomer_gets_from_nothing_to_a_rescue_and_back() {
    let mut page = Page::open("walkthrough");
    let mut machine = Machine::new(&[Claude]);
    fs::remove_dir_all(machine.home.join(".config/mosaic")).unwrap();
    machine.connect(Claude);

    page.block("1.").run(|script| machine.shell(script));
    let practising = page.block("1.");
    let folder = practising.run(|script| machine.shell(&format!("{script}pwd")));
    machine.project = folder.trim_end().into();
    let shell = |script: &str| machine.shell(script);

    for step in ["2.", "2.", "3.", "3.", "4."] {
        page.block(step).run(shell);
    }
    let requests = machine.requests_during(|| drop(page.block("4.").run(shell)));
    let has_both = |request: &String| {
        ["Write commit subjects in the imperative.", "Write a changelog entry"]
            .iter()
            .all(|words| request.matches(words).count() == 1)
    };
    assert!(requests.iter().any(has_both), "{requests:?}");

    page.block("5.").run_ending(1, shell);
    page.block("5.").run(shell);
    assert!(!machine.project.join("draft.txt").exists());
    page.block("5.").run(shell);
    page.block("6.").run_ending(1, shell);
    page.block("7.").run(shell);
}
