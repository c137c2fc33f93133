//! Packs on which the settings, the lock and the installed files disagree, and those that a repository goes without.

use crate::checks::{Finding, FindingCode, Findings};
use crate::home::layout::{PACK_LOCK, SETTINGS};
use crate::home::pack_address::PackAddress;
use crate::home::pack_settings::{Declaration, Declarations};
use crate::home::packs;
use crate::home::packs::lock::PackLock;
use crate::home::packs::receipt::Receipt;
use crate::home::store::Store;
use crate::ops::pack::expected::{self, Shortfall};
use crate::ops::pack::standing::{self, PackState};

/// Settings that cannot be read have a finding of their own.
pub(super) fn check(store: &Store, home_only: bool, findings: &mut Findings) {
    let Ok(declared) = Declarations::read(store.fs, store.root()) else { return };
    if let Some(lock) = findings.unless_failed(FindingCode::SettingsInvalid, PackLock::read(store)) {
        declared.0.iter().for_each(|pack| check_one(store, pack, &lock, findings));
    }
    for name in findings.read(Receipt::names(store)).iter().filter(|name| declared.get(name).is_none()) {
        let message = format!(
            "the pack {name} is installed, and does not hold, because {SETTINGS} no longer declares it"
        );
        let fix = format!("run `mosaic pack remove {name}`");
        findings
            .push(Finding::new(FindingCode::PackStale, message, fix).at(store.path(&packs::folder_of(name))));
    }
    if !home_only {
        let shortfalls = expected::shortfalls(store, &packs::installed(store.fs, store.root()));
        for Shortfall { path, message, fix } in
            findings.unless_failed(FindingCode::SettingsInvalid, shortfalls).unwrap_or_default()
        {
            findings.push(Finding::new(FindingCode::PackExpected, message, fix).at(path));
        }
    }
}

fn check_one(store: &Store, pack: &Declaration, lock: &PackLock, findings: &mut Findings) {
    const INSTALL: &str = "run `mosaic pack install`";
    let name = &pack.name;
    let is_builtin = matches!(pack.source, PackAddress::Builtin(_));
    let (state, edit) = standing::state_of(store, pack, lock);
    let fault = match state {
        PackState::Current => None,
        PackState::Missing => Some((
            FindingCode::PackMissing,
            "is not installed, so none of its rules hold".to_owned(),
            INSTALL.to_owned(),
        )),
        PackState::Unlocked if is_builtin => Some((
            FindingCode::PackStale,
            "is not built into this Mosaic as it is declared".to_owned(),
            "see `mosaic pack list` for those that are".to_owned(),
        )),
        PackState::Unlocked => Some((
            FindingCode::PackStale,
            format!("is not in {PACK_LOCK} as it is declared here"),
            format!("run `mosaic pack update {name}`"),
        )),
        PackState::Stale if is_builtin => Some((
            FindingCode::PackStale,
            "is not installed as this Mosaic has it".to_owned(),
            INSTALL.to_owned(),
        )),
        PackState::Stale => Some((
            FindingCode::PackStale,
            format!("is not installed as {PACK_LOCK} records it"),
            INSTALL.to_owned(),
        )),
        PackState::Edited => Some((
            FindingCode::PackEdited,
            "was changed here".to_owned(),
            format!("{INSTALL}, which saves your version; rules of your own belong in policy/"),
        )),
    };
    let settings = store.path(SETTINGS);
    if let Some((code, fault, fix)) = fault {
        findings.push(
            Finding::new(code, format!("the pack {name} {fault}"), fix)
                .at(edit.as_ref().unwrap_or(&settings)),
        );
    }
    if pack.source.has_login() {
        let message =
            format!("the source of the pack {name} holds a password, and this file is meant to be shared");
        findings.push(
            Finding::new(FindingCode::Secret, message, "take it out, and give it to git's credential helper")
                .at(&settings),
        );
    }
    if Receipt::read(store, name).is_ok_and(|receipt| receipt.is_some_and(|receipt| receipt.awaits_trust())) {
        let message = format!("the servers, inline shell and pre-approved tools of the pack {name} are off");
        let fix = format!(
            "`mosaic pack list` shows them, and `mosaic pack install {name} --trust` switches them on"
        );
        findings.push(Finding::new(FindingCode::PackUntrusted, message, fix).at(settings));
    }
}

/// A fault in a pack's own text is its author's to correct, since an edit here would be replaced.
pub(super) fn blame_author(store: &Store, finding: &mut Finding) {
    let in_home = finding.path.as_deref().and_then(|path| path.strip_prefix(store.root()).ok()?.to_str());
    if let Some((name, _)) =
        in_home.and_then(packs::split).filter(|_| finding.code != FindingCode::PackEdited)
    {
        finding.message = format!("in the pack {name}: {}", finding.message);
        finding.fix =
            format!("ask its author to correct it, or leave that part out with `only` ({})", finding.fix);
    }
}
