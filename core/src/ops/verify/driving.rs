//! Driving a harness by its probe.

use std::collections::BTreeMap;

use serde_json::Value;

use super::scratch;
use super::script::{Script, ScriptStep, Speaker};
use crate::Result;
use crate::base::context::Context;
use crate::base::fs::Fs;
use crate::harness::Harness;
use crate::harness::driver::probe::{Connection, Delegation, Probe, ScriptedCall};

impl Probe {
    pub fn of(harness: Harness) -> Result<&'static Self> {
        Ok(harness.driver()?.probe)
    }

    /// Returns the probe for the generation that a version belongs to.
    pub fn for_version(&'static self, version: Option<&str>) -> &'static Self {
        let range = || self.harness.driver().ok()?.releases.range_of(&version?.parse().ok()?);
        range().and_then(|range| range.probe).unwrap_or(self)
    }

    pub fn start_arguments(&self, script: &Script) -> Vec<String> {
        with_prompt(self.start, script)
    }

    pub fn resume_arguments(&self, script: &Script) -> Vec<String> {
        with_prompt(self.resume, script)
    }

    /// Lists the agent, and a subagent where the harness has them.
    pub fn speakers(&self) -> &'static [Speaker] {
        if self.delegation.is_some() { &[Speaker::Agent, Speaker::Subagent] } else { &[Speaker::Agent] }
    }

    pub fn shell_call(&self, command: &str) -> ScriptedCall {
        (self.shell)(command)
    }

    pub fn ask_shell(&self, script: &mut Script, speaker: Speaker, command: &str) -> ScriptStep {
        script.ask(speaker, (self.shell)(command))
    }

    /// Has the agent start a subagent, where the harness has them. Ask the subagent's own calls first.
    pub fn ask_subagent(&self, script: &mut Script) -> Option<ScriptStep> {
        Some(self.delegation?(&script.prompt(Speaker::Subagent)).ask(script, Speaker::Subagent))
    }

    /// Does the same for one of the home's subagents.
    pub fn ask_specialist(&self, script: &mut Script, name: &str, is_linked: bool) -> Option<ScriptStep> {
        Some(
            self.assets.delegation?(name, is_linked, &script.prompt(Speaker::Specialist))
                .ask(script, Speaker::Specialist),
        )
    }

    /// Returns the arguments that start a conversation by one of the home's commands, where the harness can.
    pub fn command_arguments(&self, script: &Script, name: &str, is_linked: bool) -> Vec<String> {
        let Some(command) = self.assets.command else { return self.start_arguments(script) };
        let typed = command(name, is_linked, &script.prompt(Speaker::Agent));
        self.start.iter().map(|&argument| argument.to_owned()).chain(typed).collect()
    }

    /// Makes the call of a tool of one of the home's MCP servers.
    pub fn call_tool(&self, server: &str, tool: &str, input: Value) -> ScriptedCall {
        (self.assets.call_tool)(server, tool, input)
    }

    /// Makes the call that has to come before a skill's files can be read, if there is one.
    pub fn open_skill(&self, name: &str) -> Option<ScriptedCall> {
        self.assets.open_skill.map(|open| open(name))
    }

    /// Points the harness of a scratch home at the recorder, and returns the variables to start it with.
    pub fn connect(&self, fs: &dyn Fs, scratch: &Context, url: &str) -> Result<BTreeMap<String, String>> {
        let Connection { variables, settings } = (self.connection)(url);
        let folder = self.harness.config_dir(scratch)?;
        for (name, values) in settings {
            scratch::add(fs, &folder.join(name), values)?;
        }
        // Any other request meets the recorder as its proxy, and is refused there.
        let proxies = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].map(|name| (name, url));
        let proxies = proxies.into_iter().chain([("NO_PROXY", "127.0.0.1")]);
        let proxies = proxies.flat_map(|(name, value)| {
            [name.to_owned(), name.to_lowercase()].map(|name| (name, value.to_owned()))
        });
        Ok(variables.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(proxies).collect())
    }
}

impl Delegation {
    fn ask(self, script: &mut Script, delegate: Speaker) -> ScriptStep {
        let started = script.ask(Speaker::Agent, self.start);
        for (speaker, call) in [(Speaker::Agent, self.wait), (delegate, self.finish)] {
            if let Some(call) = call {
                script.ask(speaker, call);
            }
        }
        started
    }
}

fn with_prompt(arguments: &[&str], script: &Script) -> Vec<String> {
    arguments.iter().map(|&argument| argument.to_owned()).chain([script.prompt(Speaker::Agent)]).collect()
}
