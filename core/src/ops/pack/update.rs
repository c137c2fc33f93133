//! `pack update`.

use serde::{Deserialize, Serialize};

use super::proposal::{Agreement, Proposal};
use super::report::{PackReport, TrustPrompt};
use crate::Result;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::sources::pack::{Pack, Wanted};

/// Asks each pack's source what it holds now, installs that and moves the lock. If one pack fails, none changes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackUpdateRequest {
    /// Without names, it updates every pack, and removes those that the settings no longer declare.
    pub names: Vec<String>,
    /// Agree to all that would newly run a program or send something.
    pub trust: bool,
    pub dry_run: bool,
    #[serde(skip)]
    pub prompt: Option<TrustPrompt>,
}

impl Operation for PackUpdateRequest {
    const NAME: &str = "packUpdate";
    type Response = PackReport;

    fn run(self, store: &Store) -> Result<PackReport> {
        let mut proposal = Proposal::begin(store)?;
        for declared in proposal.choose(&self.names)? {
            let locked = proposal.locked.packs.get(&declared.name);
            let pack = Pack::fetch(store, &declared, Wanted::Latest { locked })?;
            proposal.install(&declared, pack)?;
        }
        if self.names.is_empty() {
            proposal.remove_undeclared()?;
        }
        proposal.carry_out(
            Agreement { trust: self.trust, prompt: self.prompt, dry_run: self.dry_run },
            |_| Ok(()),
        )
    }
}
