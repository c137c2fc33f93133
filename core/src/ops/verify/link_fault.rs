//! What is wrong with the real link. The mirror's own link is fresh, and a start hook would fix a stale one
//! before the recorder saw it, so these faults are read from the real files and only confirmed in the mirror.

use std::path::{Path, PathBuf};

use super::arrival::Arrival;
use super::mirror::Mirror;
use super::{Cause, Outcome, Status};
use crate::base::text::Document;
use crate::base::{fs, limits};
use crate::contract::Contract;
use crate::delivery::link::{LinkState, LinkStatus};
use crate::home::store::Store;

pub(super) struct LinkFault {
    outcome: Outcome,
    deleted_file: Option<PathBuf>,
}

impl LinkFault {
    /// `contract` is the mirror's, which has just been linked.
    pub(crate) fn of(
        store: &Store,
        status: &LinkStatus,
        mirror: &Mirror,
        contract: &Contract,
    ) -> Option<Self> {
        let relink = format!("run `mosaic link {}`", status.harness);
        let (cause, hint) = match status.state {
            LinkState::Unlinked | LinkState::Current => return None,
            LinkState::Stale => (Cause::StaleLink, relink),
            LinkState::Missing | LinkState::ProgramMissing => (Cause::MissingLink, relink),
            LinkState::Shadowed => {
                (Cause::ShadowedLink, format!("change that, or start it with `mosaic {}`", status.harness))
            }
        };
        let path = status.path.as_deref()?;
        let lacking = |path: &Path| {
            let bytes =
                store.fs.read(path, limits::SETTINGS_BYTES).map(|file| file.bytes).unwrap_or_default();
            let text = Document::decode_lossy(&bytes).into_text();
            Arrival::of(&text, contract, |_| true).missing
        };
        // These are the layers that the fresh link has in this file and the real one has not.
        let never_there = lacking(&mirror.place(path));
        let mut missing = lacking(path);
        missing.retain(|layer| !never_there.contains(layer));
        Some(Self {
            outcome: Outcome { missing, ..Outcome::failed(cause, status.cause.clone()?).hint(hint) },
            deleted_file: (fs::exists(store.fs, path) == Ok(false)).then(|| path.to_owned()),
        })
    }

    /// This file is to be deleted in the mirror too, so that the bare launch shows what is lost with it.
    pub(crate) fn deleted_file(&self) -> Option<&Path> {
        self.deleted_file.as_deref()
    }

    /// Names this fault as the cause of what a bare launch failed at, and sees that at least one cell fails.
    pub(crate) fn account_for(&self, seen: &mut [Outcome; 3]) {
        let [delivery, _, enforcement] = seen;
        let delivery_failed = delivery.status == Status::Failed;
        let is_shadow = self.outcome.cause == Some(Cause::ShadowedLink);
        let guard_failed = enforcement.status == Status::Failed;
        // A shadow that lets the contract through is one that switches hooks off.
        if guard_failed || (is_shadow && !delivery_failed) {
            *enforcement = self.explain(enforcement, &[]);
        }
        if delivery_failed || !is_shadow {
            *delivery = self.explain(delivery, &self.outcome.missing);
        }
    }

    fn explain(&self, seen: &Outcome, lacking: &[String]) -> Outcome {
        if matches!(seen.cause, Some(Cause::Stopped | Cause::TimedOut)) && self.deleted_file.is_none() {
            return seen.clone();
        }
        let missing = if seen.missing.is_empty() { lacking } else { &seen.missing };
        Outcome { missing: missing.to_vec(), ..self.outcome.clone() }
    }
}
