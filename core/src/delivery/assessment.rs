//! Whether a harness gets the contract and the guard in the working folder, and if not, why.
//!
//! `link`, `doctor`, `status` and `verify` all show this one judgement. A launch finds its part of it by the same
//! table, in `hindrance`. Nothing here starts a program or writes.

use serde::{Deserialize, Serialize};

use super::fault::{Fault, FaultKind, Loss};
use super::link::{self, LinkState, LinkStatus};
use super::version::InstalledVersion;
use crate::Code::{ConstitutionAltered, LayerMissing, NotInitialized};
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::Harness;
use crate::harness::driver::args::LaunchArgs;
use crate::harness::driver::routes::Payload;
use crate::harness::driver::scene::Scene;
use crate::harness::driver::switches::{Hides, Switch, SwitchPlace};
use crate::home::layout;
use crate::home::store::{Home, Store};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Assessment {
    pub harness: Harness,
    /// The installed version, where npm's manifest or an earlier launch tells it.
    pub version: Option<String>,
    pub link: LinkState,
    /// What `mosaic HARNESS` gets.
    pub launched: Coverage,
    /// What the harness gets when it is started without Mosaic.
    pub bare: Coverage,
    pub faults: Vec<Fault>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Coverage {
    /// Whether the current contract reaches the model.
    pub delivered: bool,
    /// Whether the guard judges the agent's calls.
    pub guarded: bool,
}

impl Coverage {
    fn despite(losses: impl Iterator<Item = Loss>, has_route: bool) -> Self {
        let loss = losses.fold(Loss::default(), Loss::and);
        Self { delivered: has_route && !loss.contract, guarded: has_route && !loss.guard }
    }
}

impl Assessment {
    /// Whatever cannot be read becomes a fault, so this fails only for a harness that has no config folder.
    pub(crate) fn of(home: &Home, harness: Harness) -> Result<Self> {
        let store = home.store;
        let driver = harness.driver()?;
        let config_dir = link::config_dir_of(store, harness)?;
        let LinkStatus { state, mut faults, relies_on_hook, .. } = link::status_in(home, harness)?;
        let is_linked = state != LinkState::Unlinked;

        let no_arguments = LaunchArgs::default();
        let scene = Scene::new(&config_dir, &no_arguments, is_linked);
        for blocker in scene.blockers(switches_here(store, harness)?) {
            let mut fault = Fault::of(&blocker);
            if !is_linked {
                fault.bare = Loss::default();
            }
            fault.add_to(&mut faults);
        }
        let unreadable = scene.into_problems().into_iter();
        faults.extend(unreadable.map(|problem| Fault::from_error(FaultKind::Unreadable, problem)));
        faults.extend(unfit_home(home, harness).map(|error| Fault {
            launched: Hides::Both.into(),
            ..Fault::from_error(FaultKind::Home, error)
        }));

        // The start hook that refreshes an old copy, or that sends the contract itself, goes off with the guard's.
        if relies_on_hook {
            for fault in faults.iter_mut().filter(|fault| fault.bare.guard) {
                fault.bare.contract = true;
            }
        }
        let needs_link = driver.routes.launch_needs_link();
        // Such a launch has only the link, as far as a refresh can mend it.
        if needs_link && faults.iter().any(|fault| fault.kind == FaultKind::Unrefreshable) {
            for fault in faults.iter_mut().filter(|fault| fault.kind != FaultKind::Switch) {
                fault.launched = fault.launched.and(fault.bare);
            }
        }
        let is_hidden = faults.iter().any(|fault| fault.kind == FaultKind::Switch && fault.bare.any());
        Ok(Self {
            harness,
            version: known_version(store, harness).map(|installed| installed.version.to_string()),
            link: if is_hidden && state == LinkState::Current { LinkState::Shadowed } else { state },
            launched: Coverage::despite(faults.iter().map(|fault| fault.launched), is_linked || !needs_link),
            bare: Coverage::despite(faults.iter().map(|fault| fault.bare), is_linked),
            faults,
        })
    }

    /// Assesses the harnesses that this machine has. A link counts, since a shell alias hides a program from `PATH`.
    pub(crate) fn of_present(home: &Home) -> Vec<Self> {
        let is_present = |found: &Self| {
            found.link != LinkState::Unlinked || found.harness.is_installed(home.store.fs, home.store.context)
        };
        Harness::supported().flat_map(|harness| Self::of(home, harness)).filter(is_present).collect()
    }
}

/// Assesses one harness, for a caller that does not hold the home's lock.
pub fn assess(store: &Store, harness: Harness) -> Result<Assessment> {
    store.read(|home| Assessment::of(home, harness))
}

pub(crate) fn known_version(store: &Store, harness: Harness) -> Option<InstalledVersion> {
    InstalledVersion::known(store, harness, &harness.find_program(store.fs, store.context)?)
}

/// Lists the switches that the installed version has.
fn switches_here(store: &Store, harness: Harness) -> Result<impl Iterator<Item = &'static Switch>> {
    let version = known_version(store, harness).map(|installed| installed.version);
    Ok(harness.driver()?.switches.iter().filter(move |switch| switch.counts_in(version.as_ref())))
}

/// Finds what would stop a launch in the home itself. A launch restores the framework's own files first.
fn unfit_home(home: &Home, harness: Harness) -> Option<Error> {
    match Payload::read(home, harness) {
        Err(error) => (![ConstitutionAltered, LayerMissing].contains(&error.code)).then_some(error),
        Ok(_) => (home.has(layout::SOUL) == Ok(false))
            .then(|| Error::new(NotInitialized, "this home has no persona yet").hint("run `mosaic init`")),
    }
}

/// Tells the user of each switch that keeps a link, made or only planned, from a bare start.
pub(crate) fn warn_of_hidden_link(store: &Store, harness: Harness) -> Result<()> {
    let config_dir = link::config_dir_of(store, harness)?;
    let no_arguments = LaunchArgs::default();
    let scene = Scene::new(&config_dir, &no_arguments, true);
    let faults = match assess(store, harness)? {
        Assessment { link: LinkState::Unlinked, .. } => {
            scene.blockers(switches_here(store, harness)?).iter().map(Fault::of).collect()
        }
        linked => linked.faults,
    };
    for fault in faults.iter().filter(|fault| fault.kind == FaultKind::Switch && fault.bare.any()) {
        let message = format!("a bare `{harness}` gets {}: {}", fault.bare, fault.describe(store.context));
        store.notify(Notice { code: NoticeCode::Delivery, message, path: fault.path.clone() });
    }
    Ok(())
}

/// Lists the rows of a harness's table of switches.
pub fn switch_ids(harness: Harness) -> Result<Vec<&'static str>> {
    Ok(harness.driver()?.switches.iter().map(|switch| switch.id).collect())
}

impl Fault {
    /// Returns where the row of the harness's table that found this fault looks.
    pub(crate) fn place(&self, harness: Harness) -> Option<SwitchPlace> {
        let mut switches = harness.driver().ok()?.switches.iter();
        switches.find(|switch| self.switches.iter().any(|id| id == switch.id)).map(|switch| switch.place)
    }
}
