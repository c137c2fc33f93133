//! Mosaic's members in the user's JSON settings. Each is known by its name, which a harness keeps when it rewrites the file.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json;
use crate::Result;
use crate::home::layout::STATE;

/// A member of an object that stands at the top of the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct JsonMember {
    object: String,
    name: String,
    value: Value,
}

impl JsonMember {
    pub(crate) fn new(object: &str, name: &str, value: Value) -> Self {
        Self { object: object.to_owned(), name: name.to_owned(), value }
    }

    pub(crate) fn found_in<'a>(&self, file: &'a Value) -> Option<&'a Value> {
        file[&self.object].get(&self.name)
    }

    pub(crate) fn is_edited_in(&self, file: &Value) -> bool {
        self.found_in(file).is_some_and(|found| !is_same_in_any_home(found, &self.value))
    }
}

/// What another home wrote, or this one at another place, differs only in the way to the home's state.
fn is_same_in_any_home(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len()
                && one
                    .iter()
                    .all(|(key, value)| other.get(key).is_some_and(|twin| is_same_in_any_home(value, twin)))
        }
        (Value::String(one), Value::String(other)) => {
            one.rsplit(&format!("/{STATE}/")).next() == other.rsplit(&format!("/{STATE}/")).next()
        }
        _ => one == other,
    }
}

/// Puts the `wanted` members in, and takes out the other `earlier` ones, with any object that this leaves empty.
pub(crate) fn set(text: &str, wanted: &[JsonMember], earlier: &[JsonMember], path: &Path) -> Result<String> {
    let file = Value::from(json::parse_object(text, path)?);
    let is_wanted =
        |old: &JsonMember| wanted.iter().any(|new| (&new.object, &new.name) == (&old.object, &old.name));
    let removed: Vec<_> =
        earlier.iter().filter(|old| !is_wanted(old) && old.found_in(&file).is_some()).collect();
    let changed: Vec<_> = wanted.iter().filter(|new| new.found_in(&file) != Some(&new.value)).collect();
    if removed.is_empty() && changed.is_empty() {
        return Ok(text.to_owned());
    }

    let root = json::tree(text, path)?;
    let top = root.object_value_or_set();
    let object_of = |member: &JsonMember| {
        let object = top.object_value_or_create(&member.object);
        object.ok_or_else(|| json::invalid(path, format!("`{}` must be an object", member.object)))
    };
    for member in changed {
        let object = object_of(member)?;
        match object.get(&member.name) {
            Some(property) => property.set_value(json::input(&member.value)),
            None => drop(object.append(&member.name, json::input(&member.value))),
        }
    }
    for member in removed {
        let object = object_of(member)?;
        let is_alone = object.properties().len() == 1;
        if let Some(property) = if is_alone { top.get(&member.object) } else { object.get(&member.name) } {
            property.remove();
        }
    }
    Ok(format!("{}\n", root.to_string().trim_end_matches('\n')))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::JsonMember;

    #[test]
    fn only_the_place_of_the_home_may_differ_in_an_unedited_member() {
        let member = JsonMember::new("plugins", "mosaic", json!({ "path": "~/mosaic/.state/link/servers" }));
        let is_edited = |value| member.is_edited_in(&json!({ "plugins": { "mosaic": value } }));
        assert!(!is_edited(json!({ "path": "/srv/work/.state/link/servers" })));
        assert!(is_edited(json!({ "path": "~/my/servers" })));
        assert!(is_edited(json!({ "path": "~/mosaic/.state/link/servers", "update": true })));
        assert!(is_edited(json!(false)));
    }
}
