//! Builds the command lines of `doctor`, `lint` and `bootstrap`.

use super::Invocation;

pub fn map(call: &mut Invocation) {
    if matches!(call.operation.as_str(), "lint" | "bootstrap") {
        call.operand("dir");
    }
    if call.operation == "doctorRepo" {
        call.command(&["doctor", "--repo-only"]);
    }
}
