//! JSON with comments and trailing commas, and Mosaic's handlers in a hooks file.
//!
//! A hooks file is `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`; the middle objects are groups.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value, json};

use crate::base::text::structure;
use crate::harness::edit::MARK;
use crate::{Code, Error, Result};

pub(super) fn invalid(path: &Path, message: impl Into<String>) -> Error {
    Error::new(Code::InvalidJson, message).at(path).hint("correct the JSON there")
}

/// Parses the file for editing, keeping its comments and layout.
pub(crate) fn tree(text: &str, path: &Path) -> Result<CstRootNode> {
    structure::check_json(text).map_err(|error| error.at(path))?;
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        ..Default::default()
    };
    CstRootNode::parse(text, &options).map_err(|cause| {
        invalid(path, format!("this is not valid JSON: {}", cause.kind()))
            .line(cause.line_display().min(text.lines().count()) as u32)
    })
}

/// Parses a text as a value. A blank text gives null.
pub(crate) fn parse(text: &str, path: &Path) -> Result<Value> {
    structure::check_json(text).map_err(|error| error.at(path))?;
    // Most files are plain JSON, which a launch reads much faster without a syntax tree.
    serde_json::from_str(text).or_else(|_| Ok(tree(text, path)?.to_serde_value().unwrap_or_default()))
}

/// Parses a text as an object. A blank text gives an empty one.
pub(crate) fn parse_object(text: &str, path: &Path) -> Result<Map<String, Value>> {
    match parse(text, path)? {
        Value::Object(object) => Ok(object),
        Value::Null => Ok(Map::new()),
        _ => Err(invalid(path, "this is not a JSON object")),
    }
}

/// The event, the group's index and the handler's index of each of Mosaic's handlers.
pub(crate) fn marked_handlers(file: &Value) -> Vec<(String, usize, usize)> {
    fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
        list.as_array().into_iter().flatten().enumerate()
    }
    let mut marked = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        for (group, handlers) in items(groups) {
            let found = items(&handlers["hooks"]).filter(|(_, handler)| is_marked(handler));
            marked.extend(found.map(|(handler, _)| (event.clone(), group, handler)));
        }
    }
    marked
}

pub(crate) fn is_marked(handler: &Value) -> bool {
    handler["command"].as_str().is_some_and(|line| line.contains(MARK))
}

/// Lists the groups that hold a handler of Mosaic's.
pub(crate) fn marked_groups(file: &Value) -> impl Iterator<Item = &Value> {
    marked_handlers(file).into_iter().map(|(event, group, _)| &file["hooks"][event][group])
}

/// Whether a group of one handler has gained a matcher, which keeps calls from that handler and voids its trust.
pub(crate) fn is_narrowed(group: &Value) -> bool {
    group["hooks"][1].is_null() && !group["matcher"].is_null()
}

/// Makes these Mosaic's only handlers. One that is there keeps its position, and a new one goes last.
pub(crate) fn set_handlers(text: &str, wanted: &[(&str, Value)], path: &Path) -> Result<String> {
    let file = Value::from(parse_object(text, path)?);
    let marked = marked_handlers(&file);
    let in_place = |(event, handler): &(&str, Value)| {
        marked
            .iter()
            .any(|(at, group, index)| at == event && file["hooks"][at][group]["hooks"][index] == *handler)
    };
    if marked.len() == wanted.len() && wanted.iter().all(in_place) && !marked_groups(&file).any(is_narrowed) {
        return Ok(text.to_owned());
    }

    let root = tree(text, path)?;
    let misshapen = || invalid(path, "`hooks` must be an object that holds a list for each event");
    let top = root.object_value_or_create().ok_or_else(misshapen)?;
    let events = top.object_value_or_create("hooks").ok_or_else(misshapen)?;
    // The loop runs backwards, so that a removal does not shift the positions that are still to come.
    for (position, (event, group, index)) in marked.iter().enumerate().rev() {
        let is_first = !marked[..position].iter().any(|(earlier, ..)| earlier == event);
        let replacement =
            wanted.iter().find(|(name, _)| name == event && is_first).map(|(_, handler)| handler);
        replace_handler(&events, event, *group, *index, replacement).ok_or_else(misshapen)?;
    }
    for (event, handler) in wanted.iter().filter(|(event, _)| !marked.iter().any(|(at, ..)| at == event)) {
        events
            .array_value_or_create(event)
            .ok_or_else(misshapen)?
            .append(input(&json!({ "hooks": [handler] })));
    }
    if let Some(hooks) = top.get("hooks").filter(|_| events.properties().is_empty()) {
        hooks.remove();
    }
    Ok(format!("{}\n", root.to_string().trim_end_matches('\n')))
}

/// Replaces a handler. Without a replacement it removes it, and any group or event that this leaves empty.
fn replace_handler(
    events: &CstObject,
    event: &str,
    group: usize,
    index: usize,
    with: Option<&Value>,
) -> Option<()> {
    let item = |list: &CstArray, index: usize| list.elements().get(index)?.as_object();
    let groups = events.array_value(event)?;
    let group = item(&groups, group)?;
    let handlers = group.array_value("hooks")?;
    let handler = item(&handlers, index)?;
    match with {
        // `replace_with` would indent it wrongly.
        Some(replacement) => {
            handlers.insert(index, input(replacement));
            handler.remove();
            if let Some(matcher) = group.get("matcher").filter(|_| handlers.elements().len() == 1) {
                matcher.remove();
            }
        }
        None if handlers.elements().len() > 1 => handler.remove(),
        None if groups.elements().len() > 1 => group.remove(),
        None => events.get(event)?.remove(),
    }
    Some(())
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}
