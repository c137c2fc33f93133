//! Builds the command lines of the preview.

use serde_json::Value;

use super::Invocation;

pub fn map(call: &mut Invocation) {
    let question = match call.operation.as_str() {
        "previewContract" => "contract",
        "previewDelivery" => "delivery",
        "previewScope" => "scope",
        "previewNewFile" => "new-file",
        "previewSaveFile" => "save-file",
        "previewUpgrade" => "upgrade",
        _ => return,
    };
    let request = Value::Object(std::mem::take(&mut call.flags));
    call.command(&["preview", question]).operands.push(request.to_string());
}
