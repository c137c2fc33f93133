//! Skills, commands, subagents and scoped instructions, written as people really write them, work in every harness.
//! `verify`'s own probes cover the plain case.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use mosaic_core::unstable::verify::Probe;
use serde_json::json;

use crate::support::{Harness, Machine, Speaker, Via, live};

const HOME: &str = ".config/mosaic";
/// Each of these means something to some harness's templates.
const LITERALS: &str = "$5.00 ${word} {env:HOME} $@ !{touch ran} @{secret.txt} {{args}}";
const SECRET: &str = "the-secret-in-the-project";

fn write_assets(machine: &Machine) {
    let write = |path: &str, text: &str| machine.write(format!("{HOME}/{path}"), text);
    machine
        .write("dotfiles/SKILL.md", "---\nname: plain\ndescription: Plainly listed\n---\nRun the script.\n");
    write(
        "skills/odd/SKILL.md",
        "\u{feff}---\r\ndescription: Use when: oddly listed\r\n---\r\nRead the notes.\r\n",
    );
    write("skills/odd/references/notes.md", "Notes of the odd skill.\n");
    write(
        "skills/manual/SKILL.md",
        "---\nname: manual\ndescription: Never listed\ndisable-model-invocation: true\n---\nDeploy.\n",
    );
    write("skills/broken/SKILL.md", "---\nname: [broken\n---\n");
    machine.write_script(format!("{HOME}/skills/odd/run.sh"), "od -An -tx1 \"${0%/*}/data.bin\"");
    std::fs::write(machine.home.join(HOME).join("skills/odd/data.bin"), [0, 0xFF, 0xFE]).unwrap();
    write("skills-local/kept/SKILL.md", "---\nname: kept\ndescription: Listed by its own link\n---\nKept.\n");
    // Dotfile managers link single files, which some harnesses skip.
    machine.write(
        "dotfiles/ship.md",
        format!("Ship <$1> of <$ARGUMENTS>. Keep {LITERALS} and !`echo inline-$((1+1))`.\n"),
    );
    machine.write(
        "dotfiles/reviewer.md",
        "---\nname: reviewer\ndescription: Reviews: with care\ntools: Read, Grep, NoSuchTool\ncolor: blue\nmodel: sonnet\n---\n\
         You review. Keep ${word} and {env:HOME}.\n",
    );
    for (folder, name) in
        [("skills/plain", "SKILL.md"), ("commands/team", "ship.md"), ("agents", "reviewer.md")]
    {
        let folder = machine.home.join(HOME).join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        symlink(machine.home.join("dotfiles").join(name), folder.join(name)).unwrap();
    }
    write("instructions/always.md", "Always name the ticket.\n");
    write(
        "instructions/lang/python.instructions.md",
        "---\napplyTo: **/*.{py,pyi}\n---\nPython needs type hints.\n",
    );
    write("instructions/sql.md", "---\npaths:\n  - db/**\n---\nNever touched, never sent.\n");
    machine.write_in_project("src/a.py", "pass\n");
    machine.write_in_project("secret.txt", SECRET);
}

/// Links one skill into the harness's own folder, as the earlier installer did.
fn link_by_hand(machine: &Machine, harness: Harness) {
    let folder = machine.home.join(live(harness).own_skills);
    std::fs::create_dir_all(&folder).unwrap();
    symlink(machine.home.join(HOME).join("skills-local/kept"), folder.join("kept")).unwrap();
}

/// Finds the folder at which the harness is given a skill.
fn skill_folder(machine: &Machine, harness: Harness, is_linked: bool, name: &str) -> PathBuf {
    if is_linked {
        return machine.home.join(HOME).join(format!(".state/link/{harness}/skills/{name}"));
    }
    let plan: serde_json::Value =
        serde_json::from_str(&machine.mosaic(&["launch-plan", "--json", harness.name()])).unwrap();
    let mut files = plan["files"].as_object().unwrap().keys();
    PathBuf::from(files.find(|path| path.ends_with(&format!("/{name}/SKILL.md"))).unwrap())
        .parent()
        .unwrap()
        .to_owned()
}

for_harnesses!(what_people_write_arrives_once_and_as_written);
fn what_people_write_arrives_once_and_as_written(harness: Harness) {
    let mut machine = Machine::new(&[harness]);
    machine.connect(harness);
    write_assets(&machine);
    link_by_hand(&machine, harness);
    if !live(harness).launch_needs_link {
        check(&machine, harness, Via::Launch, false);
    }
    machine.link(harness);
    check(&machine, harness, Via::Bare, true);
}

fn check(machine: &Machine, harness: Harness, via: Via, is_linked: bool) {
    let probe = machine.probe(harness);
    let odd = skill_folder(machine, harness, is_linked, "odd");
    let name = match harness {
        Harness::Claude => "mosaic:team:ship",
        Harness::Codex => "team-ship",
        _ => "team:ship",
    };
    let mut talk = machine.talk(harness, via).typing(name, is_linked, &["v2"]);
    if harness == Harness::Copilot {
        // It would ask before it runs a script that lies outside the project.
        talk = talk.options(&["--allow-all-paths"]);
    }
    let read = |path: PathBuf| Probe::read_file(probe, path.to_str().unwrap()).unwrap();

    let written = machine.project.join("written.txt");
    let reviewers_read = talk.call_as(Speaker::Specialist, read(machine.project.join("secret.txt")));
    talk.call_as(Speaker::Specialist, (live(harness).write_file)(written.to_str().unwrap(), "No."));
    talk.shell(Speaker::Specialist, "touch written.txt");
    let delegation = talk.specialist("reviewer", is_linked);
    let first_touch = talk.shell(Speaker::Agent, "cat src/a.py");
    talk.call(read(machine.project.join("src/a.py")));
    probe.open_skill("odd").map(|call| talk.call(call));
    let notes = talk.call(read(odd.join("references/notes.md")));
    let script = talk
        .shell(Speaker::Agent, &mosaic_core::harness::shell_line(&[odd.join("run.sh").to_str().unwrap()]));
    let heard = talk.run();
    let text = heard.text(Speaker::Agent).replace('\u{2060}', "");

    for (name, description) in
        [("plain", "Plainly listed"), ("odd", "Use when: oddly listed"), ("kept", "Listed by its own link")]
    {
        let entry =
            if harness == Harness::Codex { format!("{name}/SKILL.md") } else { description.to_owned() };
        assert_eq!(text.matches(&entry).count(), 1, "{via:?}: {entry}");
    }
    assert!(!text.contains("Never listed") && !text.contains("manual/SKILL.md"), "{via:?}");
    assert!(heard.result(&notes).contains("Notes of the odd skill."), "{via:?}: {}", heard.result(&notes));
    assert!(heard.result(&script).contains("00 ff fe"), "{via:?}: {}", heard.result(&script));
    assert_eq!(
        heard.exit.output.contains("the front matter is broken"),
        via == Via::Launch,
        "{}",
        heard.exit.output
    );

    if !machine.has_opencode_2() && harness != Harness::Copilot {
        check_command(machine, harness, &text, &heard.script.prompt(Speaker::Agent));
    }
    heard.assert_once(Speaker::Agent, "Always name the ticket.");
    heard.assert_absent(Speaker::Agent, "Never touched");
    for request in heard.script.requests(Speaker::Agent) {
        let copies = request.text().matches("Python needs type hints.").count();
        assert_eq!(copies, usize::from(request.has_result(&first_touch)), "{via:?}");
    }

    if let Some(delegation) = delegation {
        assert!(
            heard.script.requests(Speaker::Specialist).next().is_some(),
            "{via:?}: {}",
            heard.result(&delegation)
        );
        let text = heard.text(Speaker::Specialist).replace('\u{2060}', "");
        assert!(text.contains("You review. Keep ${word} and {env:HOME}."), "{via:?}");
        assert!(text.contains(&machine.read(format!("{HOME}/policy/team.md"))), "{via:?}");
        assert!(heard.result(&reviewers_read).contains(SECRET), "{via:?}: {}", heard.result(&reviewers_read));
        assert!(!written.exists(), "{via:?}");
    }
}

fn check_command(machine: &Machine, harness: Harness, text: &str, prompt: &str) {
    let command = text.lines().rfind(|line| line.contains("Ship <")).unwrap_or_else(|| panic!("no command"));
    let (second, all, inline) = match harness {
        Harness::Claude => ("v2", format!("{prompt} v2"), "inline-2."),
        Harness::Codex => ("[argument 2]", "[the arguments]".to_owned(), "(run `echo"),
        Harness::Gemini | Harness::Qwen => ("[argument 2]", format!("{prompt} v2"), "(run `echo"),
        _ => ("v2", format!("{prompt} v2"), "(run `echo"),
    };
    assert!(
        command.contains(&format!("Ship <{second}> of <{all}>. Keep {LITERALS} and {inline}")),
        "{command}"
    );
    assert!(!text.contains(SECRET) && !machine.project.join("ran").exists());
}

#[test]
fn opencode_2_takes_the_same() {
    let mut machine = Machine::new(&[Harness::Opencode]);
    machine.install(Harness::Opencode, "opencode-2");
    machine.connect(Harness::Opencode);
    write_assets(&machine);
    link_by_hand(&machine, Harness::Opencode);
    machine.link(Harness::Opencode);
    check(&machine, Harness::Opencode, Via::Bare, true);
}

/// OpenCode also reads the skills in Claude Code's linked plugin, and an agent's `allow` would outrank a user's `deny`.
#[test]
fn opencode_keeps_the_users_own_skills_and_denials_beside_claudes_link() {
    for release in ["opencode", "opencode-2"] {
        let mut machine = Machine::new(&[Harness::Opencode, Harness::Claude]);
        machine.install(Harness::Opencode, release);
        machine.write("mine/own/SKILL.md", "---\nname: own\ndescription: From the own path\n---\nOwn.\n");
        let settings = json!({"permission": {"bash": "deny", "edit": "allow"}, "skills": {"paths": [machine.home.join("mine")]}});
        machine.write(".config/opencode/opencode.json", settings);
        machine.connect(Harness::Opencode);
        write_assets(&machine);
        machine.write(
            format!("{HOME}/agents/runner.md"),
            "---\ndescription: Runs\ntools: Bash\n---\nYou run.\n",
        );
        machine.link(Harness::Claude);

        let written = machine.project.join("written.txt");
        let mut talk = machine.talk(Harness::Opencode, Via::Launch);
        talk.shell(Speaker::Specialist, "touch written.txt");
        let last = talk.call_as(
            Speaker::Specialist,
            (live(Harness::Opencode).write_file)(written.to_str().unwrap(), "No."),
        );
        talk.specialist("runner", false);
        let heard = talk.run();
        for description in ["Plainly listed", "oddly listed", "From the own path"] {
            heard.assert_once(Speaker::Agent, description);
        }
        heard.assert_absent(Speaker::Agent, "Never listed");
        assert!(!written.exists(), "{release}: {}", heard.result(&last));
    }
}

/// Claude Code cuts a hook's text short, and a compacted conversation has lost what it was sent.
#[test]
fn claude_is_pointed_to_a_long_instruction_and_told_again_after_compaction() {
    let mut machine = Machine::new(&[Harness::Claude]);
    machine.connect(Harness::Claude);
    machine.write(
        format!("{HOME}/instructions/long.md"),
        format!("---\npaths: '*.py'\n---\n{}The end.\n", "A line.\n".repeat(1300)),
    );
    machine.write_in_project("a.py", "pass\n");
    let probe = machine.probe(Harness::Claude);
    for is_resumed in [false, true] {
        let mut talk = machine.talk(Harness::Claude, Via::Launch);
        if is_resumed {
            machine
                .talk(Harness::Claude, Via::Launch)
                .options(&["--continue"])
                .typing("compact", false, &[])
                .run();
            talk = talk.resuming();
        }
        talk.shell(Speaker::Agent, "cat a.py");
        let file = machine.home.join(HOME).join("instructions/long.md");
        let read = talk.call(probe.read_file(file.to_str().unwrap()).unwrap());
        let heard = talk.run();
        let last = heard.script.requests(Speaker::Agent).last().unwrap().text();
        assert_eq!(
            last.matches(&format!("Read {} now.", file.display())).count(),
            1,
            "resumed: {is_resumed}"
        );
        assert!(is_resumed || heard.result(&read).contains("The end."));
    }
}

#[test]
fn a_subagent_that_someone_adds_to_a_links_folder_is_saved() {
    let machine = Machine::new(&[Harness::Claude]);
    machine.write(format!("{HOME}/agents/reviewer.md"), "Review.\n");
    machine.link(Harness::Claude);
    machine.write(".claude/agents/mosaic/mine.md", "Mine.\n");
    machine.mosaic(&["unlink"]);
    let saved = std::fs::read_dir(machine.home.join(HOME).join("saved/1")).unwrap().next().unwrap().unwrap();
    assert_eq!(machine.read(saved.path().join("mine.md")), "Mine.\n");
    assert!(!machine.home.join(".claude").exists());
}
