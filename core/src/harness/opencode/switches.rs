//! What can hide the contract or the guard from OpenCode.

use super::{PLUGIN, PURE_VARIABLE};
use crate::harness::driver::switches::{Hides, Switch, SwitchPlace};

/// Nothing in OpenCode's settings hides a plugin.
pub(super) const SWITCHES: &[Switch] = &[Switch {
    place: SwitchPlace::Variable { name: PURE_VARIABLE, part: PLUGIN },
    hides: Hides::Both,
    cause: "OPENCODE_PURE is set, which drops plugins",
}];
