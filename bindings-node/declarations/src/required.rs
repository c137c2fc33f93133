//! Finds a request's required fields. ts-rs does not know them, so the decoder itself is asked.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// Decodes an empty object, and adds each field that is reported missing until it is accepted.
pub fn fields<T: DeserializeOwned>() -> Vec<String> {
    let fault = |request: &Map<String, Value>| Some(T::deserialize(request).err()?.to_string());
    let mut request = Map::new();
    while let Some(cause) = fault(&request) {
        let field = named_after(&cause, "missing field").filter(|field| !request.contains_key(field));
        let field = field.unwrap_or_else(|| panic!("cannot make a {}: {cause}", std::any::type_name::<T>()));
        for sample in [json!("text"), json!([]), json!(0), json!(false), json!({})] {
            request.insert(field.clone(), sample);
            let Some(cause) = fault(&request).filter(|cause| !cause.starts_with("missing field")) else {
                break;
            };
            if let (true, Some(variant)) =
                (cause.starts_with("unknown variant"), named_after(&cause, "expected"))
            {
                request.insert(field, variant.into());
                break;
            }
        }
    }
    request.keys().cloned().collect()
}

fn named_after(cause: &str, words: &str) -> Option<String> {
    Some(cause.split_once(words)?.1.split('`').nth(1)?.to_owned())
}
