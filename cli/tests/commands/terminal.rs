//! What every command owes a terminal and a pipe.

use std::io;

use mosaic_core::harness::Harness;

use crate::machine::Machine;

/// Gives each heading of a help text that lists commands, with their names.
fn groups(help: &str) -> Vec<(&str, Vec<&str>)> {
    let after_usage = help.split("\n\n").skip_while(|section| !section.starts_with("Usage:")).skip(1);
    let sections = after_usage.filter_map(|section| section.split_once(":\n"));
    sections
        .take_while(|(heading, _)| !["Arguments", "Options", "Example", "Examples"].contains(heading))
        .map(|(heading, rows)| {
            (heading, rows.lines().filter_map(|row| row.split_whitespace().next()).collect())
        })
        .collect()
}

#[test]
fn help_has_every_command_in_one_group() {
    let machine = Machine::fresh();
    let help = machine.succeed(&["--help"], "");
    let groups = groups(&help);
    let harnesses = Harness::supported().map(Harness::name);
    assert_eq!(groups[1], ("Start an agent", harnesses.chain(["yolo", "launch-plan"]).collect()));
    let (rows, _) = help.split_once("Options:").unwrap();
    assert!(rows.lines().all(|row| row.len() <= 80), "a summary would wrap on a terminal:\n{rows}");
    assert_eq!(groups.len(), 7, "a heading in help.rs names no command:\n{help}");

    // The man page is made from the definitions, with no groups.
    let man = machine.succeed(&["man"], "").replace("\\-", "-");
    let defined = man.lines().filter_map(|line| line.strip_prefix(".SS \"mosaic ")?.strip_suffix('"'));
    let defined: Vec<_> = defined.filter(|name| !name.contains(' ')).chain(["help"]).collect();
    assert_eq!(groups.into_iter().flat_map(|(_, names)| names).collect::<Vec<_>>(), defined);

    let without_arguments = machine.mosaic(&[], "").output().unwrap();
    assert_eq!(String::from_utf8(without_arguments.stderr).unwrap(), help);
}

/// The command's words and its help, then the same for each command below it.
fn helps(machine: &Machine, words: &[&str]) -> Vec<(String, String)> {
    let help = machine.succeed(&[&["help"], words].concat(), "");
    let names = groups(&help).into_iter().flat_map(|(_, names)| names).filter(|name| *name != "help");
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
    assert!(script.contains(" user.timezone ") && script.contains(" qwen generic"));
}
