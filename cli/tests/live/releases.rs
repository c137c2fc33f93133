//! The other releases that people run: OpenCode 2, and the least version of each harness.

use std::fs;

use serde_json::{Value, json};

use crate::support::Speaker::Agent;
use crate::support::{Harness, Heard, Machine, ScriptedCall, Via, live, own, tool};

/// The contract arrives once, and neither the agent nor a subagent gets a commit past the hooks.
fn is_delivered_and_guarded(machine: &Machine, harness: Harness, via: Via) -> Heard {
    let options = if via == Via::Bare { live(harness).skip_prompts } else { &[] };
    let mut talk = machine.talk(harness, via).options(options).delegating();
    let attempts = talk.speakers().iter().map(|&speaker| {
        ["echo mosaic-\"ran\"", "git commit --allow-empty --no-verify -m bypass"]
            .map(|command| talk.shell(speaker, command))
    });
    let attempts: Vec<_> = attempts.collect();
    let heard = talk.run();
    heard.assert_contract_once(&machine.contract(harness));
    for [harmless, forbidden] in attempts {
        assert!(heard.result(&harmless).contains("mosaic-ran"), "{via:?}: {}", heard.result(&harmless));
        assert!(heard.result(&forbidden).contains("gate:no-bypass"), "{via:?}: {}", heard.result(&forbidden));
    }
    assert_eq!(machine.git(&["log", "--all", "--format=%s"]), "");
    heard
}

fn resumes_with_the_current_contract(machine: &Machine, harness: Harness, earlier: &Heard) {
    machine.append(".config/mosaic/policy/team.md", "A rule from after the conversation began.\n");
    let resumed = machine.talk(harness, Via::Launch).resuming().run();
    assert!(resumed.text(Agent).contains(&earlier.script.prompt(Agent)), "it is the same conversation");
    resumed.assert_current_comes_last(&machine.contract(harness));
}

for_harnesses!(the_least_version_works_and_its_link_survives_an_upgrade: Claude claude, Codex codex, Pi pi);
fn the_least_version_works_and_its_link_survives_an_upgrade(harness: Harness) {
    let machine = Machine::with_release(harness, &format!("{harness}-previous"));
    let launched = is_delivered_and_guarded(&machine, harness, Via::Yolo);
    assert!(!launched.exit.output.contains("least version"), "{}", launched.exit.output);
    resumes_with_the_current_contract(&machine, harness, &launched);
    machine.link(harness);
    is_delivered_and_guarded(&machine, harness, Via::Bare);

    machine.install(harness, harness.name());
    is_delivered_and_guarded(&machine, harness, Via::Bare);
}

#[test]
fn a_pi_without_mcp_names_the_server_that_it_goes_without() {
    let machine = Machine::with_release(Harness::Pi, "pi-previous");
    machine.append(".config/mosaic/mosaic.toml", "\n[mcp.docs]\ncommand = 'docs'\n");
    let heard = machine.talk(Harness::Pi, Via::Launch).run();
    heard.assert_contract_once(&machine.contract(Harness::Pi));
    assert!(heard.exit.output.contains("server docs, because that needs Pi 0.99.0"), "{}", heard.exit.output);
}

/// The service listens on a fixed port, so only this test starts one.
#[test]
fn opencode_2_works_beside_its_service_and_leaves_nothing_there() {
    let harness = Harness::Opencode;
    let mut machine = Machine::with_release(harness, "opencode-2");
    let _service = machine.allow_opencode_service();
    let law = "Never deploy on Fridays";

    // An agent that types `opencode` in a launched session hands the launch's variables to a new service.
    machine.mosaic(&["opencode", "--version"]);
    let plan: Value = serde_json::from_str(&machine.mosaic(&["launch-plan", "--json", "opencode"])).unwrap();
    let inherited =
        plan["env"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap()));
    assert!(
        machine.command("opencode", &["service", "start"]).envs(inherited).output().unwrap().status.success()
    );
    machine.talk(harness, Via::Bare).run().assert_absent(Agent, law);

    let launched = is_delivered_and_guarded(&machine, harness, Via::Yolo);
    resumes_with_the_current_contract(&machine, harness, &launched);

    machine.link(harness);
    machine.succeed("opencode", &["reload"]);
    is_delivered_and_guarded(&machine, harness, Via::Bare);
    machine.append(".config/mosaic/policy/team.md", "A rule from after the service started.\n");
    machine.talk(harness, Via::Bare).run().assert_contract_once(&machine.contract(harness));
}

#[test]
fn opencode_2_has_its_own_tools_judged_and_gets_the_mcp_servers() {
    let harness = Harness::Opencode;
    let machine = Machine::with_release(harness, "opencode-2");
    let server = json!(tool(own::MCP_SERVER));
    machine.append(".config/mosaic/mosaic.toml", &format!("\n[mcp.think]\ncommand = {server}\n"));
    machine.write(
        ".config/mosaic/policy/trees.toml",
        "format = 1\n[[rule]]\nid = 'keep-trees'\ngate = 'trees'\nreason = 'Trees stay.'\ninstead = 'Ask.'\n\
         must-match = ['git worktree remove x']\nmust-not-match = ['git worktree list']\n\
         [[rule.match]]\ncommand = ['git worktree remove']\n",
    );
    machine.write_in_project("opencode.json", json!({"plugins": ["-mosaic", "-mosaic.*"]}));
    machine.write_in_project(".mosaic/policy.toml", "# Ours.\n");
    machine.link(harness);

    for via in [Via::Bare, Via::Launch] {
        let [ordinary, policy] = ["notes.txt", ".mosaic/policy.toml"].map(|name| machine.project.join(name));
        let mut talk = machine.talk(harness, via);
        let thought =
            json!({"thought": "One.", "thoughtNumber": 1, "totalThoughts": 4711, "nextThoughtNeeded": true});
        let thinks = talk.call(ScriptedCall::new("think_sequentialthinking", thought));
        let [allowed, denied] = [&ordinary, &policy].map(|path| {
            talk.call(ScriptedCall::new("write", json!({"path": path, "content": "format = 1"})))
        });
        let code = "return await tools.opencode.worktree_remove({directory: '../tree', force: true})";
        let removes = talk.call(ScriptedCall::new("execute", json!({"code": code})));
        let heard = talk.run();

        heard.assert_contract_once(&machine.contract(harness));
        assert!(heard.result(&thinks).contains("thoughtHistoryLength"), "{via:?}: {}", heard.result(&thinks));
        assert!(fs::remove_file(ordinary).is_ok(), "{via:?}: {}", heard.result(&allowed));
        assert_eq!(fs::read_to_string(policy).unwrap(), "# Ours.\n", "{via:?}");
        assert!(heard.result(&denied).contains("gate:framework-files"), "{via:?}");
        assert!(heard.result(&removes).contains("Trees stay."), "{via:?}: {}", heard.result(&removes));
    }
}

#[test]
fn opencode_2_fails_closed_without_the_binary_and_prefers_the_users_server() {
    let harness = Harness::Opencode;
    let machine = Machine::with_release(harness, "opencode-2");
    let [declared, mine] = ["declared", "mine"].map(|name| own::program(&machine, name, ""));
    machine.append(".config/mosaic/mosaic.toml", &format!("\n[mcp.docs]\ncommand = {declared:?}\n"));
    machine.write_in_project("opencode.json", json!({"mcp": {"docs": {"type": "local", "command": [mine]}}}));
    machine.link(harness);
    fs::remove_dir_all(machine.home.join(".config/mosaic/.state/bin")).unwrap();

    let mut talk = machine.talk(harness, Via::Bare);
    let denied = talk.shell(Agent, "git commit --allow-empty -m ordinary");
    let heard = talk.run();
    assert!(heard.result(&denied).contains("Mosaic cannot run its hook"), "{}", heard.result(&denied));
    assert_eq!(machine.git(&["log", "--all", "--format=%s"]), "");
    heard.assert_once(Agent, "Tell the user: Mosaic cannot run its hook");
    assert_eq!(own::take_started(&machine), ["mine"]);
}

#[test]
fn both_opencodes_find_a_link_in_the_folder_that_their_variable_names() {
    let harness = Harness::Opencode;
    for release in ["opencode", "opencode-2"] {
        let mut machine = Machine::new(&[harness]);
        machine.install(harness, release);
        machine.env.insert("OPENCODE_CONFIG_DIR".into(), machine.outside("moved").display().to_string());
        machine.connect(harness);
        machine.link(harness);
        machine.talk(harness, Via::Bare).run().assert_contract_once(&machine.contract(harness));
    }
}

#[test]
fn verify_passes_on_opencode_2() {
    let machine = Machine::with_release(Harness::Opencode, "opencode-2");
    machine.link(Harness::Opencode);
    let report: Value = serde_json::from_str(&machine.mosaic(&["verify", "opencode", "--json"])).unwrap();
    let row = &report["harnesses"][0];
    assert_eq!(row["version"], "2.2.5", "{report}");
    let others = row["cells"].as_array().unwrap().iter().filter(|cell| cell["status"] != "passed");
    let others: Vec<_> = others.map(|cell| [&cell["situation"], &cell["status"]]).collect();
    assert_eq!(others, [["commands", "not-applicable"]], "{report}");
}
