//! `pack remove`.

use serde::{Deserialize, Serialize};

use super::proposal::{Agreement, Proposal};
use super::report::PackReport;
use super::settings_edit;
use crate::Result;
use crate::home::packs::receipt::Receipt;
use crate::home::store::Store;
use crate::ops::operation::Operation;

/// Takes a pack out of the settings, the lock and the home. Edits to its files are saved.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackRemoveRequest {
    pub name: String,
    #[serde(default)]
    pub dry_run: bool,
}

impl Operation for PackRemoveRequest {
    const NAME: &str = "packRemove";
    type Response = PackReport;

    fn run(self, store: &Store) -> Result<PackReport> {
        let mut proposal = Proposal::begin(store)?;
        if proposal.declared.get(&self.name).is_none() && !Receipt::names(store)?.contains(&self.name) {
            return Err(proposal.unknown(&self.name));
        }
        proposal.remove(&self.name)?;
        let agreement = Agreement { trust: false, prompt: None, dry_run: self.dry_run };
        proposal.carry_out(agreement, |plan| settings_edit::withdraw(plan, &self.name))
    }
}
