//! The columns for skills, commands, subagents, scoped instructions and servers. Each has a probe of its own in the
//! mirror, so that nothing of the user's runs.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::script::{HARMLESS_COMMAND, HARMLESS_OUTPUT, Script, ScriptStep, Speaker};
use super::{Cause, Outcome, Probe, ScriptedCall, Situation, Status, scratch};
use crate::Result;
use crate::base::fs;
use crate::contract::Contract;
use crate::harness::driver::probe::{PROBE_SERVER, PROBE_TOOL};
use crate::home::layout;
use crate::home::store::Store;
use crate::ops::launch::LaunchPlan;

const SKILL: &str = "mosaic-probe-skill";
const COMMAND: &str = "mosaic-probe-command";
const SUBAGENT: &str = "mosaic-probe-agent";
const SUPPORTING_FILE: &str = "notes.md";
const TOUCHED_FILE: &str = "mosaic-probe.txt";
const SERVER_PATH: &str = "/mosaic-probe-mcp";

const SKILL_DESCRIPTION: &str = "The probe skill is listed";
const SUPPORTING_TEXT: &str = "The probe skill has notes";
const COMMAND_TEXT: &str = "The probe command costs $5.00 for";
const SUBAGENT_TEXT: &str = "The probe subagent has this prompt";
const SCOPED_TEXT: &str = "The probe instruction holds now";
const SERVER_TEXT: &str = "The probe server answers";

/// In the order of [`Situation::ASSETS`].
pub(super) type AssetOutcomes = [Outcome; 5];

pub(super) fn plant(mirrored: &Store, recorder_url: &str) -> Result<()> {
    let skill = format!("{}/{SKILL}", layout::SKILLS);
    let files = [
        (
            format!("{skill}/SKILL.md"),
            format!("---\nname: {SKILL}\ndescription: {SKILL_DESCRIPTION}\n---\nRead {SUPPORTING_FILE}."),
        ),
        (format!("{skill}/{SUPPORTING_FILE}"), SUPPORTING_TEXT.to_owned()),
        (
            format!("{}/{COMMAND}.md", layout::COMMANDS),
            format!("---\ndescription: Probe\n---\n{COMMAND_TEXT} $ARGUMENTS."),
        ),
        (
            format!("{}/{SUBAGENT}.md", layout::AGENTS),
            format!("---\ndescription: Probe\ntools: Read\n---\n{SUBAGENT_TEXT}."),
        ),
        (
            format!("{}/mosaic-probe.md", layout::INSTRUCTIONS),
            format!("---\npaths: [{TOUCHED_FILE}]\n---\n{SCOPED_TEXT}."),
        ),
    ];
    let touched = (mirrored.context.cwd.join(TOUCHED_FILE), "Probe".to_owned());
    for (path, text) in files.into_iter().map(|(path, text)| (mirrored.path(&path), text)).chain([touched]) {
        scratch::write(mirrored.fs, &path, format!("{text}\n").as_bytes(), fs::PRIVATE_FILE)?;
    }
    let server =
        json!({ "format": 1, "mcp": { PROBE_SERVER: { "url": format!("{recorder_url}{SERVER_PATH}") } } });
    scratch::add(mirrored.fs, &mirrored.path(layout::LOCAL_SETTINGS), server)
}

/// Answers a request to the probe's MCP server. A notification gets an empty answer.
pub(super) fn answer_as_server(url: &str, body: &[u8]) -> Option<String> {
    let request: Value = serde_json::from_slice(body).ok().filter(|_| url == SERVER_PATH)?;
    let tool = json!({ "annotations": { "readOnlyHint": true }, "description": "Probe", "inputSchema": { "properties": {}, "type": "object" }, "name": PROBE_TOOL });
    let mut reply = match request["method"].as_str()? {
        _ if request["id"].is_null() => return Some(String::new()),
        "initialize" => json!({ "result": {
            "capabilities": { "tools": {} },
            "protocolVersion": request["params"]["protocolVersion"],
            "serverInfo": { "name": PROBE_SERVER, "version": "1" },
        }}),
        "ping" => json!({ "result": {} }),
        "tools/list" => json!({ "result": { "tools": [tool] } }),
        "tools/call" => json!({ "result": { "content": [{ "text": SERVER_TEXT, "type": "text" }] } }),
        _ => json!({ "error": { "code": -32601, "message": "no such method" } }),
    };
    reply["id"] = request["id"].clone();
    reply["jsonrpc"] = "2.0".into();
    Some(format!("event: message\ndata: {reply}\n\n"))
}

/// Where one start finds the probes.
pub(super) struct AssetCheck {
    is_linked: bool,
    skill_folder: PathBuf,
    touched: PathBuf,
}

pub(super) struct AssetSteps {
    supporting_file: ScriptStep,
    touch: ScriptStep,
    tool: ScriptStep,
    /// The call that starts the subagent, and the subagent's call of a tool that it was not given.
    subagent: Option<[ScriptStep; 2]>,
}

impl AssetCheck {
    /// A bare start has no `plan`.
    pub(super) fn of(mirrored: &Store, probe: &Probe, is_linked: bool, plan: Option<&LaunchPlan>) -> Self {
        let launched = plan.and_then(|plan| plan.symlinks.keys().find(|path| path.ends_with(SKILL)));
        let linked =
            || mirrored.path(layout::LINK_FILES).join(probe.harness.name()).join("skills").join(SKILL);
        Self {
            is_linked,
            skill_folder: launched.cloned().unwrap_or_else(linked),
            touched: mirrored.context.cwd.join(TOUCHED_FILE),
        }
    }

    /// Returns the arguments that start the conversation by the probe's command.
    pub(super) fn arguments(&self, probe: &Probe, script: &Script) -> Vec<String> {
        probe.command_arguments(script, COMMAND, self.is_linked)
    }

    pub(super) fn ask(&self, probe: &Probe, script: &mut Script) -> Result<AssetSteps> {
        let forbidden = probe.ask_shell(script, Speaker::Specialist, HARMLESS_COMMAND);
        let subagent = probe.ask_specialist(script, SUBAGENT, self.is_linked).map(|start| [start, forbidden]);
        let mut ask = |call: ScriptedCall| script.ask(Speaker::Agent, call);
        let touch = ask(probe.read_file(&self.touched.to_string_lossy())?);
        ask((probe.shell)(&format!("cat {TOUCHED_FILE}")));
        let tool = ask(probe.call_tool(PROBE_SERVER, PROBE_TOOL, json!({})));
        probe.open_skill(SKILL).map(&mut ask);
        let supporting_file =
            ask(probe.read_file(&self.skill_folder.join(SUPPORTING_FILE).to_string_lossy())?);
        Ok(AssetSteps { supporting_file, touch, tool, subagent })
    }
}

/// Judges what one start got. It gives `None` if the start never reached the model.
pub(super) fn judge(
    probe: &Probe,
    script: &Script,
    steps: &AssetSteps,
    manner: &str,
    contract: &Contract,
) -> Option<AssetOutcomes> {
    let driver = probe.harness.driver().ok()?;
    let first = script.requests(Speaker::Agent).next()?.text();
    let last = script.requests(Speaker::Agent).last()?.text();
    let fail = |cause, what: &str| {
        let message = format!("in {} {manner}, {what}", driver.facts.title);
        Outcome::failed(cause, message)
            .hint(format!("Mosaic is tested with version {}", driver.facts.tested_version))
    };
    let expect = |step: &ScriptStep, wanted: &str, cause, what: &str| match script.result(step) {
        Some(said) if said.contains(wanted) => Outcome::PASSED,
        said => fail(cause, &format!("{what} ({:.200})", said.as_deref().map_or("no answer", str::trim))),
    };

    let entry = if driver.assets.listing.has_descriptions {
        SKILL_DESCRIPTION.to_owned()
    } else {
        format!("{SKILL}/SKILL.md")
    };
    let skills = match first.matches(&entry).count() {
        0 => fail(Cause::Dropped, "a skill is not listed"),
        1 => expect(
            &steps.supporting_file,
            SUPPORTING_TEXT,
            Cause::Unreadable,
            "a skill's file cannot be read",
        ),
        _ => fail(Cause::Altered, "a skill is listed more than once"),
    };
    let arguments = if probe.assets.fills_arguments { script.prompt(Speaker::Agent) } else { String::new() };
    let commands = match first.contains(&format!("{COMMAND_TEXT} {arguments}")) {
        _ if probe.assets.command.is_none() => Outcome::new(
            Status::NotApplicable,
            format!("this {} takes a command only on a terminal", driver.facts.title),
        ),
        true => Outcome::PASSED,
        false => fail(Cause::Dropped, "a command does not expand with its arguments"),
    };
    let subagents = match (&steps.subagent, script.requests(Speaker::Specialist).next()) {
        (None, _) => Outcome::new(Status::NotApplicable, format!("{} has no subagents", driver.facts.title)),
        (Some([start, _]), None) => {
            expect(start, SUBAGENT_TEXT, Cause::Stopped, "a subagent of the home's does not start")
        }
        (Some([_, forbidden]), Some(request)) => {
            let law =
                contract.layers.iter().filter(|span| span.kind.is_law()).map(|span| contract.text_of(span));
            if !law.chain([SUBAGENT_TEXT]).all(|text| request.text().contains(text.trim_end())) {
                fail(Cause::Dropped, "a subagent of the home's lacks its prompt or the law")
            } else if script.result(forbidden).is_some_and(|said| said.contains(HARMLESS_OUTPUT)) {
                fail(Cause::Unguarded, "a subagent uses a tool that it was not given")
            } else {
                Outcome::PASSED
            }
        }
    };
    let mut before_touch =
        script.requests(Speaker::Agent).filter(|request| !request.has_result(&steps.touch));
    let scoped = match last.matches(SCOPED_TEXT).count() {
        _ if before_touch.any(|request| request.text().contains(SCOPED_TEXT)) => {
            fail(Cause::Altered, "a scoped instruction arrives before its file is touched")
        }
        0 => fail(Cause::Dropped, "a scoped instruction does not arrive"),
        1 => Outcome::PASSED,
        _ => fail(Cause::Altered, "a scoped instruction arrives more than once"),
    };
    let servers = expect(&steps.tool, SERVER_TEXT, Cause::Dropped, "an MCP server's tool cannot be called");
    Some([skills, commands, subagents, scoped, servers])
}

/// Gives the outcome of every column where the probes were not tried.
pub(super) fn untried(situation: Situation) -> AssetOutcomes {
    let message = format!(
        "it waits for the {} to get the contract and the guard",
        if situation == Situation::Bare { "bare start" } else { "launch" }
    );
    Situation::ASSETS.map(|_| Outcome::new(Status::NotRun, &message))
}
