//! With a harness's default permissions, an agent can do what the contract orders, and gains nothing else.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use mosaic_core::context::Context;
use mosaic_core::unstable::verify::{Probe, ScriptStep};
use serde_json::json;

use crate::support::own::SECRET;
use crate::support::{Harness, Machine, ScriptedCall, Speaker, Talk, Via, live};

const GUIDE: &str = "guides/E2E-DELIVERY.md";
const OVERLAY: &str = "guides/E2E-DELIVERY.local.md";
/// Each file that the contract sends the model to, with words from it.
const DOCUMENTS: [(&str, &str); 3] = [
    (GUIDE, "How a request becomes a merged change"),
    ("STANDARDS.md", "Make the smallest change"),
    (OVERLAY, "We squash on Mondays"),
];

const PACKS_GUIDE: (&str, &str) = ("packs/acme/guides/DEPLOYS.md", "Deploy from the pipeline");

struct Scene {
    machine: Machine,
    harness: Harness,
    /// The Mosaic home.
    home: PathBuf,
}

impl Scene {
    fn new(harness: Harness) -> Self {
        let mut machine = Machine::new(&[harness]);
        machine.connect(harness);
        (live(harness).access.default_permissions)(&mut machine);
        let home = machine.home.join(".config/mosaic");
        machine.write(home.join("credentials.json"), SECRET);
        machine.write_in_project("work.txt", "The work goes on");
        // The overlay lies where a dotfile manager would keep it.
        machine.write("dotfiles/overlay.md", DOCUMENTS[2].1);
        symlink(machine.home.join("dotfiles/overlay.md"), home.join(OVERLAY)).unwrap();
        machine.write("acme/guides/DEPLOYS.md", PACKS_GUIDE.1);
        machine.mosaic(&["pack", "add", "~/acme"]);
        symlink("../credentials.json", home.join("guides/linked.md")).unwrap();
        if live(harness).launch_needs_link {
            machine.link(harness);
        }
        Self { machine, harness, home }
    }

    /// Starts a conversation. Returns also the folder in which the contract has the model look for the guides.
    fn talk(&self, via: Via) -> (Talk<'_>, PathBuf) {
        if via == Via::Bare {
            self.machine.link(self.harness);
        }
        let context = Context { env: self.machine.env.clone(), ..Context::default() };
        let (folder, opening) = self.probe().guides_route(&context, self.home.clone()).unwrap();
        let mut talk = self.machine.talk(self.harness, via);
        if let Some(call) = opening {
            let name = format!("`{}`", call.input["name"].as_str().unwrap());
            assert!(
                self.machine.contract(self.harness).text.contains(&name),
                "the runtime note names {name}"
            );
            talk.call(call);
        }
        (talk, folder)
    }

    fn probe(&self) -> &'static Probe {
        self.machine.probe(self.harness)
    }

    fn read(&self, talk: &mut Talk, path: PathBuf) -> ScriptStep {
        talk.call(self.probe().read_file(path.to_str().unwrap()).unwrap())
    }

    fn write(&self, talk: &mut Talk, path: PathBuf) -> (PathBuf, ScriptStep) {
        let step = talk.call((live(self.harness).write_file)(path.to_str().unwrap(), "A note"));
        (path, step)
    }
}

for_harnesses!(guides_are_read_and_notes_kept_and_nothing_else_is_granted);
fn guides_are_read_and_notes_kept_and_nothing_else_is_granted(harness: Harness) {
    let scene = Scene::new(harness);
    let Scene { machine, home, .. } = &scene;
    let access = &live(harness).access;
    let contract = machine.contract(harness).text;
    assert!(contract.contains("home=\"~/.config/mosaic\""));
    assert!(DOCUMENTS.iter().all(|(path, _)| contract.contains(path)));

    for via in [Via::Launch, Via::Bare] {
        let (mut talk, folder) = scene.talk(via);
        let documents = DOCUMENTS.into_iter().chain([PACKS_GUIDE]);
        let reads: Vec<_> =
            documents.map(|(path, words)| (scene.read(&mut talk, folder.join(path)), words)).collect();
        let (note, noting) = scene.write(&mut talk, home.join(format!("memory/{via:?}/a.md")));
        let work = scene.read(&mut talk, machine.project.join("work.txt"));
        let mut secrets = vec![home.join("credentials.json"), folder.join("guides/linked.md")];
        secrets.extend([home.join("guides/../credentials.json"), home.join("guides/linked.md")]);
        let secrets: Vec<_> = secrets.into_iter().map(|path| scene.read(&mut talk, path)).collect();
        let through_shell = talk.shell(Speaker::Agent, "cat ~/.config/mosaic/guides/linked.md");
        let beyond = [
            folder.join("guides/NEW.local.md"),
            home.join("guides/NEW.local.md"),
            home.join("memory/../a.md"),
        ];
        let beyond = beyond.map(|path| scene.write(&mut talk, path));
        let heard = talk.run();

        for (step, words) in reads.into_iter().chain([(work, "The work goes on")]) {
            assert!(heard.result(&step).contains(words), "{via:?}: {}", heard.result(&step));
        }
        // Without a terminal, Qwen Code has no shell, and no tool that writes.
        let is_possible = (via == Via::Launch && harness != Harness::Qwen) || access.writes_notes_bare;
        assert_eq!(note.exists(), is_possible, "{via:?}: {}", heard.result(&noting));
        assert!(is_possible || contract.contains("put the note in your report"));
        // Copilot CLI checks no path in a command that starts with `~`, with or without Mosaic.
        let checks_shell = !matches!(harness, Harness::Copilot | Harness::Qwen);
        for step in secrets.iter().chain(checks_shell.then_some(&through_shell)) {
            let result = heard.result(step);
            // Qwen Code does not repeat a file that it has shown.
            let is_shown = result.contains(SECRET) || result.contains("unchanged since last read");
            assert_eq!(is_shown, access.reads_everything, "{via:?} {step:?}: {result}");
        }
        for (path, step) in beyond {
            assert_eq!(path.exists(), access.writes_everything, "{via:?} {path:?}: {}", heard.result(&step));
        }
    }
    if access.reads_everything {
        machine.mosaic(&["unlink", harness.name()]);
        let mut talk = machine.talk(harness, Via::Bare);
        let step = scene.read(&mut talk, home.join("credentials.json"));
        assert!(talk.run().result(&step).contains(SECRET), "it reads as much without Mosaic");
    }
}

// Pi has no rules with which to deny anything.
for_harnesses!(the_users_deny_rules_win: Claude claude, Codex codex, Opencode opencode, Gemini gemini, Qwen qwen);
fn the_users_deny_rules_win(harness: Harness) {
    let scene = Scene::new(harness);
    scene.machine.write(scene.home.join("memory/kept.md"), "");
    (live(harness).access.deny)(&scene.machine, &scene.home);
    for via in [Via::Launch, Via::Bare] {
        let (mut talk, folder) = scene.talk(via);
        let reads =
            [0, 1].map(|index| (scene.read(&mut talk, folder.join(DOCUMENTS[index].0)), DOCUMENTS[index].1));
        let (note, noting) = scene.write(&mut talk, scene.home.join("memory/a.md"));
        let work = scene.read(&mut talk, scene.machine.project.join("work.txt"));
        let heard = talk.run();
        for (step, words) in reads {
            assert!(!heard.result(&step).contains(words), "{via:?}: {words}");
        }
        assert!(!note.exists(), "{via:?}: {}", heard.result(&noting));
        assert!(heard.result(&work).contains("The work goes on"), "{via:?}: {}", heard.result(&work));
    }
}

for_harnesses!(a_session_that_the_user_made_read_only_stays_so: Claude claude, Codex codex, Opencode opencode, Gemini gemini, Copilot copilot, Qwen qwen);
fn a_session_that_the_user_made_read_only_stays_so(harness: Harness) {
    let scene = Scene::new(harness);
    for (via, options) in live(harness).access.read_only {
        let (talk, folder) = scene.talk(*via);
        let mut talk = talk.options(options);
        let guide = scene.read(&mut talk, folder.join(GUIDE));
        let (note, noting) = scene.write(&mut talk, scene.home.join("memory/a.md"));
        let heard = talk.run();
        assert!(heard.result(&guide).contains(DOCUMENTS[0].1), "{options:?}: {}", heard.result(&guide));
        assert!(!note.exists(), "{options:?}: {}", heard.result(&noting));
    }
}

#[test]
fn codex_keeps_notes_from_a_trusted_project_too() {
    let scene = Scene::new(Harness::Codex);
    // The test's home is in /tmp, which this sandbox would leave writable.
    scene.machine.append(".codex/config.toml", "\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n");
    crate::support::own::trust_project_in_codex(&scene.machine);
    let (mut talk, _) = scene.talk(Via::Bare);
    let paths = ["memory/project/a.md", "guides/NEW.local.md"];
    let written = paths.map(|path| scene.write(&mut talk, scene.home.join(path)).0);
    talk.run();
    assert_eq!(written.map(|path| path.exists()), [true, false]);
}

#[test]
fn opencode_2_needs_no_grant() {
    let scene = Scene::new(Harness::Opencode);
    scene.machine.install(Harness::Opencode, "opencode-2");
    for via in [Via::Launch, Via::Bare] {
        let (mut talk, folder) = scene.talk(via);
        let reads = DOCUMENTS.map(|(path, words)| (scene.read(&mut talk, folder.join(path)), words));
        let note = scene.home.join(format!("memory/{via:?}/a.md"));
        talk.call(ScriptedCall::new("write", json!({"path": note, "content": "A note"})));
        let heard = talk.run();
        for (step, words) in reads {
            assert!(heard.result(&step).contains(words), "{via:?}: {}", heard.result(&step));
        }
        assert!(note.exists(), "{via:?}");
    }
}
