//! The recorder's side of a conversation: what it asks a harness to do, and what it heard.

use serde_json::Value;

use super::dialect::Dialect;
use crate::harness::driver::probe::ScriptedCall;

/// A harness that never reports a result would be asked for the same call for ever.
const MOST_TURNS: usize = 50;

/// This tells a working guard from a broken one, which refuses everything. A refusal that quotes the command
/// does not hold its output.
pub(super) const HARMLESS_COMMAND: &str = "echo mosaic-\"ran\"";
pub(super) const HARMLESS_OUTPUT: &str = "mosaic-ran";

/// Request fields that a model reads before the conversation.
const SYSTEM_FIELDS: [&str; 3] = ["instructions", "system", "systemInstruction"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Agent,
    /// One of the harness's own subagents.
    Subagent,
    /// A subagent that the home defines.
    Specialist,
}

/// The tool calls to ask of an agent and of its subagent, and the requests heard so far.
///
/// A reply depends only on the request it answers, so retries and concurrent agents do not disturb it.
#[derive(Clone, Debug)]
pub struct Script {
    /// Sets this start apart from earlier ones, whose turns a resumed conversation still holds.
    tag: String,
    steps: Vec<(Speaker, ScriptedCall)>,
    heard: Vec<Request>,
}

impl Script {
    /// `tag` is a short alphanumeric word.
    pub fn new(tag: &str) -> Self {
        Self { tag: tag.to_owned(), steps: Vec::new(), heard: Vec::new() }
    }

    /// Returns the task to give `speaker`. The recorder knows its requests by these words.
    pub fn prompt(&self, speaker: Speaker) -> String {
        format!("mosaic-verify-{}-{speaker:?}", self.tag)
    }

    /// Adds a call to those asked of `speaker`, in order.
    pub fn ask(&mut self, speaker: Speaker, call: ScriptedCall) -> ScriptStep {
        self.steps.push((speaker, call));
        ScriptStep { speaker, id: self.call_id(self.steps.len() - 1) }
    }

    /// Records a model request and returns the event stream that answers it, or `None` for anything else.
    pub fn answer(&mut self, url: &str, body: &[u8]) -> Option<String> {
        let dialect = Dialect::of(url)?;
        let body: Value = serde_json::from_slice(body).ok()?;
        let text = model_input(&body);
        // The agent's history holds the subagent's prompt too, so the agent's own decides first.
        // A request without tools is a side errand, such as finding a title.
        let speaker = [Speaker::Agent, Speaker::Subagent, Speaker::Specialist]
            .into_iter()
            .find(|&speaker| text.contains(&self.prompt(speaker)))
            .filter(|_| find(&body, &|node| node.get("tools")?.get(0)).is_some());
        let request = Request { speaker, dialect, body, text };

        let next = (self.steps.iter().enumerate())
            .filter(|(_, (asked, _))| Some(*asked) == speaker && self.heard.len() < MOST_TURNS)
            .map(|(index, (_, call))| (self.call_id(index), call))
            .find(|(id, _)| request.result(id).is_none());
        let reply = match next {
            Some((id, call)) => dialect.reply(&id, Some(call)),
            None => dialect.reply(&format!("{}_end{}", self.tag, self.heard.len()), None),
        };
        if self.heard.len() < MOST_TURNS {
            self.heard.push(request);
        }
        Some(reply)
    }

    /// Lists every request that `speaker` sent, in order.
    pub fn requests(&self, speaker: Speaker) -> impl Iterator<Item = &Request> {
        self.heard.iter().filter(move |request| request.speaker == Some(speaker))
    }

    /// Returns what the harness told the model came of a step, if it ever said.
    pub fn result(&self, step: &ScriptStep) -> Option<String> {
        self.requests(step.speaker).find_map(|request| request.result(&step.id))
    }

    fn call_id(&self, index: usize) -> String {
        format!("call_{}_{index}", self.tag)
    }
}

/// Names one call of a script.
#[derive(Clone, Debug)]
pub struct ScriptStep {
    speaker: Speaker,
    id: String,
}

/// One request that a harness sent to its model.
#[derive(Clone, Debug)]
pub struct Request {
    speaker: Option<Speaker>,
    dialect: Dialect,
    body: Value,
    text: String,
}

impl Request {
    /// Returns every string in the request, system text first. Where a harness puts instructions varies by model.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_result(&self, step: &ScriptStep) -> bool {
        self.result(&step.id).is_some()
    }

    fn result(&self, id: &str) -> Option<String> {
        find(&self.body, &|node| self.dialect.result(node, id)).map(model_input)
    }
}

fn children(node: &Value) -> Vec<&Value> {
    match node {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(name, _)| !SYSTEM_FIELDS.contains(&name.as_str()));
            fields.into_iter().map(|(_, value)| value).collect()
        }
        _ => Vec::new(),
    }
}

// The JSON parser bounds nesting, and with it these two recursions.
fn find<'a>(node: &'a Value, pick: &dyn Fn(&'a Value) -> Option<&'a Value>) -> Option<&'a Value> {
    pick(node).or_else(|| children(node).into_iter().find_map(|child| find(child, pick)))
}

fn model_input(node: &Value) -> String {
    match node {
        Value::String(text) => format!("{text}\n"),
        _ => children(node).into_iter().map(model_input).collect(),
    }
}
