//! `framework.toml`, in which a source states its version and its size budgets.

use std::path::Path;

use semver::Version;
use serde::Deserialize;

use super::builtin::embedded_text;
use crate::Result;
use crate::base::fs::Fs;
use crate::base::text;

pub(crate) const DESCRIPTOR: &str = "framework.toml";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Descriptor {
    pub format: Option<u32>,
    pub version: Option<Version>,
    /// A source that extends another holds only the files that it adds or changes.
    pub extends: Option<Base>,
    pub budgets: SizeBudgets,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Base {
    Builtin,
}

/// The most that the framework's always-loaded text may cost.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SizeBudgets {
    pub constitution_lines: Option<usize>,
    pub dispatcher_lines: Option<usize>,
    pub contract_bytes: Option<usize>,
}

impl Descriptor {
    const FORMAT: u32 = 1;

    pub fn builtin() -> Result<Self> {
        text::toml::parse_versioned(embedded_text(DESCRIPTOR)?, DESCRIPTOR.as_ref(), Self::FORMAT)
    }

    pub fn read(fs: &dyn Fs, dir: &Path) -> Result<Self> {
        let path = dir.join(DESCRIPTOR);
        text::toml::parse_versioned(&text::read(fs, &path)?.unwrap_or_default(), &path, Self::FORMAT)
    }
}
