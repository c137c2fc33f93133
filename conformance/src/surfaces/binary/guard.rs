//! Builds the command lines of the guard, and of its rescues.

use super::Invocation;

pub fn map(call: &mut Invocation) {
    match call.operation.as_str() {
        "guardExplain" => {
            call.operand("command");
        }
        "guardAllow" | "rescueShow" => {
            call.operand("id");
        }
        "rescueRestore" => {
            call.operand("id").operand("paths");
        }
        "guard" => call.stdin = call.take("input").as_str().unwrap_or_default().to_owned(),
        _ => {}
    }
}
