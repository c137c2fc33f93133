//! What each harness makes of the skills, commands, subagents, scoped instructions and servers, and what they cost.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::files::{self, PreviewFile};
use crate::Result;
use crate::base::text::tokens;
use crate::checks::{Finding, Findings};
use crate::contract::Size;
use crate::delivery::assessment::{Assessment, Coverage};
use crate::delivery::asset_table::{self, AssetRow, HarnessFit};
use crate::delivery::link::LinkState;
use crate::harness::Harness;
use crate::harness::driver::routes::Payload;
use crate::home::catalog::path_scope::PathScope;
use crate::home::catalog::{Asset, AssetKind, Catalog};
use crate::home::packs::receipt::Receipt;
use crate::home::packs::{self, Locator, Reach};
use crate::home::store::Store;
use crate::ops::doctor;
use crate::ops::operation::Operation;

/// Gives the table of `status` and the listings' costs of `doctor`, as they would be with every harness linked.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewDeliveryRequest {}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DeliveryPreview {
    pub items: Vec<PreviewItem>,
    /// The list of skills and subagents that a harness sends with every request. `previewContract` takes these.
    pub listings: BTreeMap<Harness, Size>,
    /// The files of the skills, commands and subagents, those with a mistake included.
    pub files: Vec<PreviewFile>,
    /// A finding has a path only if the page lists that file, and then it is the path in the home.
    pub findings: Vec<Finding>,
    /// Every installed pack, in the contract's order.
    pub packs: Vec<PreviewPack>,
    /// The harnesses in which the guard can ask a person who is at the terminal. The others get a denial.
    pub asking: Vec<Harness>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewItem {
    pub kind: AssetKind,
    pub name: String,
    pub pack: Option<String>,
    /// The path in the home. A server has none.
    pub path: Option<String>,
    /// The files for which a scoped instruction holds.
    pub patterns: Vec<String>,
    /// The most that its line in a harness's listing adds to every request.
    pub listed_tokens: usize,
    /// What its text adds once it is used.
    pub used_tokens: usize,
    pub fits: Vec<HarnessFit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewPack {
    pub name: String,
    pub description: Option<String>,
    /// Whether it holds only in some folders or clones.
    pub scoped: bool,
    /// Whether it holds in the working folder.
    pub holds: bool,
    /// Whether a part of it that would run is off until the user agrees.
    pub awaits_trust: bool,
}

impl Operation for PreviewDeliveryRequest {
    const NAME: &str = "previewDelivery";
    type Response = DeliveryPreview;

    fn run(self, store: &Store) -> Result<DeliveryPreview> {
        store.read(|home| {
            let payload = Payload::read_assets(home);
            let catalog = &payload.catalog;
            let rows = asset_table::rows(home, &payload, &Vec::from_iter(Harness::supported().map(linked)));
            let (findings, listings) = doctor::check_assets(store, catalog, &rows);
            let files = files::of_assets(store, catalog);
            let listed = [files::list(home, Harness::Generic)?, files.clone()].concat();
            let assets = catalog.assets.iter().map(Some).chain(std::iter::repeat(None));
            Ok(DeliveryPreview {
                items: rows.into_iter().zip(assets).map(|(row, asset)| item(store, row, asset)).collect(),
                listings: listings.into_iter().map(|(harness, part)| (harness, part.size)).collect(),
                findings: files::place_findings(store, &listed, findings),
                files,
                packs: installed_packs(store),
                asking: Harness::supported().filter(|harness| can_ask(*harness)).collect(),
            })
        })
    }
}

/// A page cannot know which harnesses a machine has.
fn linked(harness: Harness) -> Assessment {
    let whole = Coverage { delivered: true, guarded: true };
    let link = LinkState::Current;
    Assessment { harness, version: None, link, launched: whole, bare: whole, faults: Vec::new() }
}

fn item(store: &Store, row: AssetRow, asset: Option<&Rc<Asset>>) -> PreviewItem {
    let listed_tokens = asset.and_then(|asset| {
        let alone = Catalog { assets: vec![Rc::clone(asset)], ..Catalog::default() };
        let listings = doctor::listings(store, &alone, std::slice::from_ref(&row), &mut Findings::default());
        listings.values().map(|part| part.size.tokens).max()
    });
    let instruction = asset.filter(|asset| asset.kind == AssetKind::Instruction);
    let scope = instruction.and_then(|asset| PathScope::of(&asset.front, &asset.file).ok()?);
    PreviewItem {
        kind: row.kind,
        name: row.name,
        pack: row.pack,
        path: row.path.and_then(|path| files::in_home(store, &path)),
        patterns: scope.map(|scope| scope.patterns).unwrap_or_default(),
        listed_tokens: listed_tokens.unwrap_or_default(),
        used_tokens: match instruction {
            Some(asset) => tokens::estimate(&asset.as_message()),
            None => asset.map_or(0, |asset| tokens::estimate(asset.body())),
        },
        fits: row.fits,
    }
}

fn installed_packs(store: &Store) -> Vec<PreviewPack> {
    let locator = Locator::new(store.fs, store.context);
    let installed = packs::within(store, Reach::All).into_iter().map(|pack| {
        let receipt = Receipt::read(store, &pack.name).ok().flatten();
        PreviewPack {
            scoped: pack.is_scoped(),
            holds: locator.holds_here(&pack),
            awaits_trust: receipt.as_ref().is_some_and(Receipt::awaits_trust),
            description: receipt.and_then(|receipt| receipt.description),
            name: pack.name,
        }
    });
    installed.collect()
}

fn can_ask(harness: Harness) -> bool {
    let call = serde_json::from_value(json!({ "tool_name": "", "can_ask": true }));
    harness.driver().is_ok_and(|driver| call.is_ok_and(|call| (driver.voice.asks)(&call)))
}
