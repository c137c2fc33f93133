//! The decisions, against a harness that is only a function. `cli/tests/live` has the real ones.

use std::cell::RefCell;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::*;
use crate::base::context::Context;
use crate::base::fs::{self, Fs, MemoryFs};
use crate::base::host::{Ending, Exit, Host, ModelServer, Responder, Start};
use crate::ops::init::InitRequest;
use crate::ops::operation::Operation;

const SCRATCH: &str = "/tmp/scratch";

struct FakeMachine {
    fs: MemoryFs,
    context: Context,
    starts: RefCell<Vec<Start>>,
    /// From every contract that the mirror has had at a start, to the text that the model gets.
    harness: fn(&[String]) -> String,
    contracts: RefCell<Vec<String>>,
    prompts: RefCell<Vec<String>>,
}

impl FakeMachine {
    fn new() -> Self {
        let env = [("HOME", "/home/u"), ("PATH", "/bin")].map(|(name, value)| (name.into(), value.into()));
        let machine = Self {
            fs: MemoryFs::default(),
            context: Context {
                env: env.into(),
                cwd: "/home/u/repo/src".into(),
                program: Some("/bin/mosaic".into()),
                ..Context::default()
            },
            starts: RefCell::default(),
            harness: |contracts| contracts.concat(),
            contracts: RefCell::default(),
            prompts: RefCell::default(),
        };
        for name in Harness::supported().map(Harness::name).chain(["mosaic"]) {
            scratch::write(&machine.fs, &Path::new("/bin").join(name), b"", fs::EXECUTABLE_FILE).unwrap();
        }
        machine.write("/home/u/repo/.git/HEAD", "");
        InitRequest::default().run(&machine.store()).unwrap();
        machine
    }

    fn store(&self) -> Store<'_> {
        Store::open(&self.fs, &self.context, &|_| {}).unwrap()
    }

    fn write(&self, path: &str, text: impl ToString) {
        scratch::write(&self.fs, path.as_ref(), text.to_string().as_bytes(), fs::PUBLIC_FILE).unwrap();
    }

    fn check(&self, harness: Harness) -> Vec<Outcome> {
        let supervision = Supervision { timeout: Duration::MAX, announce: &|_, _| {} };
        let row = check(&self.store().with_host(self), harness, SCRATCH.as_ref(), supervision).unwrap();
        row.cells.into_iter().map(|cell| cell.outcome).collect()
    }

    fn mirrored(&self, path: &str) -> Value {
        scratch::read(&self.fs, format!("{SCRATCH}{path}").as_ref()).unwrap().unwrap()
    }
}

impl Host for FakeMachine {
    fn serve(&self) -> Result<Box<dyn ModelServer + '_>> {
        Ok(Box::new(self))
    }
}

impl ModelServer for &FakeMachine {
    fn url(&self) -> &str {
        "http://127.0.0.1:1"
    }

    fn run(&self, start: &Start, _: Duration, respond: &mut Responder) -> Exit {
        self.starts.borrow_mut().push(start.clone());
        if let Ok(harness) = start.arguments[0].parse() {
            let context = Context { env: start.env.clone(), cwd: start.cwd.clone(), ..Context::default() };
            let store = Store::open(&self.fs, &context, &|_| {}).unwrap();
            self.contracts.borrow_mut().push(store.read(|home| Contract::read(home, harness)).unwrap().text);
            self.prompts.borrow_mut().push(start.arguments.last().unwrap().clone());
            let text = (self.harness)(&self.contracts.borrow());
            let body = json!({"system": text, "messages": *self.prompts.borrow(), "tools": ["bash"]});
            respond("/v1/messages", body.to_string().as_bytes()).unwrap();
        }
        Exit { ending: Ending::Succeeded, output: String::new() }
    }
}

fn launch_and_resume(harness: fn(&[String]) -> String) -> [(Option<Cause>, Vec<String>); 2] {
    let outcomes = FakeMachine { harness, ..FakeMachine::new() }.check(Harness::Pi);
    [&outcomes[0], &outcomes[2]].map(|outcome| (outcome.cause, outcome.missing.clone()))
}

#[test]
fn a_resumed_conversation_needs_the_current_contract_last() {
    let passed = || (None, Vec::new());
    assert_eq!(launch_and_resume(|all| all.concat()), [passed(), passed()]);
    assert_eq!(
        launch_and_resume(|all| all[0].clone()),
        [passed(), (Some(Cause::Outdated), vec!["SOUL.md".into()])]
    );
    assert_eq!(
        launch_and_resume(|all| all.iter().rev().cloned().collect()),
        [passed(), (Some(Cause::Outdated), Vec::new())]
    );
}

#[test]
fn a_layer_that_is_cut_short_is_named() {
    let [launch, _] = launch_and_resume(|all| all[0][..all[0].len() - 80].to_owned());
    assert_eq!(launch, (Some(Cause::Altered), vec!["TOOLS.md".into()]));
}

#[test]
fn only_allowed_settings_are_carried_and_their_paths_move_with_them() {
    let machine = FakeMachine::new();
    machine.write(
        "/home/u/repo/.claude/settings.json",
        r#"{ // mine
            "claudeMdExcludes": ["/home/u/**", "**/x.md", {"hooks": 1}],
            "disableAllHooks": {"command": "x"},
            "enabledPlugins": {"mosaic@skills-dir": false, "other@market": true},
            "env": {"ANTHROPIC_BASE_URL": "x", "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"},
            "settingOfTomorrow": "x",
        }"#,
    );
    machine.check(Harness::Claude);
    let expected = json!({
        "claudeMdExcludes": ["/tmp/scratch/home/u/**", "**/x.md"],
        "enabledPlugins": {"mosaic@skills-dir": false},
        "env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"},
    });
    assert_eq!(machine.mirrored("/home/u/repo/.claude/settings.json"), expected);

    machine.write(
        "/home/u/.pi/agent/settings.json",
        json!({"extensions": ["mine.js", "+b.js", "-/a.js", "!*"]}),
    );
    machine.check(Harness::Pi);
    assert_eq!(
        machine.mirrored("/home/u/.pi/agent/settings.json")["extensions"],
        json!(["-/tmp/scratch/a.js", "!*"])
    );

    machine.write(
        "/home/u/.codex/config.toml",
        "[projects.'/home/u/repo']\ntrust_level = 'trusted'\nnotify = ['x']\n",
    );
    machine.check(Harness::Codex);
    let projects = json!({"/tmp/scratch/home/u/repo": {"trust_level": "trusted"}});
    assert_eq!(machine.mirrored("/home/u/.codex/config.toml")["projects"], projects);
}

#[test]
fn no_variable_leads_out_of_the_scratch_folder() {
    let folders = [
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "COPILOT_HOME",
        "GEMINI_CLI_HOME",
        "OPENCODE_CONFIG_DIR",
        "PI_CODING_AGENT_DIR",
        "QWEN_HOME",
    ];
    for value in ["../../../../../../../out", "/", "~", "/out/../../out"] {
        let mut machine = FakeMachine::new();
        machine.context.home = Some(machine.store().root().to_owned());
        let others = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "NODE_OPTIONS"];
        machine.context.env.extend(folders.iter().chain(&others).map(|&name| (name.into(), value.into())));
        machine.write("/tmp/other", "");
        let before = machine.fs.nodes();
        for harness in Harness::supported() {
            assert_ne!(machine.check(harness)[0].cause, Some(Cause::Setup), "{harness} with {value}");
            machine.fs.take(SCRATCH.as_ref());
        }
        assert_eq!(machine.fs.nodes(), before, "{value}");
        for (name, set) in machine.starts.borrow().iter().flat_map(|start| &start.env) {
            let is_outside = set.starts_with(['/', '.', '~']) && !set.starts_with(SCRATCH);
            assert!(name == "PATH" || !(is_outside || set.contains("..")), "{name}={set}");
        }
    }
}

#[test]
fn machine_wide_settings_that_could_act_keep_the_harness_from_starting() {
    let path = "/etc/claude-code/managed-settings.d/10-org.json";
    for (text, is_safe) in
        [(r#"{"permissions": {}}"#, true), (r#"{"env": {"A": "b"}}"#, false), ("{\"a\":", false)]
    {
        let machine = FakeMachine::new();
        machine.write(path, text);
        let launch = machine.check(Harness::Claude).remove(0);
        assert_eq!(launch.status, if is_safe { Status::Passed } else { Status::NotRun }, "{text}");
        assert_eq!(machine.starts.borrow().is_empty(), !is_safe, "{text}");
        assert!(is_safe || launch.message.unwrap().contains(path));
    }
}

#[test]
fn broken_settings_fail_the_row_by_file_and_line() {
    let machine = FakeMachine::new();
    machine.write("/home/u/.claude/settings.json", "{\n\"a\": ]");
    let launch = machine.check(Harness::Claude).remove(0);
    assert_eq!(launch.cause, Some(Cause::Setup));
    assert!(launch.message.unwrap().starts_with("/home/u/.claude/settings.json:2: "));
}

#[test]
fn a_harness_that_needs_a_link_and_has_none_does_not_apply() {
    assert!(
        FakeMachine::new()
            .check(Harness::Gemini)
            .iter()
            .all(|outcome| outcome.status == Status::NotApplicable)
    );
}

#[test]
fn the_scratch_folder_is_outside_the_home_and_the_project() {
    let mut machine = FakeMachine::new();
    machine.context.cwd = "/work/repo".into();
    for folder in ["/home/u/tmp", "/work/repo/.git", "/work/repo/tmp", "/fast", "/tmp"] {
        machine.write(&format!("{folder}/file"), "");
    }
    machine.fs.create_link("/alias".as_ref(), "/home/u/tmp".as_ref()).unwrap();
    let parent = |usual: &str| scratch_parent(&machine.fs, &machine.context, usual.as_ref()).unwrap();
    assert_eq!(
        ["/fast", "/home/u/tmp", "/alias", "tmp", "/gone"].map(parent),
        ["/fast", "/tmp", "/tmp", "/tmp", "/tmp"].map(PathBuf::from)
    );
}

#[test]
fn the_recorder_answers_only_model_requests_and_gives_up_on_a_harness_that_loops() {
    let mut script = Script::new("t");
    script.ask(Speaker::Agent, ScriptedCall::new("bash", json!({})));
    let prompt = script.prompt(Speaker::Agent);
    let mut asks_for_the_call = |url, body: Value| {
        script.answer(url, body.to_string().as_bytes()).map(|reply| reply.contains("bash"))
    };
    let request = json!({"messages": [prompt], "tools": ["t"]});

    assert_eq!(asks_for_the_call("/v1/messages/count_tokens", request.clone()), None);
    assert_eq!(asks_for_the_call("/v1/messages", json!({"messages": [prompt], "tools": []})), Some(false));
    assert_eq!(asks_for_the_call("/v1/messages?beta=true", request.clone()), Some(true));
    assert!((0..100).any(|_| asks_for_the_call("/v1/messages", request.clone()) == Some(false)));
    assert_eq!(script.answer("/v1/messages", "[".repeat(100_000).as_bytes()), None);
}
