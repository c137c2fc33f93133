//! Each skill, command, subagent, scoped instruction and server, and what each harness makes of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::assessment::Assessment;
use super::link::{self, LinkState};
use crate::base::fs;
use crate::harness::Harness;
use crate::harness::driver::fit::Fit;
use crate::harness::driver::routes::Payload;
use crate::home::catalog::{Asset, AssetKind};
use crate::home::pack_settings::Declaration;
use crate::home::packs::{self, Reach};
use crate::home::store::Home;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct AssetRow {
    pub kind: AssetKind,
    pub name: String,
    /// The pack that it comes from, unless it is the home's own.
    pub pack: Option<String>,
    /// A server has no file of its own.
    pub path: Option<PathBuf>,
    pub fits: Vec<HarnessFit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HarnessFit {
    pub harness: Harness,
    pub fit: Fit,
}

/// Makes a row for each asset of the catalog, in its order, and then for each server.
pub(crate) fn rows(home: &Home, payload: &Payload, present: &[Assessment]) -> Vec<AssetRow> {
    let of_asset = |asset: &Asset| AssetRow {
        kind: asset.kind,
        name: asset.name.clone(),
        pack: asset.pack.clone(),
        path: Some(asset.file.clone()),
        fits: Vec::new(),
    };
    let of_server = |name: &String| AssetRow {
        kind: AssetKind::Server,
        name: name.clone(),
        pack: payload.server_packs.get(name).map(|pack| pack.name.clone()),
        path: None,
        fits: Vec::new(),
    };
    let assets = payload.catalog.assets.iter().map(|asset| of_asset(asset));
    let mut rows: Vec<_> = assets.chain(payload.servers.keys().map(of_server)).collect();
    let scoped = packs::within(home.store, Reach::Here).into_iter().filter(Declaration::is_scoped);
    let scoped: Vec<_> = scoped.map(|pack| Some(pack.name)).collect();
    for assessment in present {
        let harness = assessment.harness;
        let (Ok(driver), Ok(config_dir)) = (harness.driver(), link::config_dir_of(home.store, harness))
        else {
            continue;
        };
        let is_linked = assessment.link != LinkState::Unlinked;
        let own_or = |own: Option<PathBuf>, fit| own.map_or(fit, |path| Fit::Own { path });
        let fits = driver.assets.ship(&config_dir, payload, is_linked).fits.into_iter();
        let fits = fits.map(|(asset, fit)| own_or(driver.own.twin_of(&config_dir, &asset), fit));
        let own_servers = (!payload.servers.is_empty()).then(|| (driver.own.servers)(&config_dir).ok());
        let own_servers = own_servers.flatten().unwrap_or_default();
        let fits = fits.chain(payload.servers.iter().map(|(name, server)| {
            let stands_in = driver.own.own_server_wins || !server.is_for(harness.name());
            let own = own_servers.iter().find(|own| own.name == *name && stands_in);
            own_or(own.map(|own| own.file.clone()), driver.servers.fit(server))
        }));
        for (row, fit) in rows.iter_mut().zip(fits) {
            let fit = match fit {
                Fit::Delivered | Fit::DeliveredWithout { .. }
                    if !is_linked && driver.routes.launch_needs_link() =>
                {
                    Fit::unsupported(format!("it needs `mosaic link {harness}`"))
                }
                // The hook after a tool call goes by the folder, as a plugin does.
                fit if row.kind != AssetKind::Instruction
                    && driver.plugin.is_none()
                    && scoped.contains(&row.pack) =>
                {
                    outside_the_link(fit, driver.routes.launch_needs_link(), is_linked)
                }
                fit => fit,
            };
            row.fits.push(HarnessFit { harness, fit });
        }
    }
    rows
}

/// A link is one set of files for every folder, so it has nothing of a scoped pack's.
fn outside_the_link(fit: Fit, launch_needs_link: bool, is_linked: bool) -> Fit {
    let mut parts = match fit {
        Fit::Delivered => Vec::new(),
        Fit::DeliveredWithout { parts } => parts,
        Fit::Own { .. } | Fit::Unsupported { .. } => return fit,
    };
    if launch_needs_link {
        return Fit::unsupported(
            "its pack has a scope, and this comes only through a link, which is the same in every folder",
        );
    }
    parts.extend(is_linked.then(|| "delivery on a bare start, because its pack has a scope".to_owned()));
    Fit::without(parts)
}

impl AssetRow {
    /// Whether a harness's own file is this very one, as in a home whose skills were linked into it by hand.
    pub(crate) fn is_at(&self, fs: &dyn fs::Fs, own: &std::path::Path) -> bool {
        self.path.as_ref().is_some_and(|path| fs::resolve(fs, path).ok() == fs::resolve(fs, own).ok())
    }
}
