//! Builds the command lines of `upgrade`, `compose`, `config` and `pack`.

use serde_json::Value;

use super::Invocation;

pub fn map(call: &mut Invocation) {
    match call.operation.as_str() {
        "upgrade" | "plan" => {
            if call.operation == "plan" {
                call.command(&["upgrade", "--dry-run"]);
            }
            let once =
                call.take("remember") != true && call.flags.get("source").is_some_and(Value::is_string);
            call.flags.insert("once".to_owned(), once.into());
        }
        "compose" => _ = call.command(&["compose-contract"]).operand("harness"),
        "packAdd" => _ = call.operand("source"),
        "packUpdate" | "packInstall" => _ = call.operand("names"),
        "packRemove" => _ = call.operand("name"),
        "packNew" => _ = call.operand("dir"),
        "configGet" => _ = call.operand("key"),
        "configPath" => _ = call.operand("section"),
        "configSet" => {
            for (key, value) in call.take("values").as_object().into_iter().flatten() {
                let text = match value {
                    Value::Null => String::new(),
                    Value::String(text) => text.clone(),
                    other => other.to_string(),
                };
                call.operands.extend([key.clone(), text]);
            }
        }
        _ => {}
    }
}
