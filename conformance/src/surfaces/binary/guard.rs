//! Builds the command lines of the guard.

use super::Invocation;

pub fn map(call: &mut Invocation) {
    match call.operation.as_str() {
        "guardExplain" => {
            call.operand("command");
        }
        "guard" => call.stdin = call.take("input").as_str().unwrap_or_default().to_owned(),
        _ => {}
    }
}
