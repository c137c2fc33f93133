//! What a linked plugin loads in place of its link's files, in a folder where a scoped pack holds.

use std::path::Path;

use serde_json::Value;

use super::launch_files;
use crate::Result;
use crate::base::host::Host;
use crate::harness::Harness;
use crate::harness::driver::calls::Calls;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::plugin::Plugin;
use crate::harness::driver::routes::{Launch, Payload};
use crate::home::store::Store;

/// A hook ends long before its session, so a lease would keep nothing. Files that are pruned come back with the next refresh.
struct WithoutLeases;

impl Host for WithoutLeases {
    fn hold(&self, _folder: &Path) -> Result<()> {
        Ok(())
    }
}

/// Puts the files that a launch here would use in place, and returns their paths under the names of the plugin's set-up.
pub(crate) fn provide(
    store: &Store,
    harness: Harness,
    plugin: &Plugin,
    config_dir: &ConfigDir,
    payload: &Payload,
) -> Result<Value> {
    let root = launch_files::root(store)?;
    let mut launch = Launch::new(Calls::linked(harness, store.context, store.root(), ""), root.clone());
    let paths = plugin.set_up_files(config_dir, payload, &mut launch);
    launch_files::provide(store, &root, &launch.files, &launch.symlinks, &WithoutLeases).map(|()| paths)
}
