//! The command lines of the preview.

use super::Invocation;

pub fn map(call: &mut Invocation) {
    if call.operation == "preview" {
        call.command(&["preview"]);
    }
}
