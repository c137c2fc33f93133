//! Git's configuration on the command line and in the environment.

pub(crate) use crate::base::text::git_config::{Setting, parse_file};
use crate::guard::arguments::Arguments;
use crate::guard::shell::{Scope, unknown};

/// The guard reads at most this many `GIT_CONFIG_KEY_n` variables.
const MAX_NUMBERED: usize = 32;

/// The settings that one git command is given by its environment and its global options.
pub(crate) fn overrides(global: &Arguments, scope: &Scope) -> Vec<Setting> {
    let mut settings = Vec::new();
    let count = scope.exported("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
    for index in 0..MAX_NUMBERED.min(count) {
        let numbered = |name| scope.exported(&format!("GIT_CONFIG_{name}_{index}"));
        settings.extend(numbered("KEY").map(|key| Setting::new(key, numbered("VALUE").unwrap_or_default())));
    }
    let parameters = scope.exported("GIT_CONFIG_PARAMETERS").unwrap_or_default().split_whitespace();
    settings.extend(parameters.map(|parameter| Setting::parse(&parameter.replace('\'', ""))));
    settings.extend(global.values("-c").map(Setting::parse));
    for (key, variable) in global.values("--config-env").filter_map(|text| text.rsplit_once('=')) {
        settings.push(Setting::new(key, scope.exported(variable).unwrap_or(&unknown())));
    }
    settings
}

/// The setting that a `git config` command writes or removes.
pub(crate) fn written_by(arguments: &Arguments) -> Option<Setting> {
    let reads = ["--get", "--get-all", "--get-regexp", "--get-urlmatch", "--list", "--rename-section"];
    match arguments.operand_texts()[1..] {
        _ if arguments.has_any(&reads) => None,
        ["get" | "list" | "edit" | "rename-section" | "remove-section", ..] => None,
        ["unset", key, ..] | [key, ..] if unsets(arguments) => Some(Setting::new(key, "")),
        ["set", key, value, ..] | [key, value, ..] => Some(Setting::new(key, value)),
        _ => None,
    }
}

/// Whether a `git config` command removes its key.
pub(crate) fn unsets(arguments: &Arguments) -> bool {
    arguments.has_any(&["--unset", "--unset-all"]) || arguments.operand_texts().get(1) == Some(&"unset")
}
