//! What the wizard offers besides `init`'s own questions.

use std::collections::BTreeMap;

use crate::Result;
use crate::harness::Harness;
use crate::home::catalog::AssetKind;
use crate::home::layout;
use crate::home::store::Store;
use crate::ops::import::ImportRequest;
use crate::ops::init::{HUMAN_MERGES, InitRequest};
use crate::ops::operation::Operation;
use crate::ops::pack::{BuiltinPack, PackListRequest};

const DELIVERY_PACKS: [&str; 3] = [HUMAN_MERGES, "no-direct-push", "ask-before-push"];
const PROTECTIVE_PACKS: [&str; 2] = ["secrets", "data"];

/// Where the user's own rules go, by folder of the home.
pub const PLACES_FOR_RULES: [(&str, &str); 2] = [
    (layout::INSTRUCTIONS, "how you like things done, in any Markdown file"),
    (layout::POLICY, "what agents must never do; subagents get this too"),
];

#[derive(Debug, Default)]
pub struct Offers {
    /// How much of each kind there is to import, by harness.
    pub importable: BTreeMap<Harness, BTreeMap<AssetKind, usize>>,
    /// The built-in packs that limit who may push and merge.
    pub delivery_packs: Vec<BuiltinPack>,
    pub protective_packs: Vec<BuiltinPack>,
}

impl Offers {
    /// Packs are offered only the first time, and only those that the home lacks.
    pub fn of(store: &Store, request: &InitRequest) -> Result<Self> {
        let importable = ImportRequest::waiting(store);
        if store.is_initialized()? && !request.force {
            return Ok(Self { importable, ..Self::default() });
        }
        // Settings that cannot be read are for `init` itself to report.
        let available = PackListRequest {}.run(store).map(|list| list.available).unwrap_or_default();
        let leaves_merging_open = request.questions(store)?.human_merges;
        let named = |names: &[&str]| {
            let wanted = names.iter().filter(|name| **name != HUMAN_MERGES || leaves_merging_open);
            let find = |name| available.iter().find(|pack| pack.source == format!("builtin:{name}"));
            wanted.filter_map(find).cloned().collect()
        };
        Ok(Self {
            importable,
            delivery_packs: named(&DELIVERY_PACKS),
            protective_packs: named(&PROTECTIVE_PACKS),
        })
    }
}
