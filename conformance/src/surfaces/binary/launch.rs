//! Builds the command lines of launch plans and links.

use super::Invocation;

pub fn map(call: &mut Invocation) {
    match call.operation.as_str() {
        "launchPlan" => call.command(&["launch-plan"]).operand("harness").operand("args"),
        "link" | "unlink" => call.operand("harnesses"),
        "importSetup" => call.command(&["import"]).operand("harnesses"),
        "uninstall" => call.command(&["uninstall", "--yes"]),
        "hook" => call.operand("event"),
        "scopedInstructions" => {
            call.stdin = call.take("input").as_str().unwrap_or_default().to_owned();
            call.command(&["scoped-instructions"])
        }
        _ => call,
    };
}
