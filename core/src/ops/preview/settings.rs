//! The settings and the packs' receipts as the page gets them. They are written afresh from names and numbers, since the
//! real ones hold keys, and so do the errors that quote them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::files::WITHHELD;
use super::new_file::NewFile;
use crate::base::digest::Digest;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::record::Record;
use crate::base::text;
use crate::harness::Harness;
use crate::harness::driver::fit::Fit;
use crate::home::layout;
use crate::home::mcp_server::McpServer;
use crate::home::pack_settings::{Declaration, Declarations};
use crate::home::packs::lock::Resolution;
use crate::home::packs::receipt::{Receipt, Runnable};
use crate::home::packs::{self, Locator, Reach};
use crate::home::settings::Settings;
use crate::home::sound_servers::SoundServers;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::{Code, Error, Result};

/// Whether a harness can send a header depends on where its value has variables and dollar signs.
const HEADER_STAND_INS: [&str; 6] = [
    WITHHELD,
    "$withheld",
    "${WITHHELD}",
    "Bearer ${WITHHELD}",
    "withheld ${WITHHELD}",
    "$withheld ${WITHHELD}",
];

/// Gives the page's settings, with its working folder inside or outside one pack's scope. Writes nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewScopeRequest {
    pub pack: String,
    pub holds: bool,
}

impl Operation for PreviewScopeRequest {
    const NAME: &str = "previewScope";
    type Response = NewFile;

    fn run(self, store: &Store) -> Result<NewFile> {
        if !packs::within(store, Reach::All).iter().any(|pack| pack.name == self.pack && pack.is_scoped()) {
            let message = format!("no installed pack with a scope is named {:?}", self.pack);
            return Err(Error::new(Code::NotFound, message).hint("`mosaic pack list` names the packs"));
        }
        Ok(NewFile { path: layout::SETTINGS.to_owned(), text: written(store, Some(&self), &mut Vec::new())? })
    }
}

/// The guard judges a command by where it runs, and agents run in a project.
pub(super) fn project_folder(store: &Store) -> PathBuf {
    store.context.user_home().unwrap_or_else(|_| "/".into()).join("project")
}

/// A pack that holds in the working folder holds in [`project_folder`], unless `change` says otherwise.
pub(super) fn written(
    store: &Store,
    change: Option<&PreviewScopeRequest>,
    left_out: &mut Vec<String>,
) -> Result<String> {
    let mut text = format!("[budget]\ntokens = {}\n", budget(store));
    let locator = Locator::new(store.fs, store.context);
    let installed = packs::within(store, Reach::All);
    for pack in &installed {
        text += &packs::settings_for_copy(std::slice::from_ref(pack));
        if pack.is_scoped() {
            let changed = change.filter(|change| change.pack == pack.name);
            let holds = changed.map_or_else(|| locator.holds_here(pack), |change| change.holds);
            let folder = if holds { project_folder(store) } else { "/elsewhere".into() };
            text += &format!("when-dir = [{}]\n", toml_edit::Value::from(folder.display().to_string()));
        }
    }
    let declared = Declarations::read(store.fs, store.root()).unwrap_or_default().0;
    for Declaration { name, .. } in declared.iter().filter(|pack| !installed.contains(pack)) {
        left_out.push(format!("The pack {name} is not installed; `mosaic pack install` installs it."));
    }

    let SoundServers { servers, faults } = SoundServers::read(store.fs, store.root()).unwrap_or_else(|_| {
        left_out.push("The settings have a mistake, so their servers are left out.".to_owned());
        SoundServers::default()
    });
    for name in faults.keys() {
        left_out.push(format!("The server {name} is left out, as its settings are incomplete or mistaken."));
    }
    for (name, server) in &servers {
        let table = toml_edit::ser::to_string(&stand_in(server))
            .map_err(|cause| Error::new(Code::Internal, cause.to_string()))?;
        text += &format!("\n[mcp.{name}]\n{table}");
    }
    Ok(text)
}

fn budget(store: &Store) -> u32 {
    let text_of = |name| text::read(store.fs, &store.path(name)).ok().flatten().unwrap_or_default();
    // A server that is incomplete says nothing of the budget.
    let settings = Settings::read(store.fs, store.root()).or_else(|error| {
        match text_of(layout::LOCAL_SETTINGS).contains("budget") {
            true => Err(error),
            false => Settings::unchecked(&text_of(layout::SETTINGS), &store.path(layout::SETTINGS)),
        }
    });
    let settings = settings.unwrap_or_else(|error| {
        let message =
            "the default budget is shown, because the settings have a mistake; `mosaic config show` names it";
        store.notify(Notice { path: error.path, ..Notice::new(NoticeCode::Skipped, message) });
        Settings::default()
    });
    settings.budget.tokens
}

/// Makes a server that each harness treats as it does the real one. It has none of the real one's values, and only the
/// names of the headers that some harness goes without.
fn stand_in(server: &McpServer) -> McpServer {
    let is_remote = server.url.is_some();
    let bare = McpServer {
        command: if is_remote { String::new() } else { WITHHELD.to_owned() },
        url: is_remote.then(|| format!("https://{WITHHELD}")),
        harnesses: server.harnesses.clone(),
        ..McpServer::default()
    };
    let with_header = |name: &str, value: &str| {
        fits(&McpServer { headers: [(name.to_owned(), value.to_owned())].into(), ..bare.clone() })
    };
    let headers = server.headers.iter().filter_map(|(name, value)| {
        let real = Some(with_header(name, value)).filter(|real| *real != fits(&bare))?;
        let [.., most_demanding] = HEADER_STAND_INS;
        let alike = HEADER_STAND_INS.into_iter().find(|value| with_header(name, value) == real);
        Some((name.clone(), alike.unwrap_or(most_demanding).to_owned()))
    });
    McpServer { headers: headers.collect(), ..bare.clone() }
}

fn fits(server: &McpServer) -> Vec<Fit> {
    Harness::supported().flat_map(Harness::driver).map(|driver| driver.servers.fit(server)).collect()
}

/// Keeps what the page's answers depend on: the pack's gates, its servers' stand-ins and the user's trust.
pub(super) fn receipt(store: &Store, pack: &str) -> Result<Option<(String, String)>> {
    let Ok(Some(real)) = Receipt::read(store, pack) else { return Ok(None) };
    let withheld = |run: Runnable| Runnable { detail: WITHHELD.to_owned(), ..run };
    let receipt = Receipt {
        resolution: Resolution {
            source: WITHHELD.to_owned(),
            reference: None,
            path: String::new(),
            only: Vec::new(),
            tag: false,
            commit: None,
            digest: Digest::of(""),
        },
        description: real.description,
        gates: real.gates,
        servers: real.servers.iter().map(|(name, server)| (name.clone(), stand_in(server))).collect(),
        runs: real.runs.into_iter().take(1).map(withheld).collect(),
        trusted: real.trusted,
        left_out: Vec::new(),
    };
    Ok(Some((Receipt::path(pack)?.to_string(), text::lossy(&receipt.encode()?))))
}
