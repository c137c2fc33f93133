//! What can hide the contract or the guard from OpenCode.

use super::{PLUGIN, PURE_VARIABLE};
use crate::Result;
use crate::harness::driver::config_dir::strings;
use crate::harness::driver::scene::{Culprit, Scene};
use crate::harness::driver::switches::Hides::{Both, Guard};
use crate::harness::driver::switches::{LinkPart, Reflection, Switch, SwitchPlace};

pub(super) const SWITCHES: &[Switch] = &[
    Switch::new(
        "pure-variable",
        SwitchPlace::Variable(PURE_VARIABLE),
        "OPENCODE_PURE is set, which drops plugins",
    )
    .bare(Both)
    .launched(Guard)
    .only_in_version(1),
    Switch::new("pure-flag", SwitchPlace::Flag(&["--pure"]), "pure mode drops plugins")
        .launched(Guard)
        .only_in_version(1),
    Switch::new(
        "plugins-removed",
        SwitchPlace::Search(removal_of_all, Reflection::WithoutFile(PLUGIN)),
        "`-*` in its list of plugins makes OpenCode 2 drop Mosaic's",
    )
    .bare(Both)
    .only_in_version(2),
    Switch::part("plugin-damaged", LinkPart { path: PLUGIN, key: None }, Both),
];

/// No other pattern matches the plugin's id. The nearest list that removes or restores all plugins decides.
fn removal_of_all(scene: &Scene) -> Result<Option<Culprit>> {
    let config_dir = scene.config_dir;
    let projects =
        config_dir.context.cwd.ancestors().flat_map(|folder| [folder.join(".opencode"), folder.to_owned()]);
    for folder in projects.chain([config_dir.dir.clone()]) {
        for path in ["opencode.jsonc", "opencode.json"].map(|name| folder.join(name)) {
            // OpenCode fills in `{env:X}` before it parses, so a file that is no JSON here may be sound.
            let settings = config_dir.json(&path).unwrap_or_default();
            for key in ["plugins", "plugin"] {
                if let Some(last) = strings(&settings[key]).filter(|entry| ["-*", "*"].contains(entry)).last()
                {
                    return Ok((last == "-*").then(|| Culprit::file(path).named(key)));
                }
            }
        }
    }
    Ok(None)
}
