//! The command lines of launch plans and links.

use super::Invocation;

pub fn map(call: &mut Invocation) {
    if matches!(call.operation.as_str(), "link" | "unlink") {
        call.operand("harnesses");
    }
}
