//! The files that the page lists: which are the user's to edit, and why the others are not.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::harness::Harness;
use crate::home::inventory::Inventory;
use crate::home::item::{self, ItemKind, LayerKind, Owner};
use crate::home::layout;
use crate::home::packs::{self, Reach};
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
    /// The framework's part of the contract, and the packs'.
    Framework,
    /// The framework's guides and standards, which an agent reads when it needs them.
    OnDemand,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewFile {
    /// The path in the home.
    pub path: String,
    pub group: FileGroup,
    /// The layer, for a file that goes into the contract.
    pub kind: Option<LayerKind>,
    /// What the file is for, or for a framework file why it cannot be edited.
    pub note: String,
    /// The user's file to write in instead. Only a framework file, which is read-only, has one.
    pub edit_instead: Option<String>,
}

impl PreviewFile {
    /// Describes a file of the user's. A name that neither the composer nor the guard would read gives `None`.
    pub(super) fn users(path: &str) -> Option<Self> {
        use LayerKind::{Instructions, Persona, Profile, Tools};

        let item_kind = item::kind_of_users_file(path)?;
        let is_overlay = path.ends_with(layout::OVERLAY_SUFFIX);
        let note = match item_kind {
            ItemKind::Layer(Persona) if is_overlay => "Additions to the persona.",
            ItemKind::Layer(Persona) => "The persona: who the agent is and how it talks.",
            ItemKind::Layer(Profile) if is_overlay => "Additions to your profile.",
            ItemKind::Layer(Profile) => "Your profile: what the agent should know about you.",
            ItemKind::Layer(Tools) => "Your forges and tools, and where credentials live.",
            ItemKind::Layer(Instructions) => {
                "Your instructions. With `paths:` at the top, they arrive only for those files."
            }
            ItemKind::Layer(_) if path.contains('/') => {
                "Policy in prose. It can tighten a gate, never loosen one."
            }
            ItemKind::Layer(_) => "Your own engineering standards. They can only tighten.",
            ItemKind::Rules => "Rules that the guard enforces. They cost no tokens.",
            ItemKind::GuideOverlay => "Read together with its guide. The contract only names it.",
            ItemKind::Guide | ItemKind::Settings => return None,
        };
        let group = if item_kind == ItemKind::Rules { FileGroup::Rules } else { FileGroup::Layers };
        let kind = item_kind.layer();
        Some(Self { path: path.to_owned(), group, kind, note: note.to_owned(), edit_instead: None })
    }

    fn packs(path: String, kind: Option<LayerKind>) -> Self {
        let name = packs::split(&path).unwrap_or_default().0;
        let note = format!("The pack {name} owns this file, and its updates replace it.");
        Self { path, group: FileGroup::Framework, kind, note, edit_instead: Some(OWN_POLICY.to_owned()) }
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

/// Lists the files that are there, with those of the contract in its order.
pub(super) fn list(home: &Home, harness: Harness) -> Result<Vec<PreviewFile>> {
    let mut present = Vec::new();
    for item in Inventory::of(home, &[harness.name()], |_| true)
        .with_packs(home, &packs::within(home.store, Reach::Here))
        .complete()?
    {
        let file = match item.owner {
            Owner::Framework => Some(PreviewFile::frameworks(item.path, item.kind.layer())),
            Owner::Pack => Some(PreviewFile::packs(item.path, item.kind.layer())),
            Owner::User => PreviewFile::users(&item.path),
        };
        if let Some(file) = file
            && home.has(&file.path)?
        {
            present.push(file);
        }
    }
    Ok(present)
}
