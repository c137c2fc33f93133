//! All that the user has set up in one harness.

use std::path::Path;

use super::report::UnmovedSetting;
use crate::base::fs;
use crate::delivery::link;
use crate::harness::Harness;
use crate::harness::driver::own::{OwnAsset, OwnAssets};
use crate::harness::driver::own_server::OwnServer;
use crate::harness::own_instructions::{self, OwnInstructions};
use crate::home::catalog::path_scope::PathScope;
use crate::home::store::Store;
use crate::{Error, Result};

pub(super) struct Belongings {
    pub harness: Harness,
    pub instructions: OwnInstructions,
    pub assets: Vec<OwnAsset>,
    pub servers: Vec<OwnServer>,
    pub unmoved: Vec<UnmovedSetting>,
    /// What could not be read. It stops nothing else.
    pub problems: Vec<Error>,
}

impl Belongings {
    /// Looks at every harness that this machine has. Even one that is not imported from may read another's files.
    pub(super) fn of_all(store: &Store) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for harness in Harness::supported() {
            let mut own = Self::of(store, harness)?;
            // A file that several harnesses read belongs to the first.
            let is_taken = |path: &Path| {
                let of = |other: &Self| {
                    other.assets.iter().any(|asset| asset.path == path)
                        || other.instructions.read.iter().any(|file| file.path == path)
                };
                all.iter().any(of)
            };
            own.assets.retain(|asset| !is_taken(&asset.path));
            own.instructions.read.retain(|file| !is_taken(&file.path));
            all.push(own);
        }
        Ok(all)
    }

    fn of(store: &Store, harness: Harness) -> Result<Self> {
        let own = harness.driver()?.own;
        let config_dir = link::config_dir_of(store, harness)?;
        let OwnAssets { found: mut assets, mut problems, .. } = own.assets_in(&config_dir);
        let home = fs::resolve(store.fs, store.root())?;
        let is_foreign = |path: &Path| fs::resolve(store.fs, path).is_ok_and(|real| !real.starts_with(&home));
        assets.retain(|asset| is_foreign(&asset.path));

        let mut instructions = own_instructions::of(store, harness);
        instructions.read.retain(|file| is_foreign(&file.path) && !PathScope::is_in(&file.text));
        problems.append(&mut instructions.problems);
        let servers = (own.servers)(&config_dir).map_err(|error| problems.push(error)).unwrap_or_default();
        let unmoved = own.unmoved.iter().filter_map(|setting| {
            Some(UnmovedSetting { harness, what: setting.what.to_owned(), path: setting.find(&config_dir)? })
        });
        Ok(Self { harness, instructions, assets, servers, unmoved: unmoved.collect(), problems })
    }
}
