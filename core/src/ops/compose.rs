//! `compose`: the contract of one harness, with its source map.

use serde::{Deserialize, Serialize};

use super::operation::Operation;
use crate::Result;
use crate::base::notice::{Notice, NoticeCode};
use crate::contract::Contract;
use crate::harness::Harness;
use crate::home::layout;
use crate::home::store::Store;

/// Composes the contract that a launch of the harness delivers.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ComposeRequest {
    pub harness: Harness,
}

impl Operation for ComposeRequest {
    const NAME: &str = "compose";
    type Response = Contract;

    fn run(self, store: &Store) -> Result<Contract> {
        store.read(|home| {
            let contract = Contract::read(home, self.harness)?;
            if !contract.layers.iter().any(|span| span.path == layout::SOUL) && !home.has(layout::SOUL)? {
                let message = "this home has no persona yet; `mosaic init` writes one";
                store.notify(Notice::new(NoticeCode::NotInitialized, message));
            }
            Ok(contract)
        })
    }
}
