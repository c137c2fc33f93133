//! The assessment's part in a row. It names the cause of what was seen to fail, and stands in for what the mirror
//! cannot show: a link that is not current, which a start hook mends unseen, and a switch that is unsafe to try.

use std::path::Path;

use super::arrival::Arrival;
use super::mirror::Mirror;
use super::{Cause, Outcome, Situation, Status};
use crate::base::limits;
use crate::base::text::Document;
use crate::contract::Contract;
use crate::delivery::assessment::Assessment;
use crate::delivery::fault::{Fault, FaultKind, Loss};
use crate::harness::driver::switches::{Reflection, SwitchPlace};
use crate::home::store::Store;

pub(super) struct Account<'a> {
    pub store: &'a Store<'a>,
    pub assessment: &'a Assessment,
}

/// What a cell is about.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Contract,
    Guard,
}

impl Need {
    fn is_in(self, loss: Loss) -> bool {
        match self {
            Self::Contract => loss.contract,
            Self::Guard => loss.guard,
        }
    }
}

impl Account<'_> {
    /// Whether a start would do what `verify` promises not to, such as run a container.
    pub(crate) fn forbids_start(&self) -> bool {
        let place = |fault: &Fault| fault.place(self.assessment.harness);
        let mut places = self.assessment.faults.iter().filter_map(place);
        places.any(|place| matches!(place, SwitchPlace::Search(_, Reflection::Unsafe)))
    }

    /// Fills the row of a harness that is not started. Only a cell for which a fault is known has a verdict.
    pub(crate) fn without_start(&self, situation: Situation, otherwise: &Outcome) -> Outcome {
        let known = match situation {
            Situation::Launch | Situation::Bare => self.known(situation, Need::Contract),
            Situation::Guard => self
                .known(Situation::Launch, Need::Guard)
                .or_else(|| self.known(Situation::Bare, Need::Guard)),
            _ => None,
        };
        known.unwrap_or_else(|| otherwise.clone())
    }

    /// Gives a failure that was seen at this start its cause, if the assessment has one.
    pub(crate) fn explain(&self, seen: Outcome, start: Situation, need: Need) -> Outcome {
        let is_explicable = seen.status == Status::Failed && seen.cause != Some(Cause::TimedOut);
        match self.known(start, need).filter(|_| is_explicable) {
            Some(known) => Outcome { missing: seen.missing, ..known },
            None => seen,
        }
    }

    /// Fails a bare start that passed, if the real link is not current and no other cell will say so. The mirror's
    /// contract began as the `real` one, and has been changed since.
    pub(crate) fn insist_on_current_link(
        &self,
        seen: Outcome,
        mirror: &Mirror,
        real: &Contract,
        changed: &Contract,
    ) -> Outcome {
        let is_unseen = |fault: &&Fault| match fault.kind {
            FaultKind::Stale | FaultKind::Missing => fault.switches.is_empty() || fault.bare.contract,
            FaultKind::Unrefreshable => !self.assessment.bare.delivered || self.assessment.bare.guarded,
            _ => false,
        };
        let faults = self.assessment.faults.iter().filter(is_unseen);
        let Some(fault) = faults.max_by_key(|fault| fault.bare.contract).filter(|_| seen.has_passed()) else {
            return seen;
        };
        let lacking = |path: &Path, contract: &Contract| {
            let bytes =
                self.store.fs.read(path, limits::SETTINGS_BYTES).map(|file| file.bytes).unwrap_or_default();
            Arrival::of(&Document::decode_lossy(&bytes).into_text(), contract, |_| true).missing
        };
        // These are the layers that the fresh link has in this file and the real one has not.
        let missing = fault.path.as_deref().map(|path| {
            let never_there = lacking(&mirror.place(path), changed);
            lacking(path, real).into_iter().filter(|layer| !never_there.contains(layer)).collect()
        });
        Outcome { missing: missing.unwrap_or_default(), ..self.outcome(fault, Situation::Bare) }
    }

    fn known(&self, start: Situation, need: Need) -> Option<Outcome> {
        let loss = |fault: &Fault| if start == Situation::Bare { fault.bare } else { fault.launched };
        let fault = self.assessment.faults.iter().find(|fault| need.is_in(loss(fault)))?;
        Some(self.outcome(fault, start))
    }

    fn outcome(&self, fault: &Fault, start: Situation) -> Outcome {
        let cause = match fault.kind {
            FaultKind::Switch if start == Situation::Bare => Cause::ShadowedLink,
            FaultKind::Switch => Cause::Setting,
            FaultKind::Stale | FaultKind::Unrefreshable => Cause::StaleLink,
            FaultKind::Missing | FaultKind::ProgramMissing => Cause::MissingLink,
            FaultKind::Unreadable | FaultKind::Home => Cause::Setup,
        };
        let hint = match cause == Cause::ShadowedLink && !fault.launched.any() {
            true => format!("{}; or start it with `mosaic {}`", fault.fix, self.assessment.harness),
            false => fault.fix.clone(),
        };
        Outcome::failed(cause, fault.describe(self.store.context)).hint(hint)
    }
}
