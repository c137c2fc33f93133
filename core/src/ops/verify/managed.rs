//! Settings that an administrator made for the whole machine, which reach a harness in any home.

use std::path::{Path, PathBuf};

use super::{Probe, scratch};
use crate::Result;
use crate::base::fs::{self, Fs, Kind};
use crate::base::text;

/// Says why starting this harness could reach a real provider or start someone's program, if it could.
pub(super) fn hazard(fs: &dyn Fs, probe: &Probe) -> Option<String> {
    let search = || -> Result<Option<String>> {
        for path in files(fs, probe)? {
            let found = scratch::read(fs, &path)?.unwrap_or_default();
            let mut keys = found.as_object().into_iter().flat_map(|fields| fields.keys());
            if let Some(key) = keys.find(|key| !probe.inert_keys.contains(&key.as_str())) {
                return Ok(Some(format!(
                    "`{key}` in {} would apply in the scratch home too",
                    path.display()
                )));
            }
        }
        Ok(None)
    };
    search().unwrap_or_else(|error| Some(format!("machine-wide settings cannot be checked: {error}")))
}

fn files(fs: &dyn Fs, probe: &Probe) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in probe.machine_settings.iter().map(Path::new) {
        if fs::kind_of(fs, &fs::resolve(fs, path)?)? == Some(Kind::Dir) {
            files.extend(text::names_in(fs, path, ".json")?.iter().map(|name| path.join(name)));
        } else {
            files.push(path.to_owned());
        }
    }
    Ok(files)
}
