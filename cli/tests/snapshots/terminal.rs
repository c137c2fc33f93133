//! A user's machine that keeps a transcript of the commands run on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use regex::Regex;
use snapbox::assert::Action;
use snapbox::{Assert, Data, Redactions};
use tempfile::TempDir;

/// These stand in for the framework and its templates, so that rewording those re-records nothing.
const SMALL_SETUP: [(&str, &str); 7] = [
    ("framework/defaults/CONSTITUTION.md", "# Constitution\n\nTell the truth.\n"),
    ("framework/defaults/AGENTS.md", "Read `CONSTITUTION.md` before your first action.\n"),
    ("framework/runtime/codex/RUNTIME.md", "You run in Codex.\n"),
    ("framework/guides/REVIEW.md", "Read the tests first.\n"),
    (".config/mosaic/SOUL.md", "# Persona\n\n- Name: Tessera\n"),
    (".config/mosaic/USER.md", "# Profile\n\n- Timezone: UTC\n"),
    (".config/mosaic/TOOLS.md", "# Tools\n\nUse git.\n"),
];

pub struct Terminal {
    _folder: TempDir,
    user: PathBuf,
    transcript: String,
    redactions: Redactions,
}

impl Terminal {
    /// A user with an empty repository, `~/project`, and no Mosaic home. No harness is installed.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let user = folder.path().canonicalize().unwrap();
        fs::create_dir_all(user.join("project/.git")).unwrap();
        let mut redactions = Redactions::new();
        redactions.insert("[HOME]", user.clone()).unwrap();
        let mut terminal = Self { _folder: folder, user, transcript: String::new(), redactions };
        terminal.redact("[TIME]", r"\d{4}-\d\d-\d\d \d\d:\d\d");
        terminal
    }

    /// A user whose home was installed from the small framework in `~/framework`.
    pub fn installed() -> Self {
        let terminal = Self::new();
        for (path, text) in SMALL_SETUP {
            terminal.save(path, text);
        }
        let output = terminal.mosaic("upgrade --source ../framework");
        assert!(output.status.success(), "{output:?}");
        terminal
    }

    /// Records `placeholder` for each match of `pattern`, or for its group `redacted` if it has one.
    pub fn redact(&mut self, placeholder: &'static str, pattern: &str) {
        self.redactions.insert(placeholder, Regex::new(pattern).unwrap()).unwrap();
    }

    /// Writes a file, by its path from `~`, and notes that in the transcript.
    pub fn write(&mut self, path: &str, text: &str) {
        self.save(path, text);
        self.transcript += &format!("# The user writes ~/{path}.\n\n");
    }

    /// Puts a stand-in for a harness on `PATH`, which prints this version.
    pub fn install(&mut self, harness: &str, version: &str) {
        let path = self.user.join("bin").join(harness);
        fs::create_dir_all(self.user.join("bin")).unwrap();
        // Another process writes it: a fork in a parallel test would hold our descriptor, and make it "busy".
        let write = r#"printf '#!/bin/sh\necho %s\n' "$1" >"$0" && chmod +x "$0""#;
        assert!(
            Command::new("/bin/sh").args(["-c", write]).arg(path).arg(version).status().unwrap().success()
        );
        self.transcript += &format!("# The user installs {harness}.\n\n");
    }

    pub fn remove(&mut self, path: &str) {
        fs::remove_file(self.user.join(path)).unwrap();
        self.transcript += &format!("# The user removes ~/{path}.\n\n");
    }

    /// Runs `mosaic` in `~/project`. Spaces separate the arguments.
    pub fn run(&mut self, arguments: &str) {
        self.run_showing(arguments, |_| true);
    }

    /// The same, but only the paragraphs of standard output that pass `is_shown` are recorded.
    pub fn run_showing(&mut self, arguments: &str, is_shown: fn(&str) -> bool) {
        let output = self.mosaic(arguments);
        self.transcript += &format!("$ mosaic {arguments}\n");
        for paragraph in str::from_utf8(&output.stdout).unwrap().split_inclusive("\n\n") {
            self.transcript += if is_shown(paragraph) { paragraph } else { "(left out)\n\n" };
        }
        if !output.stderr.is_empty() {
            self.transcript += "--- stderr\n";
            self.transcript += str::from_utf8(&output.stderr).unwrap();
        }
        self.transcript += &format!("--- exit {}\n\n", output.status.code().unwrap());
    }

    /// Compares the transcript with `recorded/NAME.txt`, or records it if `MOSAIC_TEST_UPDATE` is set.
    #[track_caller]
    pub fn check(self, name: &str) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/snapshots/recorded/{name}.txt"));
        let is_recording = std::env::var_os("MOSAIC_TEST_UPDATE").is_some();
        let transcript = self.redactions.redact(self.transcript.trim_end()) + "\n";
        // A raw comparison has no wildcards, so no part of a recording goes unchecked.
        Assert::new()
            .action(if is_recording { Action::Overwrite } else { Action::Verify })
            .eq(transcript, Data::read_from(&path, None).raw());
    }

    fn save(&self, path: &str, text: &str) {
        let path = self.user.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn mosaic(&self, arguments: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_mosaic"))
            .args(arguments.split(' '))
            .env_clear()
            .env("HOME", &self.user)
            .env("PATH", self.user.join("bin"))
            .current_dir(self.user.join("project"))
            .stdin(Stdio::null())
            .output()
            .unwrap()
    }
}
