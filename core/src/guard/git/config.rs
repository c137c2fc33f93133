//! Git's configuration: in files, on the command line and in the environment.

use crate::guard::arguments::Arguments;
use crate::guard::shell::{Scope, unknown};

/// The guard reads at most this many `GIT_CONFIG_KEY_n` variables.
const MAX_NUMBERED: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Setting {
    /// The key, in lower case except for its subsection.
    pub key: String,
    /// The value, which is empty if the setting is removed.
    pub value: String,
}

impl Setting {
    pub(crate) fn new(key: &str, value: &str) -> Self {
        let mut key = key.to_owned();
        let section_end = key.find('.').unwrap_or(0);
        let name_start = key.rfind('.').unwrap_or(0);
        key[..section_end].make_ascii_lowercase();
        key[name_start..].make_ascii_lowercase();
        Self { key, value: value.to_owned() }
    }

    /// Reads `key=value`. A key alone means true.
    pub(crate) fn parse(text: &str) -> Self {
        let (key, value) = text.split_once('=').unwrap_or((text, "true"));
        Self::new(key, value)
    }
}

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

/// The settings in a configuration file.
pub(crate) fn parse_file(text: &str) -> Vec<Setting> {
    /// No real section has a longer name, and each key copies it.
    const MAX_SECTION_BYTES: usize = 512;
    let mut settings = Vec::new();
    let mut section = String::new();
    for line in text.trim_start_matches('\u{feff}').replace("\\\n", "").lines() {
        let mut line = line.trim();
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            section = match header[..header.floor_char_boundary(MAX_SECTION_BYTES)].split_once(' ') {
                Some((name, subsection)) => format!("{name}.{}", subsection.trim().trim_matches('"')),
                None => header[..header.floor_char_boundary(MAX_SECTION_BYTES)].to_owned(),
            };
            line = rest.trim();
        }
        if line.starts_with(|first: char| first.is_ascii_alphabetic()) {
            let (name, value) = line.split_once('=').unwrap_or((line, "true"));
            settings.push(Setting::new(&format!("{section}.{}", name.trim()), &unquote(value)));
        }
    }
    settings
}

fn unquote(raw: &str) -> String {
    let mut value = String::new();
    let mut quoted = false;
    let mut characters = raw.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => quoted = !quoted,
            '#' | ';' if !quoted => break,
            '\\' => {
                value.extend(characters.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped }))
            }
            _ => value.push(character),
        }
    }
    value.trim().to_owned()
}
