//! `pack install`.

use serde::{Deserialize, Serialize};

use super::proposal::{Agreement, Proposal};
use super::report::{PackReport, TrustPrompt};
use super::standing::{self, PackState};
use crate::base::notice::{Notice, NoticeCode};
use crate::home::layout;
use crate::home::pack_address::PackAddress;
use crate::home::pack_settings::Declarations;
use crate::home::packs;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::sources::pack::{Pack, Wanted};
use crate::{Code, Error, Result};

/// Installs exactly what `mosaic.lock` records, or fails and changes nothing. It never changes the lock.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackInstallRequest {
    /// Without names, it installs every pack, and removes those that the settings no longer declare.
    pub names: Vec<String>,
    /// Take commits only from this machine's cache.
    pub offline: bool,
    /// Agree to all that would run a program or send something.
    pub trust: bool,
    pub dry_run: bool,
    #[serde(skip)]
    pub prompt: Option<TrustPrompt>,
}

impl Operation for PackInstallRequest {
    const NAME: &str = "packInstall";
    type Response = PackReport;

    fn run(self, store: &Store) -> Result<PackReport> {
        let mut proposal = Proposal::begin(store)?;
        proposal.moves_lock = false;
        for declared in proposal.choose(&self.names)? {
            let wanted =
                match proposal.locked.packs.get(&declared.name).filter(|locked| locked.answers(&declared)) {
                    _ if matches!(declared.source, PackAddress::Builtin(_)) => {
                        Wanted::Latest { locked: None }
                    }
                    Some(locked) => Wanted::Locked { locked, offline: self.offline },
                    None => return Err(unlocked(store, &declared.name)),
                };
            if store.read(|_| Ok(standing::state_of(store, &declared, &proposal.locked).0))?
                == PackState::Current
            {
                proposal.keep(&declared)?;
            } else {
                let pack = Pack::fetch(store, &declared, wanted)?;
                proposal.install(&declared, pack)?;
            }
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

fn unlocked(store: &Store, name: &str) -> Error {
    let message = format!("this does not record the pack {name} as {} declares it", layout::SETTINGS);
    Error::new(Code::LockMismatch, message)
        .at(store.path(layout::PACK_LOCK))
        .hint(format!("run `mosaic pack update {name}`, which locks it; nothing was changed"))
}

/// Installs the packs that a restored home declares and lacks. A mistake in the settings is for `doctor` to report.
pub(crate) fn restore(store: &Store, dry_run: bool) -> Result<()> {
    let installed = packs::installed(store.fs, store.root());
    let declared = Declarations::read(store.fs, store.root()).unwrap_or_default().0;
    let names: Vec<_> =
        declared.into_iter().filter(|pack| !installed.contains(pack)).map(|pack| pack.name).collect();
    let say = |message: String| store.notify(Notice::new(NoticeCode::Pack, message));
    if !names.is_empty() && dry_run {
        say(format!("would install the packs in {}: {}", layout::PACK_LOCK, names.join(", ")));
    } else if !names.is_empty() {
        let report =
            PackInstallRequest { names, ..PackInstallRequest::default() }.run(store).map_err(|error| {
                Error {
                    message: format!(
                        "the home is set up, but its packs are not installed: {}",
                        error.message
                    ),
                    hint: Some(format!(
                        "{}; then run `mosaic pack install`",
                        error.hint.as_deref().unwrap_or("fix the cause")
                    )),
                    ..error
                }
            })?;
        for change in report.packs {
            let name = &change.pack.name;
            say(match change.newly_runs.is_empty() {
                true => format!("installed the pack {name}"),
                false => format!(
                    "installed the pack {name}; what it would run is off until `mosaic pack install {name} --trust`"
                ),
            });
        }
    }
    Ok(())
}
