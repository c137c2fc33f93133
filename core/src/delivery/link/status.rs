//! How a link's own files stand against what the home calls for. Asking changes nothing.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::item::LinkChange;
use super::plan::LinkPlan;
use super::program;
use super::record::LinksRecord;
use crate::Result;
use crate::base::text;
use crate::delivery::fault::{Fault, FaultKind, Loss};
use crate::harness::driver::calls::Calls;
use crate::harness::driver::config_dir::{ConfigDir, values_at};
use crate::harness::driver::routes::{LINKED_CONTRACT, Payload};
use crate::harness::driver::switches::{Hides, LinkPart, Switch, SwitchPlace};
use crate::harness::{Harness, edit};
use crate::home::entry::Entry;
use crate::home::layout::{LINK_FILES, PROGRAM, STATE};
use crate::home::store::{Home, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum LinkState {
    Unlinked,
    Current,
    /// An item differs from what the home now calls for. A refresh fixes it.
    Stale,
    /// An item was deleted. `link` fixes it.
    Missing,
    /// A file or a setting of the user's, or of the project in the working folder, hides the link.
    Shadowed,
    /// The binary that the hooks call is gone, so the guard refuses every call. `link` fixes it.
    ProgramMissing,
}

pub(crate) struct LinkStatus {
    /// This is never `Shadowed`, which only the whole assessment can tell.
    pub state: LinkState,
    /// Whether the link was made with `--allow-git`.
    pub allow_git: bool,
    pub faults: Vec<Fault>,
    /// Whether the current contract arrives only if the start hook runs, because no current copy is in place.
    pub relies_on_hook: bool,
}

pub(crate) fn status(store: &Store, harness: Harness) -> Result<LinkStatus> {
    store.read(|home| status_in(home, harness))
}

/// Does what [`status`] does, for a caller that holds the lock.
pub(crate) fn status_in(home: &Home, harness: Harness) -> Result<LinkStatus> {
    let store = home.store;
    let config_dir = super::config_dir_of(store, harness)?;
    let (record, mut obstacle) = match LinksRecord::read(store) {
        Ok(record) => (record, None),
        Err(error) => (LinksRecord { home: store.root().to_owned(), ..LinksRecord::default() }, Some(error)),
    };
    let mut plan = LinkPlan::new(record);
    let folders = plan.last.folders(harness);
    let allow_git = folders.get(&config_dir.dir).is_some_and(|consent| consent.allow_git);
    let relink = format!("run `mosaic link {harness}`");
    let mut faults = Vec::new();

    let is_orphan = plan.find_orphan(store, harness, &config_dir).is_some();
    if !is_orphan && !folders.contains_key(&config_dir.dir) {
        faults.extend(obstacle.map(|error| Fault::from_error(FaultKind::Unreadable, error)));
        return Ok(LinkStatus { state: LinkState::Unlinked, allow_git, faults, relies_on_hook: false });
    }
    let copy = LinkedCopy::of(home, harness, &config_dir);
    let has_program = program::is_present(store);
    if is_orphan && obstacle.is_none() && has_program {
        let cause = "a link is here, but this home has lost its record";
        let fault = Fault::new(FaultKind::Stale, Some(config_dir.dir.clone()), cause, &relink);
        faults.push(Fault { bare: copy.loss_unless_refreshed(), ..fault });
    } else if !is_orphan {
        obstacle = plan.link_in(home, harness, folders, Some(&config_dir.dir)).err();
    }
    if !is_orphan && !plan.next.folders(harness).contains_key(&config_dir.dir) {
        // Another home has taken the link over.
        return Ok(LinkStatus { state: LinkState::Unlinked, allow_git, faults, relies_on_hook: false });
    }
    let state_folder = plan.last.home.join(STATE);
    let changes = plan.changes.iter().map(|(_, change)| change);
    let here: Vec<_> = changes
        .filter(|change| [&config_dir.dir, &state_folder].iter().any(|dir| change.file.path.starts_with(dir)))
        .collect();
    faults.extend(faults_in(&here, harness.driver()?.switches, &config_dir.dir, &relink));
    if !has_program {
        let cause = "the program that the link's hooks call is gone";
        let fault = Fault::new(FaultKind::ProgramMissing, Some(store.path(PROGRAM)), cause, &relink);
        faults.push(Fault { bare: Hides::Guard.into(), ..fault });
    }
    // Where the whole link cannot be planned, a refresh still renews the contract alone.
    let spares_text = obstacle.is_some() && !is_orphan && Payload::read_text_for_link(home, harness).is_ok();
    if let Some(error) = obstacle.or_else(|| plan.foresee(store).err().filter(|_| !here.is_empty())) {
        let bare = if spares_text { Loss::default() } else { copy.loss_unless_refreshed() };
        faults.push(Fault { bare, ..Fault::from_error(FaultKind::Unrefreshable, error) });
    }

    let has = |kind| faults.iter().any(|fault: &Fault| fault.kind == kind);
    let state = match () {
        () if has(FaultKind::Missing) => LinkState::Missing,
        () if has(FaultKind::ProgramMissing) => LinkState::ProgramMissing,
        () if faults.is_empty() => LinkState::Current,
        () => LinkState::Stale,
    };
    let lacks_symlink = here.iter().any(
        |change| matches!(&change.file.after, Entry::Symlink { target } if target.ends_with(LINKED_CONTRACT)),
    );
    Ok(LinkStatus { state, allow_git, faults, relies_on_hook: lacks_symlink || copy != LinkedCopy::Current })
}

/// The contract as the link holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LinkedCopy {
    Current,
    Old,
    /// The link has none, because its start hook sends the contract.
    Absent,
}

impl LinkedCopy {
    fn of(home: &Home, harness: Harness, config_dir: &ConfigDir) -> Self {
        let host_file = harness.driver().ok().and_then(|driver| driver.routes.host_file());
        let in_state = || home.store.path(LINK_FILES).join(harness.name()).join(LINKED_CONTRACT);
        let path = host_file.map_or_else(in_state, |name| config_dir.dir.join(name));
        let text = config_dir.text(&path).ok().flatten().unwrap_or_default();
        if host_file.is_some() && matches!(edit::block::find(&text, &path), Ok(None)) {
            Self::Absent
        } else if Payload::read_text_for_link(home, harness)
            .is_ok_and(|payload| text.contains(&payload.contract))
        {
            Self::Current
        } else {
            Self::Old
        }
    }

    fn loss_unless_refreshed(self) -> Loss {
        Loss { contract: self == Self::Old, guard: false }
    }
}

/// Makes a fault of each change that costs a bare start something. The start hook makes the other changes by itself, so
/// one of them stands for all.
fn faults_in(changes: &[&LinkChange], switches: &[Switch], dir: &Path, fix: &str) -> Vec<Fault> {
    let fault = |change: &LinkChange, cause| {
        let path = Some(change.file.path.clone());
        match change.was_missing {
            true => Fault::new(FaultKind::Missing, path, "this part of the link is missing", fix),
            false => Fault::new(FaultKind::Stale, path, cause, fix),
        }
    };
    let damage = |switch: &Switch| {
        let SwitchPlace::Part(part) = switch.place else { return None };
        let change =
            changes.iter().find(|change| part.holds(dir, &change.file.path) && is_damage(change, part))?;
        Some(Fault {
            switches: vec![switch.id.to_owned()],
            bare: switch.bare.into(),
            ..fault(change, switch.cause)
        })
    };
    let mut faults: Vec<_> = switches.iter().filter_map(damage).collect();
    if faults.is_empty() {
        let worst = changes.iter().find(|change| change.was_missing).or(changes.first());
        faults.extend(worst.map(|change| fault(change, "this part of the link is stale")));
    }
    faults
}

/// A file that Mosaic wrote earlier still works, so only its absence or someone's edit counts. In a file of the user's,
/// any difference in Mosaic's values does.
fn is_damage(change: &LinkChange, part: LinkPart) -> bool {
    let Some(key) = part.key else { return change.was_missing || change.saves };
    let path = &change.file.path;
    let values = |entry: &Entry| -> Vec<(String, Value)> {
        let text = text::Document::decode_lossy(entry.bytes().unwrap_or_default()).into_text();
        let is_toml = path.extension().is_some_and(|extension| extension == "toml");
        let settings = if is_toml { text::toml::parse(&text, path) } else { edit::json::parse(&text, path) };
        let settings = settings.unwrap_or_default();
        values_at(&settings, key).into_iter().map(|(keys, value)| (keys.join("."), value.clone())).collect()
    };
    let found = values(&change.file.before);
    !values(&change.file.after).iter().all(|wanted| found.contains(wanted))
}

/// Returns the program and arguments by which a link calls the guard.
pub(crate) fn guard_command(store: &Store, harness: Harness) -> Vec<String> {
    Calls::new(harness, &store.path(PROGRAM), store.root(), "").guard()
}
