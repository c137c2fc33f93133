//! Packs in the real harnesses: they stack in order, their rules stop commands, and a scope keeps work out of other projects.

use serde_json::Value;

use crate::mcp::patience;
use crate::support::{Harness, Machine, Speaker, Via, live, own, tool};

/// The company's, the team's and the user's policy, then their instructions, as the contract orders them.
const STACK: [(&str, &str); 6] = [
    ("packs/company/policy/a.md", "The company signs every commit."),
    ("packs/team/policy/a.md", "The team reviews in pairs."),
    (".config/mosaic/policy/a.md", "I never work on Sundays."),
    ("packs/company/instructions/a.md", "The company likes tabs."),
    ("packs/team/instructions/a.md", "The team likes spaces."),
    (".config/mosaic/instructions/a.md", "I like short lines."),
];
const CLIENT_RULE: &str = "The client forbids new dependencies.";
const CLIENT_TASTE: &str = "The client ends each line with care.";
const CLIENT_SKILL: &str = "client-invoices";

fn rule_against(file: &str) -> String {
    format!(
        "[[rule]]\nid = 'no-{file}'\ngate = 'done'\nreason = 'No.'\ninstead = 'Stop.'\n\
         [[rule.match]]\ncommand = ['git tag']\nargument = ['{file}*']\n"
    )
}

fn with_packs(harness: Harness) -> Machine {
    let machine = Machine::with(harness);
    STACK.iter().for_each(|(path, text)| machine.write(path, text));
    machine.write("packs/company/policy/a.toml", rule_against("company"));
    machine.write("packs/client/policy/a.md", CLIENT_RULE);
    machine.write("packs/client/policy/a.toml", rule_against("client"));
    // This is more than one of Claude Code's hooks can carry.
    machine.write(
        "packs/client/instructions/a.md",
        "A line of the client's style guide.\n".repeat(300) + CLIENT_TASTE,
    );
    let skill = format!("---\nname: {CLIENT_SKILL}\ndescription: Bills.\n---\nBill.\n");
    machine.write(format!("packs/client/skills/{CLIENT_SKILL}/SKILL.md"), skill);
    let server = own::program(&machine, "client-mcp", &format!("exec '{}'", tool(own::MCP_SERVER).display()));
    machine.write("packs/client/pack.toml", format!("[mcp.client]\ncommand = {}\n", Value::from(server)));
    machine.mosaic(&["pack", "add", "~/packs/company"]);
    machine.mosaic(&["pack", "add", "~/packs/client", "--when-remote", "example.com/client/*", "--trust"]);
    machine.mosaic(&["pack", "add", "~/packs/team"]);
    machine.git(&["commit", "--allow-empty", "--message=Start"]);
    machine.link(harness);
    machine
}

/// Whether `status` says that this kind of start gets the scoped pack's skill and its server.
fn status_promises_assets(machine: &Machine, via: Via) -> bool {
    let status = machine.command("mosaic", &["status", "--json"]).output().unwrap().stdout;
    let status: Value = serde_json::from_slice(&status).unwrap();
    let rows = status["assets"].as_array().unwrap().iter().filter(|row| row["pack"] == "client");
    let is_promised = |row: &Value| {
        let fit = &row["fits"][0]["fit"];
        fit["state"] != "unsupported" && !(via == Via::Bare && fit.to_string().contains("bare start"))
    };
    let promises: Vec<_> = rows.map(is_promised).collect();
    assert!(matches!(promises[..], [] | [true, true] | [false, false]), "{status:#}");
    promises.contains(&true)
}

for_harnesses!(packs_stack_stop_commands_and_keep_to_their_scope);
fn packs_stack_stop_commands_and_keep_to_their_scope(harness: Harness) {
    let machine = with_packs(harness);
    let clones = [("git@example.com:client/shop.git", true), ("https://example.com/me/blog", false)];
    for (remote, is_work) in clones {
        machine.git(&["config", "remote.origin.url", remote]);
        for via in [Via::Yolo, Via::Bare] {
            let case = format!("{via:?} in {remote}");
            let options = if via == Via::Bare { live(harness).skip_prompts } else { &[] };
            let mut talk = machine.talk(harness, via).options(options).options(patience(harness));
            if is_work {
                talk = talk.delegating();
            }
            let [company, _] = ["company", "client"]
                .map(|tag| talk.shell(Speaker::Agent, &format!("git tag {tag}-{via:?}")));
            let has_subagent = talk.speakers().len() > 1;
            let heard = talk.run();

            let places = STACK.map(|(_, text)| {
                heard.assert_once(Speaker::Agent, text);
                heard.text(Speaker::Agent).find(text)
            });
            assert!(places.is_sorted(), "{case}: {places:?}");
            for text in [CLIENT_RULE, CLIENT_TASTE] {
                if is_work {
                    heard.assert_once(Speaker::Agent, text)
                } else {
                    heard.assert_absent(Speaker::Agent, text)
                }
            }
            if has_subagent {
                let law = heard.text(Speaker::Subagent);
                assert!(law.contains(STACK[0].1), "{case}");
                assert_eq!(law.contains(CLIENT_RULE), !live(harness).launch_needs_link, "{case}");
            }

            let tags = machine.git(&["tag"]);
            assert!(
                !tags.contains("company") && heard.result(&company).contains("from the pack company"),
                "{case}: {tags}"
            );
            assert_eq!(tags.contains(&format!("client-{via:?}")), !is_work, "{case}");

            let gets_assets = status_promises_assets(&machine, via);
            let has_plugin = matches!(harness, Harness::Opencode | Harness::Pi);
            assert_eq!(
                gets_assets,
                is_work && (has_plugin || (via != Via::Bare && !live(harness).launch_needs_link)),
                "{case}"
            );
            assert_eq!(heard.text(Speaker::Agent).contains(CLIENT_SKILL), gets_assets, "{case}");
            assert_eq!(own::take_started(&machine) == ["client-mcp"], gets_assets, "{case}");
        }
    }
}

#[test]
fn one_service_of_opencode_2_keeps_its_folders_apart() {
    let harness = Harness::Opencode;
    let mut machine = Machine::with_release(harness, "opencode-2");
    let _service = machine.allow_opencode_service();
    machine.write("client/policy/a.md", CLIENT_RULE);
    machine.write(format!("client/skills/{CLIENT_SKILL}/SKILL.md"), "---\ndescription: Bills.\n---\nBill.\n");
    machine.write("work/shop/a.txt", "");
    machine.mosaic(&["pack", "add", "~/client", "--when-dir", "~/work"]);
    machine.link(harness);
    for (folder, is_work) in [(machine.home.join("work/shop"), true), (machine.project.clone(), false)] {
        machine.env.insert("PWD".to_owned(), folder.display().to_string());
        machine.project = folder;
        let heard = machine.talk(harness, Via::Bare).run();
        let has = |text| heard.text(Speaker::Agent).contains(text);
        assert_eq!([has(CLIENT_RULE), has(CLIENT_SKILL)], [is_work; 2]);
    }
}
