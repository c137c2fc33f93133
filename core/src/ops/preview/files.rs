//! The files that the page lists: which are the user's to edit, and why the others are not.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::fs;
use crate::contract::{LayerKind, USER_LAYERS, layer_paths, paths_in};
use crate::harness::Harness;
use crate::home::layout;
use crate::home::store::Home;

const MARKDOWN: &str = ".md";
pub(super) const RULES: &str = ".toml";
/// Where the page sends someone who wants to change a framework file that has no overlay.
pub(super) const OWN_POLICY: &str = "policy/my-rules.md";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FileGroup {
    /// The user's prose.
    Layers,
    /// The user's rules for the guard.
    Rules,
    /// The framework's part of the contract.
    Framework,
    /// The framework's depth, which an agent reads when it needs it.
    OnDemand,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewFile {
    /// In the home.
    pub path: String,
    pub group: FileGroup,
    /// The layer, for a file that goes into the contract.
    pub kind: Option<LayerKind>,
    /// What the file is for, or for a framework file why it cannot be edited.
    pub note: String,
    /// Present for a framework file, which is read-only: the user's file to write in instead.
    pub edit_instead: Option<String>,
}

impl PreviewFile {
    /// `None` for a name that neither the composer nor the guard would read.
    pub(super) fn users(path: &str) -> Option<Self> {
        let is_in = |folder: &str, suffix: &str| {
            path.split_once('/').is_some_and(|(top, name)| {
                top == folder
                    && name.ends_with(suffix)
                    && !name.contains('/')
                    && !name.starts_with('.')
                    && !fs::is_junk(name)
            })
        };
        let fixed = USER_LAYERS.iter().find(|(_, name)| *name == path).map(|(kind, _)| *kind);
        let is_overlay = path.ends_with(layout::OVERLAY_SUFFIX);
        let (group, kind) = (FileGroup::Layers, fixed);
        let (group, kind, note) = match fixed {
            Some(LayerKind::Persona) if is_overlay => (group, kind, "Additions to the persona."),
            Some(LayerKind::Persona) => (group, kind, "The persona: who the agent is and how it talks."),
            Some(LayerKind::Profile) if is_overlay => (group, kind, "Additions to your profile."),
            Some(LayerKind::Profile) => (group, kind, "Your profile: what the agent should know about you."),
            Some(LayerKind::Tools) => (group, kind, "Your forges and tools, and where credentials live."),
            Some(_) => (group, kind, "Your own engineering standards. They can only tighten."),
            None if is_in(layout::POLICY, MARKDOWN) => {
                (group, Some(LayerKind::Policy), "Policy in prose. It can tighten a gate, never loosen one.")
            }
            None if is_in(layout::POLICY, RULES) => {
                (FileGroup::Rules, None, "Rules that the guard enforces. They cost no tokens.")
            }
            None if is_in(layout::GUIDES, layout::OVERLAY_SUFFIX) => {
                (group, None, "Read together with its guide. The contract only names it.")
            }
            None => return None,
        };
        Some(Self { path: path.to_owned(), group, kind, note: note.to_owned(), edit_instead: None })
    }

    fn frameworks(path: String, kind: Option<LayerKind>) -> Self {
        let (note, instead) = match kind {
            Some(LayerKind::Constitution) => (
                "The constitution is law: upgrades replace it, and an edited copy is never delivered.",
                OWN_POLICY.to_owned(),
            ),
            Some(_) => ("The framework owns this file, and upgrades replace it.", OWN_POLICY.to_owned()),
            None => (
                "The framework owns this file, and upgrades replace it. Its overlay is yours.",
                format!("{}{}", path.strip_suffix(MARKDOWN).unwrap_or(&path), layout::OVERLAY_SUFFIX),
            ),
        };
        let group = if kind.is_some() { FileGroup::Framework } else { FileGroup::OnDemand };
        Self { path, group, kind, note: note.to_owned(), edit_instead: Some(instead) }
    }
}

/// The files that are there, those of the contract in its order.
pub(super) fn list(home: &Home, harness: Harness) -> Result<Vec<PreviewFile>> {
    let mut files = Vec::new();
    for (kind, path) in layer_paths(home, harness)? {
        if kind.is_framework() {
            files.push(PreviewFile::frameworks(path, Some(kind)));
        } else {
            files.extend(PreviewFile::users(&path));
        }
    }
    let overlays = paths_in(home, layout::GUIDES, layout::OVERLAY_SUFFIX)?;
    let rules = paths_in(home, layout::POLICY, RULES)?;
    files.extend(overlays.chain(rules).filter_map(|path| PreviewFile::users(&path)));

    let guides = paths_in(home, layout::GUIDES, MARKDOWN)?;
    if let Some(manifest) = home.manifest().ok().flatten() {
        let depth = [layout::STANDARDS.to_owned()].into_iter().chain(guides);
        let shipped = depth.filter(|path| manifest.files.contains_key(path.as_str()));
        files.extend(shipped.map(|path| PreviewFile::frameworks(path, None)));
    }

    let mut present = Vec::new();
    for file in files {
        if home.has(&file.path)? {
            present.push(file);
        }
    }
    Ok(present)
}
