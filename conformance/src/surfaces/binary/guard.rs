//! The command lines of the guard.

use super::Invocation;

pub fn map(call: &mut Invocation) {
    if call.operation == "guardExplain" {
        call.operand("command");
    }
}
