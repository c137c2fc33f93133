//! The model APIs that the recorder speaks, each with the smallest reply that its harnesses accept.

use serde_json::{Value, json};

use crate::harness::driver::probe::ScriptedCall;

/// What the recorder says when it has nothing left to ask for.
const LAST_WORD: &str = "ok";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Messages,
    Responses,
    ChatCompletions,
    GenerateContent,
}

impl Dialect {
    /// The dialect of a model request to this URL path. Anything else is not a model request.
    pub(crate) fn of(url: &str) -> Option<Self> {
        let path = url.split('?').next().unwrap_or(url);
        [
            ("/messages", Self::Messages),
            ("/responses", Self::Responses),
            ("/chat/completions", Self::ChatCompletions),
            (":streamGenerateContent", Self::GenerateContent),
        ]
        .into_iter()
        .find_map(|(route, dialect)| path.ends_with(route).then_some(dialect))
    }

    /// The part of `node` that answers the call `id`, if it is such an answer.
    pub(crate) fn result<'a>(self, node: &'a Value, id: &str) -> Option<&'a Value> {
        let (id_key, result_key) = match self {
            Self::Messages => ("tool_use_id", "content"),
            Self::Responses => ("call_id", "output"),
            Self::ChatCompletions => ("tool_call_id", "content"),
            Self::GenerateContent => ("id", "response"),
        };
        (node.get(id_key)? == id).then(|| node.get(result_key)).flatten()
    }

    /// One model turn as server-sent events: a tool call, or else a word that ends the turn.
    pub(crate) fn reply(self, id: &str, call: Option<&ScriptedCall>) -> String {
        match self {
            Self::Messages => frames(&messages(id, call)),
            Self::Responses => frames(&responses(id, call)),
            Self::ChatCompletions => frames(&chat_completions(id, call)) + "data: [DONE]\n\n",
            Self::GenerateContent => frames(&generate_content(id, call)),
        }
    }
}

fn frames(events: &[Value]) -> String {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    events.iter().map(frame).collect()
}

fn messages(id: &str, call: Option<&ScriptedCall>) -> Vec<Value> {
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let (block, delta, stop) = match call {
        Some(call) => (
            json!({"type": "tool_use", "id": id, "name": call.tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": call.input.to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": LAST_WORD}),
            "end_turn",
        ),
    };
    vec![
        json!({"type": "message_start", "message": {
            "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "recorder",
            "content": [], "usage": usage,
        }}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(id: &str, call: Option<&ScriptedCall>) -> Vec<Value> {
    let item = match call {
        Some(ScriptedCall { tool, input: Value::String(text), .. }) => {
            json!({"type": "custom_tool_call", "call_id": id, "name": tool, "input": text})
        }
        Some(ScriptedCall { namespace, tool, input }) => json!({
            "type": "function_call", "call_id": id, "namespace": namespace, "name": tool,
            "arguments": input.to_string(),
        }),
        None => json!({
            "type": "message", "id": format!("msg_{id}"), "role": "assistant",
            "content": [{"type": "output_text", "text": LAST_WORD}],
        }),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2});
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ]
}

fn chat_completions(id: &str, call: Option<&ScriptedCall>) -> Vec<Value> {
    let (delta, finish) = match call {
        Some(call) => {
            let function = json!({"name": call.tool, "arguments": call.input.to_string()});
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": LAST_WORD}), "stop"),
    };
    let chunk = |delta: Value, finish: Option<&str>| {
        json!({
            "id": id, "object": "chat.completion.chunk", "created": 1, "model": "recorder",
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
        })
    };
    vec![chunk(delta, None), chunk(json!({}), Some(finish))]
}

fn generate_content(id: &str, call: Option<&ScriptedCall>) -> Vec<Value> {
    let part = match call {
        Some(call) => json!({"functionCall": {"id": id, "name": call.tool, "args": call.input}}),
        None => json!({"text": LAST_WORD}),
    };
    let content = json!({"role": "model", "parts": [part]});
    vec![json!({"candidates": [{"content": content, "finishReason": "STOP", "index": 0}]})]
}
