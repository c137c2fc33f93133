//! Follows a page of the manual as its reader would. The `commands` and `live` tests share this.
//!
//! A test takes the page's code blocks in order, and fails if it leaves one out. An `sh` block is one script.
//! In a `console` block each `$ ` line is a command, and the lines below it are what it prints.
#![allow(dead_code, reason = "neither test binary uses all of it")]

use std::collections::VecDeque;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use regex::Regex;

pub struct Page {
    name: &'static str,
    blocks: VecDeque<Block>,
}

#[derive(Debug)]
pub struct Block {
    heading: String,
    is_transcript: bool,
    pub text: String,
}

impl Page {
    /// Reads `docs/NAME.md`.
    pub fn open(name: &'static str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../docs/{name}.md"));
        let page = fs::read_to_string(path).unwrap();
        let (mut lines, mut heading, mut blocks) = (page.lines(), "", VecDeque::new());
        while let Some(line) = lines.next() {
            if let Some(language) = line.trim_start().strip_prefix("```") {
                let inside = lines.by_ref().take_while(|line| line.trim_start() != "```");
                let text = inside.flat_map(|line| [line, "\n"]).collect();
                blocks.push_back(Block {
                    heading: heading.into(),
                    is_transcript: language == "console",
                    text,
                });
            } else if line.starts_with('#') {
                heading = line;
            }
        }
        Self { name, blocks }
    }

    /// Takes the next block, whose heading has to hold these words.
    #[track_caller]
    pub fn block(&mut self, heading: &str) -> Block {
        match self.blocks.pop_front() {
            Some(block) if block.heading.contains(heading) => block,
            other => panic!("the next block of docs/{}.md is not under `{heading}`: {other:?}", self.name),
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let is_done = self.blocks.is_empty() || thread::panicking();
        assert!(is_done, "no test uses these blocks of docs/{}.md: {:#?}", self.name, self.blocks);
    }
}

impl Block {
    /// Runs the commands, which have to succeed, and returns both streams. `shell` gives a command that runs
    /// its argument with `sh -e`, on the reader's machine.
    #[track_caller]
    pub fn run(&self, shell: impl Fn(&str) -> Command) -> String {
        self.run_ending(0, shell)
    }

    /// The same, but the last command has to end with this status.
    #[track_caller]
    pub fn run_ending(&self, last_status: i32, shell: impl Fn(&str) -> Command) -> String {
        let steps = self.steps();
        let mut all_printed = String::new();
        for (index, (script, shown)) in steps.iter().enumerate() {
            let output = shell(&format!("exec 2>&1\n{script}")).output().unwrap();
            let printed = String::from_utf8_lossy(&output.stdout);
            let status = if index + 1 == steps.len() { last_status } else { 0 };
            assert_eq!(output.status.code(), Some(status), "{script}\n{printed}{output:?}");
            assert!(shows(shown, &printed), "`{script}` printed\n{printed}\nbut the page shows\n{shown}");
            all_printed += &printed;
        }
        all_printed
    }

    /// Gives each script, with what the page shows it printing.
    fn steps(&self) -> Vec<(&str, &str)> {
        if !self.is_transcript {
            return vec![(&self.text, "")];
        }
        let entries = self.text.strip_prefix("$ ").expect("a transcript starts with `$ `").split("\n$ ");
        entries.map(|entry| entry.split_once('\n').unwrap_or((entry, ""))).collect()
    }
}

/// Says whether each line that is shown was printed, in that order. Numbers and spacing may differ, and `…`
/// stands for any text.
fn shows(shown: &str, printed: &str) -> bool {
    let varying = Regex::new(r"\d+| +|…").unwrap();
    let pattern = |line: &str| {
        let loosen = |found: &regex::Captures| match &found[0] {
            "…" => ".*",
            spaces if spaces.starts_with(' ') => " +",
            _ => r"\d+",
        };
        Regex::new(&format!("^{}$", varying.replace_all(&regex::escape(line), loosen))).unwrap()
    };
    let mut printed = printed.lines().map(str::trim);
    let wanted = shown.lines().map(str::trim).filter(|line| !["", "…"].contains(line));
    wanted.map(pattern).all(|pattern| printed.any(|line| pattern.is_match(line)))
}

#[test]
fn a_transcript_has_to_show_what_is_printed() {
    let printed = "  add  a.md (3 lines)\nmore\nDone in ~/x.\n";
    assert!(shows("add a.md (12 lines)\n…\nDone in ….\n", printed));
    for wrong in ["add a.md", "add b.md (3 lines)", "Done in ~/x.\nmore", "more\nmore"] {
        assert!(!shows(wrong, printed), "{wrong}");
    }
}
