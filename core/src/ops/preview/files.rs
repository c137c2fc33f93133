//! The files that the page lists: which are the user's to edit, and why the others are not.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::checks::Finding;
use crate::harness::Harness;
use crate::home::catalog::path_scope::PathScope;
use crate::home::catalog::{Asset, Catalog, walk};
use crate::home::inventory::Inventory;
use crate::home::item::{self, ItemKind, LayerKind, Owner};
use crate::home::layout;
use crate::home::packs::{self, Reach};
use crate::home::store::{Home, Store};

const MARKDOWN: &str = ".md";
/// Where the page sends someone who wants to change a framework file that has no overlay.
pub(super) const OWN_POLICY: &str = "policy/my-rules.md";
pub(super) const OWN_RULES: &str = "policy/my-rules.toml";
/// In the page, this stands where a value that may be secret was.
pub(super) const WITHHELD: &str = "withheld";
/// The fields in which a subagent declares servers of its own.
pub(super) const SERVER_FIELDS: [&str; 2] = ["mcpServers", "mcp-servers"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FileGroup {
    /// The user's prose.
    Layers,
    /// The user's rules for the guard.
    Rules,
    /// The user's skills, commands and subagents.
    Items,
    /// Whatever belongs to a pack.
    Pack,
    /// The framework's part of the contract.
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
    /// The user's file to write in instead. Only a file that is read-only has one.
    pub edit_instead: Option<String>,
    /// The pack that it belongs to.
    #[serde(default)]
    pub pack: Option<String>,
    /// Whether an edit of it can change the answer of `previewDelivery`.
    #[serde(default)]
    pub bears_on_delivery: bool,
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
        Some(Self::new(path, group, item_kind.layer(), note))
    }

    fn new(path: &str, group: FileGroup, kind: Option<LayerKind>, note: &str) -> Self {
        let bears_on_delivery = group == FileGroup::Items || kind == Some(LayerKind::Instructions);
        let (path, note) = (path.to_owned(), note.to_owned());
        Self { path, group, kind, note, edit_instead: None, pack: None, bears_on_delivery }
    }

    pub(super) fn users_item(path: &str) -> Self {
        let note = "Its description may go with every request. The rest arrives when it is used.";
        Self::new(path, FileGroup::Items, None, note)
    }

    fn packs(path: &str, kind: Option<LayerKind>, instead: &str) -> Self {
        let name = packs::split(path).unwrap_or_default().0;
        let note = format!("The pack {name} owns this file, and its updates replace it.");
        let file = Self::new(path, FileGroup::Pack, kind, &note);
        Self { edit_instead: Some(instead.to_owned()), pack: Some(name.to_owned()), ..file }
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
        Self { edit_instead: Some(instead), ..Self::new(&path, group, kind, note) }
    }
}

/// Lists the layers, rules and guides that are there, with those of the contract in its order.
pub(super) fn list(home: &Home, harness: Harness) -> Result<Vec<PreviewFile>> {
    let packs = packs::within(home.store, Reach::Here);
    let inventory = Inventory::of(home, &[harness.name()], |_| true).with_packs(home, &packs);
    let mut present = Vec::new();
    for item in inventory.with_rules_of(home, &packs).complete()? {
        let file = match item.owner {
            Owner::Framework => Some(PreviewFile::frameworks(item.path, item.kind.layer())),
            Owner::Pack if item.kind == ItemKind::Rules => {
                Some(PreviewFile::packs(&item.path, None, OWN_RULES))
            }
            Owner::Pack => Some(PreviewFile::packs(&item.path, item.kind.layer(), OWN_POLICY)),
            Owner::User => PreviewFile::users(&item.path),
        };
        if let Some(mut file) = file
            && home.has(&file.path)?
        {
            let is_scoped =
                || home.text(&file.path).ok().flatten().is_some_and(|text| PathScope::is_in(&text));
            file.kind = file.kind.filter(|kind| *kind != LayerKind::Instructions || !is_scoped());
            present.push(file);
        }
    }
    Ok(present)
}

pub(super) fn in_home(store: &Store, path: &Path) -> Option<String> {
    Some(path.strip_prefix(store.root()).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Lists the files of skills, commands and subagents, with those that lost their name or have a mistake.
pub(super) fn asset_paths(store: &Store, catalog: &Catalog) -> BTreeSet<String> {
    let read = all_assets(catalog).map(|asset| &asset.file);
    let files = read.chain(catalog.problems.iter().flat_map(|problem| &problem.path));
    let is_layer =
        |path: &str| item::kind_of_users_file(packs::split(path).map_or(path, |(_, rest)| rest)).is_some();
    files
        .filter_map(|file| in_home(store, file))
        .filter(|path| walk::is_markdown(path) && !is_layer(path))
        .collect()
}

fn all_assets(catalog: &Catalog) -> impl Iterator<Item = &Asset> {
    catalog.assets.iter().chain(catalog.hidden.iter().map(|(loser, _)| loser)).map(AsRef::as_ref)
}

/// A file whose servers are withheld is not listed, since a download of it would lose them.
pub(super) fn of_assets(store: &Store, catalog: &Catalog) -> Vec<PreviewFile> {
    let mut paths = asset_paths(store, catalog);
    for asset in all_assets(catalog) {
        if SERVER_FIELDS.iter().any(|field| asset.front.line(field).as_deref() == Some(WITHHELD)) {
            paths.remove(&in_home(store, &asset.file).unwrap_or_default());
        }
    }
    let describe = |path: &String| match packs::split(path) {
        // The home's own item wins the name.
        Some((_, in_pack)) => PreviewFile::packs(path, None, in_pack),
        None => PreviewFile::users_item(path),
    };
    paths.iter().map(describe).collect()
}

/// Gives each finding its path in the home, or none if the page does not list that file.
pub(super) fn place_findings(store: &Store, listed: &[PreviewFile], findings: Vec<Finding>) -> Vec<Finding> {
    let place = |path: PathBuf| {
        in_home(store, &path).filter(|path| listed.iter().any(|file| file.path == *path)).map(PathBuf::from)
    };
    findings.into_iter().map(|found| Finding { path: found.path.and_then(place), ..found }).collect()
}
