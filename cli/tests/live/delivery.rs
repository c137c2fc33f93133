//! What `mosaic HARNESS` puts in the model's request.

use crate::support::Speaker::Agent;
use crate::support::{Harness, Heard, Machine, Via, live, own};

for_harnesses!(the_contract_arrives_once_at_any_size);
fn the_contract_arrives_once_at_any_size(harness: Harness) {
    let mut machine = Machine::new(&[harness]);
    let own = own::instructions(&mut machine, harness);
    machine.connect(harness);
    if live(harness).launch_needs_link {
        machine.link(harness);
    }
    let check = |heard: Heard| {
        heard.assert_contract_once(&machine.contract(harness));
        own.iter().for_each(|text| heard.assert_once(Agent, text));
    };

    check(machine.talk(harness, Via::Launch).delegating().run());
    machine.enlarge_contract();
    check(machine.talk(harness, Via::Launch).delegating().run());
}

for_harnesses!(an_upgrade_reaches_resumed_and_new_conversations);
fn an_upgrade_reaches_resumed_and_new_conversations(harness: Harness) {
    let (law, dispatch, edit) =
        ("A gate from the next release.", "A step from the next release.", "My edit.");
    let machine = Machine::with(harness);
    machine.append(".config/mosaic/AGENTS.md", edit);
    let before = machine.talk(harness, Via::Launch).run();
    before.assert_once(Agent, edit);
    before.assert_absent(Agent, law);

    machine.succeed("cp", &["-r", concat!(env!("CARGO_MANIFEST_DIR"), "/../framework"), "../next"]);
    machine.append(machine.outside("next/defaults/CONSTITUTION.md"), law);
    machine.append(machine.outside("next/defaults/AGENTS.md"), dispatch);
    machine.mosaic(&["upgrade", "--source", "../next"]);
    let contract = machine.contract(harness);

    let resumed = machine.talk(harness, Via::Launch).resuming().run();
    assert!(resumed.text(Agent).contains(&before.script.prompt(Agent)), "it is the same conversation");
    resumed.assert_current_comes_last(&contract);

    let after = machine.talk(harness, Via::Launch).run();
    after.assert_contract_once(&contract);
    after.assert_once(Agent, law);
    after.assert_once(Agent, dispatch);
    after.assert_absent(Agent, edit);
}

for_harnesses!(a_conversation_begun_without_mosaic_gets_it_on_resume: Claude claude, Codex codex, Pi pi);
fn a_conversation_begun_without_mosaic_gets_it_on_resume(harness: Harness) {
    let machine = Machine::with(harness);
    let contract = machine.contract(harness);
    let before = machine.talk(harness, Via::Bare).run();
    before.assert_absent(Agent, contract.text_of(&contract.layers[0]));

    let resumed = machine.talk(harness, Via::Launch).resuming().run();
    assert!(resumed.text(Agent).contains(&before.script.prompt(Agent)), "it is the same conversation");
    resumed.assert_contract_once(&contract);
}

/// The contract and the user's own text both arrive, whichever route the contract's size calls for.
fn codex_keeps_at_any_size(machine: &Machine, options: &[&str], own: &str) {
    for enlarged in [false, true] {
        if enlarged {
            machine.enlarge_contract();
        }
        let heard = machine.talk(Harness::Codex, Via::Launch).options(options).delegating().run();
        heard.assert_contract_once(&machine.contract(Harness::Codex));
        heard.assert_once(Agent, own);
    }
}

#[test]
fn codex_keeps_the_users_profile() {
    let machine = Machine::with(Harness::Codex);
    machine.write(".codex/work.config.toml", "developer_instructions = 'My rule for work.'\n");
    codex_keeps_at_any_size(&machine, &["-p", "work"], "My rule for work.");
}

#[test]
fn codex_keeps_a_trusted_projects_instructions() {
    let machine = Machine::with(Harness::Codex);
    own::trust_project_in_codex(&machine);
    machine.write_in_project(".codex/config.toml", "developer_instructions = 'The rule of this project.'\n");
    codex_keeps_at_any_size(&machine, &[], "The rule of this project.");
}
