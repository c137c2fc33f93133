//! What a start keeps for the next one never outlives what it came from.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::machine::Machine;

const RULES: &str = "policy/team.toml";

fn rule(command: &str) -> String {
    format!(
        "[[rule]]\nid = \"no-{command}\"\ngate = \"pipeline\"\nreason = \"No.\"\ninstead = \"Ask.\"\n\
         must-match = [\"alpha\"]\n\n[[rule.match]]\ncommand = [\"{command}\"]\n"
    )
}

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Keeps the file's inode, size and time of modification.
fn edit_unseen(path: &Path, from: &str, to: &str) {
    let (text, modified) = (fs::read_to_string(path).unwrap(), path.metadata().unwrap().modified().unwrap());
    assert!(text.contains(from) && from.len() == to.len());
    let mut file = File::options().write(true).open(path).unwrap();
    file.write_all(text.replace(from, to).as_bytes()).unwrap();
    file.set_modified(modified).unwrap();
}

impl Machine {
    fn lived_in() -> Self {
        let machine = Self::initialized();
        put(&machine.home.join(RULES), &rule("alpha"));
        put(&machine.user.join("one.md"), "Prefer tabs.\n");
        put(&machine.user.join("two.md"), "Prefer nils.\n");
        symlink(machine.user.join("one.md"), machine.home.join("policy/taste.md")).unwrap();
        put(
            &machine.home.join("skills/tidy/SKILL.md"),
            "---\nname: tidy\ndescription: Tidies.\n---\nTidy.\n",
        );
        put(&machine.user.join(".agents/skills/tidy/SKILL.md"), "---\nname: tidy\ndescription: Mine.\n---\n");
        machine.succeed(&["link", "claude", "opencode"], "");
        machine.start(&[]);
        machine
    }

    /// Returns what a launch says, with its log.
    fn start(&self, variables: &[(&str, &str)]) -> String {
        let mut command = self.mosaic(&["claude"], "");
        let output = command.env("MOSAIC_LOG", "debug").envs(variables.iter().copied()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Returns what the guard says of a command, with its log.
    fn judge(&self, command: &str) -> String {
        let mut guard = self.mosaic(&["guard", "--harness", "claude"], "");
        guard.env("MOSAIC_LOG", "debug").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut guard = guard.spawn().unwrap();
        let call = serde_json::json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        write!(guard.stdin.take().unwrap(), "{call}").unwrap();
        String::from_utf8(guard.wait_with_output().unwrap().stderr).unwrap()
    }

    fn linked_contract(&self) -> String {
        fs::read_to_string(self.user.join(".claude/rules/mosaic-contract.md")).unwrap()
    }
}

type Change = fn(&Machine);

/// Each case changes one thing under a warm cache, and checks that the very next run goes by it.
const CHANGES: [(&str, Change); 9] = [
    ("a rule, edited in place", |machine| {
        edit_unseen(&machine.home.join(RULES), "command = [\"alpha\"]", "command = [\"gamma\"]");
        assert!(machine.judge("gamma").contains("no-alpha"));
        assert!(machine.start(&[]).contains("must match, but does not"));
    }),
    ("a new file of rules", |machine| {
        put(&machine.home.join("policy/more.toml"), &rule("beta"));
        assert!(machine.judge("beta").contains("no-beta"));
    }),
    ("a file of rules, removed", |machine| {
        fs::remove_file(machine.home.join(RULES)).unwrap();
        assert!(!machine.judge("alpha").contains("no-alpha"));
    }),
    ("a repository's policy", |machine| {
        put(&machine.user.join(".mosaic/policy.toml"), &rule("alpha"));
        assert!(machine.start(&[]).contains("this repository adds 1 rule"));
    }),
    ("a layer behind a symlink, edited in place", |machine| {
        edit_unseen(&machine.user.join("one.md"), "tabs", "dots");
        machine.start(&[]);
        assert!(machine.linked_contract().contains("Prefer dots."));
    }),
    ("a symlink that leads to another old file", |machine| {
        fs::rename(machine.user.join("two.md"), machine.user.join("one.md")).unwrap();
        machine.start(&[]);
        assert!(machine.linked_contract().contains("Prefer nils."));
    }),
    ("a part of the link, deleted", |machine| {
        fs::remove_file(machine.user.join(".claude/rules/mosaic-contract.md")).unwrap();
        machine.start(&[]);
        assert!(machine.linked_contract().contains("Prefer tabs."));
    }),
    ("a variable that another harness's link goes by", |machine| {
        assert!(machine.start(&[("UNRELATED", "1")]).contains("links holds"));
        let log = machine.start(&[("OPENCODE_DISABLE_EXTERNAL_SKILLS", "1")]);
        assert!(log.contains("refreshing the link to opencode"), "{log}");
    }),
    ("entries that a power cut has torn", |machine| {
        for entry in fs::read_dir(machine.home.join(".state/cache")).unwrap() {
            let file = File::options().write(true).open(entry.unwrap().path()).unwrap();
            file.set_len(file.metadata().unwrap().len() - 2).unwrap();
        }
        assert!(machine.judge("alpha").contains("no-alpha"));
        machine.start(&[]);
        assert!(machine.judge("true").contains("outlines holds"));
    }),
];

#[test]
fn no_change_is_missed() {
    let machines = CHANGES.map(|_| Machine::lived_in());
    std::thread::sleep(Duration::from_secs(3));
    for ((name, change), machine) in CHANGES.into_iter().zip(&machines) {
        println!("changing {name}");
        machine.start(&[]);
        let log = machine.start(&[]) + &machine.judge("alpha");
        for part in ["links holds", "policy holds", "outlines holds", "no-alpha"] {
            assert!(log.contains(part), "no `{part}`; is the temporary folder on a local disk?\n{log}");
        }
        change(machine);
    }
}
