//! How to drive each harness without a terminal or a provider.

mod claude;
mod codex;
mod gemini;
mod opencode;
mod pi;

use std::collections::BTreeMap;

use serde_json::Value;

use super::dialect::ScriptedCall;
use super::mirror::Mirror;
use super::scratch;
use super::script::{Script, ScriptStep, Speaker};
use crate::base::context::Context;
use crate::base::fs::Fs;
use crate::harness::Harness;
use crate::{Code, Error, Result};

/// The only key that a harness is given.
const FAKE_KEY: &str = "mosaic-verify-fake-key";

pub struct Probe {
    pub(super) harness: Harness,
    /// The arguments, before the prompt, that run one new conversation to its end.
    start: &'static [&'static str],
    /// Likewise for the latest conversation.
    resume: &'static [&'static str],
    shell: fn(command: &str) -> ScriptedCall,
    /// `None` for a harness without subagents.
    delegation: Option<fn(prompt: &str) -> Delegation>,
    connection: fn(url: &str) -> Connection,
    /// Carries over the user's instruction files and whatever can hide the contract or the guard.
    pub(super) reflect: fn(&mut Mirror) -> Result<()>,
    /// Files and folders of settings that apply whatever the home is, so that no mirror can leave them out.
    pub(super) machine_settings: &'static [&'static str],
    /// The keys there that are known to start no program and name no provider.
    pub(super) inert_keys: &'static [&'static str],
}

struct Delegation {
    start: ScriptedCall,
    /// The agent's call that waits for the subagent, where `start` does not.
    wait: Option<ScriptedCall>,
    /// The call with which the subagent has to end.
    finish: Option<ScriptedCall>,
}

/// What makes the recorder a harness's only provider, lets its shell run unasked, and quiets the rest.
struct Connection {
    variables: Vec<(&'static str, String)>,
    /// By name in the harness's configuration folder.
    settings: Vec<(&'static str, Value)>,
}

fn switched_on(names: &[&'static str]) -> Vec<(&'static str, String)> {
    names.iter().map(|name| (*name, "1".to_owned())).collect()
}

impl Probe {
    pub fn of(harness: Harness) -> Result<&'static Self> {
        match harness {
            Harness::Claude => Ok(&claude::PROBE),
            Harness::Codex => Ok(&codex::PROBE),
            Harness::Opencode => Ok(&opencode::PROBE),
            Harness::Pi => Ok(&pi::PROBE),
            Harness::Gemini => Ok(&gemini::PROBE),
            Harness::Generic => Err(Error::new(Code::UnknownHarness, "`generic` is no program to start")
                .hint("name a harness that Mosaic launches, or none for all of them")),
        }
    }

    pub fn start_arguments(&self, script: &Script) -> Vec<String> {
        with_prompt(self.start, script)
    }

    pub fn resume_arguments(&self, script: &Script) -> Vec<String> {
        with_prompt(self.resume, script)
    }

    /// The agent, and a subagent where the harness has them.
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
