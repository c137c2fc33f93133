//! What a harness makes of one skill, command, subagent, scoped instruction or server.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Fit {
    Delivered,
    /// It arrives, but without these fields or features.
    DeliveredWithout {
        parts: Vec<String>,
    },
    /// The harness finds one of this name by itself, so it gets no second.
    Own {
        path: PathBuf,
    },
    Unsupported {
        reason: String,
    },
}

impl Fit {
    pub(crate) fn without(parts: Vec<String>) -> Self {
        if parts.is_empty() { Self::Delivered } else { Self::DeliveredWithout { parts } }
    }

    pub(crate) fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported { reason: reason.into() }
    }
}
