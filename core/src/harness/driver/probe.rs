//! How `verify` drives a harness without a terminal or a provider.

use serde_json::Value;

use super::switches::SettingKey;
use crate::harness::Harness;

/// The only key that a harness is given.
pub(crate) const FAKE_KEY: &str = "mosaic-verify-fake-key";

/// The MCP server that the recorder plays, and its one tool.
pub(crate) const PROBE_SERVER: &str = "probe";
pub(crate) const PROBE_TOOL: &str = "answer";

pub struct Probe {
    pub(crate) harness: Harness,
    /// The arguments, before the prompt, that run one new conversation to its end.
    pub(crate) start: &'static [&'static str],
    /// The arguments that do the same for the latest conversation.
    pub(crate) resume: &'static [&'static str],
    pub(crate) shell: fn(command: &str) -> ScriptedCall,
    /// A harness without subagents has no delegation.
    pub(crate) delegation: Option<fn(prompt: &str) -> Delegation>,
    pub(crate) assets: AssetProbe,
    pub(crate) connection: fn(url: &str) -> Connection,
    pub(crate) mirrored: Mirrored,
    /// Files and folders of settings that apply whatever the home is, so that no mirror can leave them out.
    pub(crate) machine_settings: &'static [&'static str],
    /// The keys there that are known to start no program and name no provider.
    pub(crate) inert_keys: &'static [&'static str],
}

/// How a person or a model calls on what the home delivers. Some names depend on whether the harness `is_linked`.
#[derive(Clone, Copy)]
pub(crate) struct AssetProbe {
    /// Makes the arguments, after `start`, that type a command with the prompt for its arguments. Some harnesses take
    /// a command only on a terminal.
    pub command: Option<TypeCommand>,
    /// Whether the arguments go into the command's text. Otherwise they stay in the user's message.
    pub fills_arguments: bool,
    /// Makes the call that has to come before a skill's files can be read, if there is one.
    pub open_skill: Option<fn(name: &str) -> ScriptedCall>,
    pub delegation: Option<fn(name: &str, is_linked: bool, prompt: &str) -> Delegation>,
    pub call_tool: fn(server: &str, tool: &str, input: Value) -> ScriptedCall,
}

type TypeCommand = fn(name: &str, is_linked: bool, prompt: &str) -> Vec<String>;

/// Types `/name prompt`.
pub(crate) fn slash_command(name: &str, _is_linked: bool, prompt: &str) -> Vec<String> {
    vec![format!("/{name} {prompt}")]
}

/// What the scratch home takes over from the real one, besides everything in the harness's table of switches.
pub(crate) struct Mirrored {
    pub folder_variable: FolderVariable,
    /// The harness gets these at every start, before the probe's own arguments.
    pub arguments: &'static [&'static str],
    /// The instruction files in the config folder.
    pub instructions: &'static [&'static str],
    /// The instruction files elsewhere in the user's home folder.
    pub instructions_in_home: &'static [&'static str],
    /// Settings that hide nothing, but that a launch has to work around.
    pub settings: &'static [SettingKey],
}

pub(crate) enum FolderVariable {
    /// The variable names the config folder, and is set whether or not the user sets it.
    Always(&'static str),
    /// The variable names some folder of the harness's, and is carried over if the user sets it.
    IfSet(&'static str),
}

pub(crate) struct Delegation {
    pub start: ScriptedCall,
    /// The agent's call that waits for the subagent, where `start` does not.
    pub wait: Option<ScriptedCall>,
    /// The call with which the subagent has to end.
    pub finish: Option<ScriptedCall>,
}

/// What makes the recorder a harness's only provider, lets its shell run unasked, and quiets the rest.
pub(crate) struct Connection {
    pub variables: Vec<(&'static str, String)>,
    /// The values to merge into each file of the config folder.
    pub settings: Vec<(&'static str, Value)>,
}

/// A harness that parses shell commands with WebAssembly spends seconds optimising that parser, and does not
/// end until it is done. With this variable, Node.js keeps the code that it first compiled.
pub(crate) fn unoptimised_wasm() -> (&'static str, String) {
    let script = "(await%20import('node:v8')).setFlagsFromString('--liftoff-only')";
    ("NODE_OPTIONS", format!("--import=data:text/javascript,{script}"))
}

pub(crate) fn switched_on(names: &[&'static str]) -> Vec<(&'static str, String)> {
    names.iter().map(|name| (*name, "1".to_owned())).collect()
}

/// A tool that the recorder asks a harness to run.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptedCall {
    /// Only the Responses API groups its tools.
    pub namespace: Option<String>,
    pub tool: String,
    /// An object of arguments, or a string for a tool that takes free text.
    pub input: Value,
}

impl ScriptedCall {
    pub fn new(tool: &str, input: Value) -> Self {
        Self { namespace: None, tool: tool.to_owned(), input }
    }

    pub fn within(self, namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..self }
    }
}
