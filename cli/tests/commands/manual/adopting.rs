//! Runs the commands of `docs/adopting.md` as the page has them, and the wizard on a terminal.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use crate::machine::{MOSAIC, Machine};
use crate::pages::Page;

const ORIGINALS: [(&str, &str); 3] = [
    (".claude/CLAUDE.md", "Write the test before the fix.\nIndent every file with tabs.\n"),
    (".claude/commands/review.md", "Review $ARGUMENTS.\n"),
    (".pi/agent/AGENTS.md", "Write the test before the fix.\nIndent every file with spaces.\n"),
];

fn lived_in() -> Machine {
    let machine = Machine::fresh();
    symlink(MOSAIC, machine.program("mosaic")).unwrap();
    symlink("/bin/cat", machine.program("cat")).unwrap();
    for (path, text) in ORIGINALS {
        fs::create_dir_all(machine.user.join(path).parent().unwrap()).unwrap();
        fs::write(machine.user.join(path), text).unwrap();
    }
    machine
}

#[test]
fn the_page_takes_a_set_up_there_and_back() {
    let machine = lived_in();
    let mut page = Page::open("adopting");
    let shell = |script: &str| machine.shell(script);

    let said = page.block("Link, then import").run(shell);
    for words in [
        "`mosaic import` brings",
        "move   command review to commands/review.md",
        "Yours to settle",
        "Imported 3 items",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
    assert!(ORIGINALS.iter().all(|(path, _)| !machine.user.join(path).exists()));
    let shown = page.block("Settle").run(shell);
    assert_eq!(
        ["the fix", "with tabs", "with spaces"].map(|words| shown.matches(words).count()),
        [1; 3],
        "{shown}"
    );
    page.block("Go back").run(shell);
    for (path, text) in ORIGINALS {
        assert_eq!(fs::read_to_string(machine.user.join(path)).unwrap(), text);
    }
}

/// Runs `mosaic init` on a terminal. Each answer is typed once its question shows, so they also fix the order.
fn converse(machine: &Machine, dialogue: &[(&str, &str)]) -> String {
    let mut command = machine.command("/usr/bin/timeout");
    command.args(["120", "/usr/bin/script", "--quiet", "--return", "--command", "mosaic init", "/dev/null"]);
    command.env("STAND_IN", "echo 999.0.0").env("NO_COLOR", "1").env("TERM", "xterm");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut screen = Vec::new();
    let mut output = child.stdout.take().unwrap();
    for (question, answer) in dialogue {
        while !screen.ends_with(question.as_bytes()) {
            let mut byte = [0];
            let is_open = output.read(&mut byte).unwrap() > 0;
            assert!(is_open, "no `{question}` in:\n{}", String::from_utf8_lossy(&screen));
            screen.extend(byte);
        }
        writeln!(child.stdin.as_mut().unwrap(), "{answer}").unwrap();
    }
    output.read_to_end(&mut screen).unwrap();
    assert!(child.wait().unwrap().success());
    String::from_utf8(screen).unwrap()
}

#[test]
fn the_wizard_starts_with_what_it_found_and_ends_with_where_rules_go() {
    let machine = lived_in();
    let screen = converse(
        &machine,
        &[
            ("Link claude", ""),
            ("Import it?", ""),
            ("builtin:human-merges?", "y"),
            ("builtin:no-direct-push?", ""),
            ("builtin:ask-before-push?", ""),
            ("builtin:secrets?", "y"),
            ("builtin:data?", ""),
            ("The agent's name", "Scout"),
            ("Its role", ""),
            ("How it should talk", ""),
            ("Your name", ""),
            ("Your pronouns", ""),
            ("Your time zone", ""),
            ("Give it to every harness?", ""),
        ],
    );
    assert!(screen.contains("Claude Code: 1 command, 1 instruction file"), "{screen}");
    let (questions, _) = screen.split_once("Give it to every harness?").unwrap();
    let fits = |row: &str| row.chars().count() <= 80;
    assert!(questions.lines().filter(|row| !row.contains(['?', '\x1b'])).all(fits), "{screen}");
    assert!(screen.split_once("Imported 3 items").unwrap().1.contains("mosaic/instructions/"), "{screen}");
    assert!(!machine.user.join(ORIGINALS[0].0).exists());
    let contract = machine.succeed(&["compose-contract", "codex"], "");
    for (words, is_there) in
        [("Scout", true), ("with tabs", true), ("packs/human-merges", true), ("packs/no-direct-push", false)]
    {
        assert_eq!(contract.contains(words), is_there, "{words}");
    }
    assert!(machine.home.join("packs/secrets").exists() && !machine.home.join("packs/data").exists());
}
