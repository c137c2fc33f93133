//! The harnesses by name, which is all that the composer knows of them. `harness` has the rest.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::{Code, Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Harness {
    Claude,
    Codex,
    Opencode,
    Pi,
    Gemini,
    /// Any other tool: it has a contract, but Mosaic neither launches nor links it.
    Generic,
}

impl Harness {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::Opencode, Self::Pi, Self::Gemini, Self::Generic];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
            Self::Pi => "pi",
            Self::Gemini => "gemini",
            Self::Generic => "generic",
        }
    }
}

impl FromStr for Harness {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|harness| harness.name() == name).ok_or_else(|| {
            Error::new(Code::UnknownHarness, format!("unknown harness `{name}`"))
                .hint(text::suggest(name, &Self::ALL.map(Self::name)))
        })
    }
}

impl fmt::Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
