//! MCP servers that would not work here, or whose secret is in the shared settings.

use crate::base::text;
use crate::checks::{Finding, FindingCode, Findings};
use crate::harness::Harness;
use crate::home::layout::{LOCAL_SETTINGS, SETTINGS};
use crate::home::settings::Settings;
use crate::home::sound_servers::SoundServers;
use crate::home::store::Store;

/// Settings that cannot be read have a finding of their own.
pub(super) fn check(store: &Store, present: &[Harness], findings: &mut Findings) {
    let path = store.path(SETTINGS);
    let text = text::read(store.fs, &path).ok().flatten().unwrap_or_default();
    for (name, server) in Settings::unchecked(&text, &path).unwrap_or_default().mcp {
        // A secret in `env` or `args` is reported once git would take it.
        for key in server.secret_keys().iter().filter(|key| *key == "url" || key.starts_with("headers.")) {
            let message =
                format!("`mcp.{name}.{key}` looks like a secret, and this file is meant to be shared");
            let reference = if key == "url" { "" } else { ", or write `${NAME}` to read it from a variable" };
            let fix = format!("move it to {LOCAL_SETTINGS}{reference}");
            findings.push(Finding::new(FindingCode::ServerSecret, message, fix).at(&path));
        }
    }
    for (name, server) in SoundServers::read(store.fs, store.root()).unwrap_or_default().servers {
        let harnesses: Vec<_> = present.iter().filter(|harness| server.is_for(harness.name())).collect();
        let is_unset = |variable: &String| !harnesses.is_empty() && store.context.var(variable).is_none();
        for variable in server.variables().into_iter().filter(is_unset) {
            let message = format!("the MCP server {name:?} needs the variable {variable}, which is not set");
            let fix = format!("export it where you start your agents, or put the value in {LOCAL_SETTINGS}");
            findings.push(Finding::new(FindingCode::VariableUnset, message, fix).at(&path));
        }
    }
}
