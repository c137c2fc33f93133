//! What every command owes a terminal and a pipe.

use std::io;

use crate::machine::Machine;

/// The command's words and its help, then the same for each command below it.
fn helps(machine: &Machine, words: &[&str]) -> Vec<(String, String)> {
    let help = machine.succeed(&[&["help"], words].concat(), "");
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let below: Vec<_> = names.flat_map(|name| helps(machine, &[words, &[name]].concat())).collect();
    [vec![([&["mosaic"], words].concat().join(" "), help)], below].concat()
}

#[test]
fn every_command_has_an_example_and_a_place_in_the_manuals() {
    let machine = Machine::fresh();
    let (helps, man) = (helps(&machine, &[]), machine.succeed(&["man"], "").replace("\\-", "-"));
    let manual = include_str!("../../../docs/cli.md");
    assert!(helps.len() > 25);
    for (command, help) in helps {
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&command), "`{command} --help` has no example:\n{help}");
        assert!(man.contains(&command), "the man page lacks {command}");
        let name = command.rsplit(' ').next().unwrap();
        assert!(manual.contains(name), "docs/cli.md lacks {command}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let machine = Machine::initialized();
    for line in [
        "compose-contract claude",
        "compose-contract claude --explain",
        "upgrade --dry-run --json",
        "history",
        "config show",
        "doctor --home-only",
        "guard explain -- ls",
        "completions zsh",
        "man",
        "--help",
    ] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let output = machine.mosaic(&Vec::from_iter(line.split(' ')), "").stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[test]
fn completions_offer_keys_and_harnesses() {
    let output = Machine::initialized().mosaic(&["completions", "bash"], "").output().unwrap();
    let script = String::from_utf8(output.stdout).unwrap();
    assert!(script.contains(" user.timezone ") && script.contains(" gemini generic"));
}
