//! The skills, commands, subagents and scoped instructions of the home and its packs, in no harness's terms.

mod asset;
pub(crate) mod path_scope;
mod stock;
pub(crate) mod template;
pub(crate) mod tool_limits;
pub(crate) mod walk;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

pub use asset::AssetKind;
pub(crate) use asset::{Asset, DESCRIBING_FIELDS, MANUAL_FIELD, REVIEWED_FIELDS, SKILL_FILE, usable_name};
pub(crate) use stock::{Shelf, Stock};

use crate::Error;

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    /// In order of kind and name. No two of a kind share a name, nor do a skill and a command.
    pub assets: Vec<Rc<Asset>>,
    /// Each asset that lost its name to another, with the file of the one that has it.
    pub hidden: Vec<(Rc<Asset>, PathBuf)>,
    /// What could not be read. It stops nothing else.
    pub problems: Vec<Error>,
}

impl Catalog {
    /// Takes the shelves' stocks in the contract's order, so the later one wins a name.
    pub(crate) fn of(stocks: impl IntoIterator<Item = Rc<Stock>>) -> Self {
        let stocks: Vec<_> = stocks.into_iter().collect();
        let mut catalog = Self::default();
        let mut named: BTreeMap<_, &Rc<Asset>> = BTreeMap::new();
        for stock in &stocks {
            catalog.problems.extend(stock.problems.iter().cloned());
            for asset in &stock.assets {
                if asset.kind == AssetKind::Instruction {
                    catalog.assets.push(Rc::clone(asset));
                // A skill answers to `/name` too, and file systems may ignore letter case.
                } else if let Some(loser) =
                    named.insert((asset.kind == AssetKind::Subagent, asset.name.to_lowercase()), asset)
                {
                    catalog.hidden.push((Rc::clone(loser), asset.file.clone()));
                }
            }
        }
        catalog.assets.extend(named.into_values().cloned());
        catalog.assets.sort_by_key(|asset| asset.kind);
        catalog
    }

    /// Makes a catalog that shows all that delivering assets can add to a harness's folder.
    pub(crate) fn with_one_of_each() -> Self {
        let asset = |kind: AssetKind| Asset {
            kind,
            name: format!("mosaic-any-{}", kind.name()),
            pack: None,
            is_trusted: true,
            is_scoped: false,
            has_shell: false,
            // Nothing can be under this path, so no harness finds files to copy.
            file: PathBuf::from("/dev/null/nowhere/any"),
            front: Default::default(),
            is_verbatim: true,
            text: String::new(),
        };
        let kinds = [AssetKind::Skill, AssetKind::Command, AssetKind::Subagent];
        Self { assets: kinds.map(asset).map(Rc::new).into(), ..Self::default() }
    }

    pub(crate) fn of_kind(&self, kind: AssetKind) -> impl Iterator<Item = &Asset> {
        self.assets.iter().map(Rc::as_ref).filter(move |asset| asset.kind == kind)
    }
}
