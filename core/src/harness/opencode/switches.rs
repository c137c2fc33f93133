//! What can hide the contract or the guard from OpenCode.

use super::{PLUGIN, PURE_VARIABLE};
use crate::harness::driver::switches::Hides::{Both, Guard};
use crate::harness::driver::switches::{LinkPart, Switch, SwitchPlace};

/// Nothing in OpenCode's settings hides a plugin.
pub(super) const SWITCHES: &[Switch] = &[
    Switch::new(
        "pure-variable",
        SwitchPlace::Variable(PURE_VARIABLE),
        "OPENCODE_PURE is set, which drops plugins",
    )
    .bare(Both)
    .launched(Guard),
    Switch::new("pure-flag", SwitchPlace::Flag(&["--pure"]), "pure mode drops plugins").launched(Guard),
    Switch::part("plugin-damaged", LinkPart { path: PLUGIN, key: None }, Both),
];
