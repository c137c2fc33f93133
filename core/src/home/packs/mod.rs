//! The packs that a home has installed, and which of them hold in a folder.

pub(crate) mod lock;
pub(crate) mod receipt;
mod scope;

use std::collections::BTreeMap;
use std::path::Path;

pub(crate) use scope::Locator;

use self::receipt::Receipt;
use super::layout;
use super::mcp_server::McpServer;
use super::pack_address::PackAddress;
use super::pack_settings::{Declaration, Declarations, check_name};
use super::store::Store;
use crate::base::fs::{self, Fs, Kind};

/// In a pack's server, these stand for the installed pack's folder.
pub(crate) const ROOT_VARIABLES: [&str; 2] = ["${PACK_ROOT}", "${CLAUDE_PLUGIN_ROOT}"];

/// Which packs count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Those that hold in the working folder.
    Here,
    All,
}

/// Returns a pack's folder, by its path in the home.
pub(crate) fn folder_of(name: &str) -> String {
    format!("{}/{name}", layout::PACKS)
}

/// Splits a path in the home into the pack that it belongs to and its path there.
pub(crate) fn split(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix(layout::PACKS)?.strip_prefix('/')?.split_once('/')
}

/// Lists the packs that are both declared and installed, in order. It takes no lock, and reads none of the records.
pub(crate) fn installed(fs: &dyn Fs, home: &Path) -> Vec<Declaration> {
    let entries = fs.list(&home.join(layout::PACKS)).unwrap_or_default().into_iter();
    let folders: Vec<_> = entries.filter(|(_, kind)| *kind == Kind::Dir).map(|(name, _)| name).collect();
    if folders.is_empty() {
        return Vec::new();
    }
    match Declarations::read(fs, home) {
        Ok(declared) => declared.0.into_iter().filter(|pack| folders.contains(&pack.name)).collect(),
        // A slip in the settings must not switch a team's rules off, so every pack holds until it is corrected.
        Err(_) => folders.into_iter().filter(|name| check_name(name).is_ok()).map(unscoped).collect(),
    }
}

fn unscoped(name: String) -> Declaration {
    let folder = PackAddress::Folder(folder_of(&name));
    Declaration::of(name, folder)
}

/// Lists the installed packs within a reach, in order.
pub(crate) fn within(store: &Store, reach: Reach) -> Vec<Declaration> {
    let locator = Locator::new(store.fs, store.context);
    let mut packs = store.recall("installed", || installed(store.fs, store.root()));
    packs.retain(|pack| reach == Reach::All || locator.holds_here(pack));
    packs
}

/// Names a list of packs, for [`Store::recall`].
pub(crate) fn key_of(packs: &[Declaration]) -> String {
    packs.iter().flat_map(|pack| [&pack.name, "/"]).collect()
}

/// Writes settings under which these packs hold everywhere, for a copy of the home. They name no source.
pub(crate) fn settings_for_copy(packs: &[Declaration]) -> String {
    packs.iter().map(|pack| format!("\n[packs.{0}]\nsource = \"./{0}\"\n", pack.name)).collect()
}

/// Whether a name is what running a skill's script or opening a folder leaves behind, and so no edit.
pub(crate) fn is_litter(name: &str) -> bool {
    fs::is_junk(name) || name == "__pycache__"
}

/// Lists the servers of those packs that the user trusts, each with its pack. The later pack wins a name.
pub(crate) fn servers<'a>(
    store: &Store,
    packs: &'a [Declaration],
) -> BTreeMap<String, (McpServer, &'a Declaration)> {
    let mut servers = BTreeMap::new();
    for pack in packs {
        let Some(receipt) = Receipt::read(store, &pack.name).ok().flatten().filter(|receipt| receipt.trusted)
        else {
            continue;
        };
        let root = store.path(&folder_of(&pack.name)).display().to_string();
        for (name, mut server) in receipt.servers {
            for word in server.args.iter_mut().chain(server.env.values_mut()).chain([&mut server.command]) {
                *word =
                    ROOT_VARIABLES.iter().fold(word.clone(), |word, variable| word.replace(variable, &root));
            }
            servers.insert(name, (server, pack));
        }
    }
    servers
}

/// Lists the gates that the installed packs add, which the user's own files may cite too.
pub(crate) fn gates(store: &Store) -> Vec<String> {
    let receipts = installed(store.fs, store.root())
        .into_iter()
        .filter_map(|pack| Receipt::read(store, &pack.name).ok()?);
    receipts.flat_map(|receipt| receipt.gates).collect()
}
