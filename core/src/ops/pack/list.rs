//! `pack list`.

use serde::{Deserialize, Serialize};

use super::standing::PackStanding;
use crate::Result;
use crate::home::pack_address::PackAddress;
use crate::home::pack_settings::{Declaration, Declarations};
use crate::home::packs::lock::PackLock;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::sources::pack::{Pack, Wanted, builtin_names};

/// Lists the home's packs in the contract's order. It uses no network.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackListRequest {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackList {
    pub packs: Vec<PackStanding>,
    /// The built-in packs that the home does not have.
    pub available: Vec<BuiltinPack>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BuiltinPack {
    /// What `packAdd` takes, as in `builtin:human-merges`.
    pub source: String,
    pub description: Option<String>,
}

impl Operation for PackListRequest {
    const NAME: &str = "packList";
    type Response = PackList;

    fn run(self, store: &Store) -> Result<PackList> {
        store.read(|_| {
            let declared = Declarations::read(store.fs, store.root())?.0;
            let lock = PackLock::read(store)?;
            let sources = builtin_names().into_iter().map(|name| PackAddress::Builtin(name.to_owned()));
            let offer = |source: PackAddress| {
                let pack = Pack::fetch(
                    store,
                    &Declaration::of(String::new(), source),
                    Wanted::Latest { locked: None },
                )?;
                Ok(BuiltinPack { source: pack.resolution.source, description: pack.content.description })
            };
            let available =
                sources.filter(|source| declared.iter().all(|pack| pack.source != *source)).map(offer);
            Ok(PackList {
                available: available.collect::<Result<_>>()?,
                packs: declared.iter().map(|pack| PackStanding::of(store, pack, &lock)).collect(),
            })
        })
    }
}
