//! The container in which Gemini CLI, and a harness that descends from it, can run itself.

use serde_json::Value;

use super::scene::{Culprit, Scene};
use super::switches::{SettingKey, SettingsFile, When};

const IS_MACOS: bool = cfg!(target_os = "macos");

/// Finds what asks for a container. The variable outranks the option, and the option the settings.
pub(crate) fn find(scene: &Scene, variable: &str, files: &'static [SettingsFile]) -> Option<Culprit> {
    let context = scene.config_dir.context;
    let named = |name| Culprit::default().named(name);
    if context.var("SANDBOX").is_some() {
        // The harness takes this to mean that it is in its sandbox already.
        None
    } else if let Some(choice) = context.var(variable) {
        is_container(&choice.trim().to_lowercase().into()).then(|| named(variable))
    } else if scene.args.has(&["--no-sandbox"]) || scene.args.values(&["--sandbox"]) == ["false"] {
        None
    } else if scene.args.has(&["-s", "--sandbox"]) {
        is_container(&true.into()).then(|| named("--sandbox"))
    } else {
        let setting = SettingKey { files, key: "tools.sandbox" };
        scene.find_setting(setting, When::First(|_, choice| is_container(choice)))
    }
}

/// The default sandbox on macOS is no container, and leaves the user's files in reach.
fn is_container(choice: &Value) -> bool {
    match choice {
        Value::Bool(is_on) => *is_on && !IS_MACOS,
        Value::String(name) => match name.as_str() {
            "1" | "true" => !IS_MACOS,
            name => !["", "0", "false", "sandbox-exec"].contains(&name),
        },
        Value::Object(_) => {
            choice["enabled"] == true && is_container(choice.get("command").unwrap_or(&true.into()))
        }
        _ => false,
    }
}
