//! Settings that an administrator made for the whole machine, which reach a harness in any home.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Probe, scratch};
use crate::Result;
use crate::base::fs::{self, Fs, Kind};
use crate::base::text;
use crate::harness::driver::switches::{Reflection, SwitchPlace};

/// Says why starting this harness could reach a real provider or start someone's program, if it could.
pub(super) fn hazard(fs: &dyn Fs, probe: &Probe) -> Option<String> {
    let search = || -> Result<Option<String>> {
        let inert = inert_keys(probe)?;
        for path in files(fs, probe)? {
            let found = scratch::read(fs, &path)?.unwrap_or_default();
            if let Some(key) = first_unknown(&found, "", &inert) {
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

/// The switches hide things and start nothing, so they are inert too.
fn inert_keys(probe: &Probe) -> Result<Vec<&'static str>> {
    let of_switches = probe.harness.driver()?.switches.iter().flat_map(|switch| match switch.place {
        SwitchPlace::Setting(setting, _) => vec![setting.key],
        SwitchPlace::Search(_, Reflection::Keys(settings)) => {
            settings.iter().map(|setting| setting.key).collect()
        }
        _ => Vec::new(),
    });
    Ok(of_switches.chain(probe.inert_keys.iter().copied()).collect())
}

/// Finds a dotted key that is not inert. A table is opened only where some key in it is.
fn first_unknown(table: &Value, prefix: &str, inert: &[&str]) -> Option<String> {
    table.as_object()?.iter().find_map(|(name, value)| {
        let key = format!("{prefix}{name}");
        let inside = format!("{key}.");
        if inert.contains(&key.as_str()) {
            None
        } else if value.is_object() && inert.iter().any(|known| known.starts_with(&inside)) {
            first_unknown(value, &inside, inert)
        } else {
            Some(key)
        }
    })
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
