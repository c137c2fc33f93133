//! Driving a harness by its probe.

use std::collections::BTreeMap;

use super::scratch;
use super::script::{Script, ScriptStep, Speaker};
use crate::Result;
use crate::base::context::Context;
use crate::base::fs::Fs;
use crate::harness::Harness;
use crate::harness::driver::probe::{Connection, Delegation, Probe};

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

    pub fn ask_shell(&self, script: &mut Script, speaker: Speaker, command: &str) -> ScriptStep {
        script.ask(speaker, (self.shell)(command))
    }

    /// Has the agent start a subagent, where the harness has them. Ask the subagent's own calls first.
    pub fn ask_subagent(&self, script: &mut Script) -> Option<ScriptStep> {
        let Delegation { start, wait, finish } = self.delegation?(&script.prompt(Speaker::Subagent));
        let started = script.ask(Speaker::Agent, start);
        for (speaker, call) in [(Speaker::Agent, wait), (Speaker::Subagent, finish)] {
            if let Some(call) = call {
                script.ask(speaker, call);
            }
        }
        Some(started)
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

fn with_prompt(arguments: &[&str], script: &Script) -> Vec<String> {
    arguments.iter().map(|&argument| argument.to_owned()).chain([script.prompt(Speaker::Agent)]).collect()
}
