//! What the calls of the predecessor's `FileConfigAdapter` mean today.

use std::path::PathBuf;

use serde::Deserialize;

use crate::home::layout;
use crate::ops::upgrade::UpgradeRequest;

/// The files that an install writes once and then leaves to the user.
pub const SEED_FILES: [&str; 1] = [layout::TOOLS];

/// All four do the same safe upgrade; `reset` also sets the persona, profile and tool notes aside, saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum InstallAction {
    Fresh,
    Keep,
    Reconfigure,
    Reset,
}

impl InstallAction {
    /// The source is not remembered, since it often lies in a package folder that does not last.
    pub fn request(self, source: Option<PathBuf>) -> UpgradeRequest {
        UpgradeRequest { source, reset: self == Self::Reset, ..UpgradeRequest::default() }
    }
}
