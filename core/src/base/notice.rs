//! Things the user should hear about that are neither the result nor an error.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum NoticeCode {
    /// Another process holds the home's lock.
    Waiting,
    /// An interrupted change was rolled back.
    Recovered,
    /// Damaged bookkeeping was set aside.
    Damaged,
    /// The user's bytes were saved before being replaced.
    Saved,
    /// A file deserves a look.
    Review,
    /// Something asked for or shipped was left out.
    Skipped,
    Pinned,
    Repaired,
    Upgraded,
    Downgrade,
    /// A launch could not bring the home up to date.
    Outdated,
    NotInitialized,
    /// How the contract reaches a harness, or why it may not.
    Delivery,
    /// A policy file is broken or ignored, or is a repository's.
    Policy,
    /// A pack was installed, or is missing.
    Pack,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Notice {
    pub code: NoticeCode,
    pub message: String,
    pub path: Option<PathBuf>,
}

impl Notice {
    pub fn new(code: NoticeCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), path: None }
    }

    pub fn at(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }
}
