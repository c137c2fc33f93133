//! What can hide the contract or the guard from Pi.

use serde_json::Value;

use super::{EXTENSION, SETTINGS};
use crate::harness::driver::config_dir::{ConfigDir, matches_stars, strings};
use crate::harness::driver::switches::{
    Hides, LinkPart, SettingKey, SettingsFile, Switch, SwitchPlace, When,
};

/// A launch names its own extension, which no setting leaves out.
pub(super) const SWITCHES: &[Switch] = &[
    Switch::new(
        "extension-excluded",
        SwitchPlace::Setting(
            SettingKey { files: &[SettingsFile::User(SETTINGS)], key: "extensions" },
            When::Excludes(excludes_extension),
        ),
        "its `extensions` setting leaves out Mosaic's extension",
    )
    .bare(Hides::Both),
    Switch::part("extension-damaged", LinkPart { path: EXTENSION, key: None }, Hides::Both),
];

/// An entry with `-` always excludes. One with `!` does unless another with `+` includes again.
fn excludes_extension(config_dir: &ConfigDir, entries: &Value) -> bool {
    let absolute = config_dir.dir.join(EXTENSION).display().to_string();
    let is_ours = |pattern: &str| {
        ["mosaic.js", EXTENSION, &absolute]
            .iter()
            .any(|name| matches_stars(pattern.trim_start_matches("./"), name))
    };
    let listed = |sign: char| strings(entries).filter_map(|entry| entry.strip_prefix(sign)).any(is_ours);
    listed('-') || (listed('!') && !listed('+'))
}
