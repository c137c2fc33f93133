//! How a harness tells a hook of a tool call, and how it wants to be answered.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::calls::HookEvent;
use crate::base::limits;
use crate::base::text::structure;
use crate::harness::Harness;
use crate::{Code, Error, Result};

pub(crate) trait HookProtocol: Sync {
    fn read_call(&self, input: &str) -> Result<HookInput>;

    /// Whether this harness wrote the input, to a hook that was set up for another, whose settings it also reads.
    fn is_caller_in_place_of(&self, _named: Harness, _input: &str) -> bool {
        false
    }

    /// Leaves the call to the harness. A warning that is not empty is for the user.
    fn allow(&self, warning: &str) -> HookOutput;

    /// Stops the call, and gives the model the reason.
    fn deny(&self, reason: &str) -> HookOutput;

    /// Returns what a start hook prints to add `text` to the conversation and show the user `message`.
    fn start_output(&self, event: HookEvent, text: &str, message: &str) -> String;

    /// Returns what the hook after a tool call prints to add `text`. `event` is the harness's name for that hook.
    fn after_tool_output(&self, event: &str, text: &str) -> String;
}

/// A tool call in the harness's own words.
#[derive(Default, Deserialize)]
pub(crate) struct HookInput {
    pub cwd: Option<String>,
    pub tool_name: String,
    #[serde(default)]
    pub tool_input: Value,
    /// Gemini CLI names an MCP tool's server and the tool itself here.
    #[serde(default)]
    pub mcp_context: Value,
    /// Mosaic's own plugins say whether a person is there to be asked.
    #[serde(default)]
    pub can_ask: bool,
}

/// What a harness lets the guard do, besides allowing and denying.
#[derive(Clone, Copy)]
pub(crate) struct GuardVoice {
    /// Whether a question would reach a person, or else stop the call. It must never answer for them, or hang.
    pub asks: fn(&HookInput) -> bool,
    /// Whether the model hears what the guard adds to a call that it allows.
    pub is_heard: bool,
}

impl GuardVoice {
    pub(crate) const NONE: Self = Self { asks: |_| false, is_heard: false };
}

/// What the hook's process prints, and how it ends.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HookOutput {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

impl HookOutput {
    /// Adds a field to what a hook that succeeds tells the harness about a tool call.
    pub(crate) fn with(self, field: &str, value: &str) -> Self {
        let mut output: Value = serde_json::from_str(&self.stdout).unwrap_or_default();
        output["hookSpecificOutput"]["hookEventName"] = "PreToolUse".into();
        output["hookSpecificOutput"][field] = value.into();
        Self { stdout: format!("{output}\n"), ..self }
    }

    pub(crate) fn asking(self, question: &str) -> Self {
        self.with("permissionDecision", "ask").with("permissionDecisionReason", question)
    }
}

/// The call comes as JSON in snake case, and exit status 2 denies it with the reason on standard error. Mosaic's own
/// plugins speak this too.
pub(crate) struct ExitStatusProtocol;

impl HookProtocol for ExitStatusProtocol {
    fn read_call(&self, input: &str) -> Result<HookInput> {
        parse_input(input)
    }

    fn allow(&self, warning: &str) -> HookOutput {
        if warning.is_empty() {
            return HookOutput::default();
        }
        // Harnesses hide a passing hook's standard error, but show this field to the user.
        let stdout = format!("{}\n", json!({ "systemMessage": warning }));
        HookOutput { stdout, stderr: warning.to_owned(), status: 0 }
    }

    fn deny(&self, reason: &str) -> HookOutput {
        HookOutput { stdout: String::new(), stderr: reason.to_owned(), status: 2 }
    }

    fn after_tool_output(&self, event: &str, text: &str) -> String {
        let output = json!({ "hookSpecificOutput": { "additionalContext": text, "hookEventName": event } });
        if text.is_empty() { String::new() } else { format!("{output}\n") }
    }

    fn start_output(&self, event: HookEvent, text: &str, message: &str) -> String {
        let name = if event == HookEvent::Subagent { "SubagentStart" } else { "SessionStart" };
        let mut output = Map::new();
        if !text.is_empty() {
            output.insert(
                "hookSpecificOutput".into(),
                json!({ "additionalContext": text, "hookEventName": name }),
            );
        }
        if !message.is_empty() {
            output.insert("systemMessage".into(), message.into());
        }
        if output.is_empty() { String::new() } else { format!("{}\n", Value::from(output)) }
    }
}

/// Refuses a hook's input that would take too long to read.
pub(crate) fn check_input_size(input: &str) -> Result<()> {
    let refusal = |code, message| Error::new(code, message).hint("do the work in smaller steps");
    if input.len() as u64 > limits::HOOK_INPUT_BYTES {
        let limit = limits::describe(limits::HOOK_INPUT_BYTES);
        return Err(refusal(Code::TooLarge, format!("the hook's input is over the limit of {limit}")));
    }
    structure::check_json(input)
        .map_err(|error| refusal(error.code, format!("the hook's input: {}", error.message)))
}

pub(crate) fn parse_input<T: DeserializeOwned>(input: &str) -> Result<T> {
    serde_json::from_str(input).or_else(|_| serde_json::from_str(&without_lone_surrogates(input))).map_err(
        |cause| {
            Error::new(Code::InvalidJson, format!("the hook's input is not a tool call: {cause}"))
                .hint("send a JSON object with `cwd`, `tool_name` and `tool_input`")
        },
    )
}

/// JavaScript writes half of a surrogate pair where a text was cut inside an emoji. The tool gets U+FFFD in its place.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('\\') {
        mended += &rest[..start];
        rest = &rest[start..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ => (if rest.starts_with(r"\\") { 2 } else { 1 }, false),
        };
        mended += if is_lone { r"\ufffd" } else { &rest[..length] };
        rest = &rest[length..];
    }
    mended + rest
}
