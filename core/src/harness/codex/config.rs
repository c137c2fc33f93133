//! The configuration that Codex would have for a launch without Mosaic.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::Result;
use crate::harness::driver::args::LaunchArgs;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::edit::toml::parse_value;

pub(super) const CONFIG: &str = "config.toml";
pub(super) const OVERRIDE_OPTION: [&str; 2] = ["-c", "--config"];
pub(super) const DEVELOPER_INSTRUCTIONS: &str = "developer_instructions";
pub(super) const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";

pub(super) struct CodexConfig<'a> {
    config_dir: &'a ConfigDir<'a>,
    /// The options, the profile, the user's file and the system's, in that order of strength.
    layers: Vec<Value>,
    project: PathBuf,
}

impl<'a> CodexConfig<'a> {
    pub(crate) fn read(config_dir: &'a ConfigDir, args: &LaunchArgs) -> Result<Self> {
        let mut layers = vec![Self::options(args)];
        for path in Self::users_files(config_dir, args) {
            layers.push(config_dir.toml(&path)?);
        }
        layers.extend(config_dir.toml(Path::new(SYSTEM_CONFIG)));
        let project = config_dir.context.cwd.join(args.values(&["-C", "--cd"]).pop().unwrap_or_default());
        Ok(Self { config_dir, layers, project })
    }

    /// Returns the settings on the command line.
    pub(crate) fn options(args: &LaunchArgs) -> Value {
        let mut options = fold(args.values(&OVERRIDE_OPTION));
        for (option, on) in [("--enable", true), ("--disable", false)] {
            for feature in args.values(&[option]) {
                set(&mut options, &["features", &feature], on.into());
            }
        }
        options
    }

    /// Lists the profile and then the user's file, where the options have Codex read them.
    pub(crate) fn users_files(
        config_dir: &ConfigDir,
        args: &LaunchArgs,
    ) -> impl Iterator<Item = PathBuf> + use<> {
        let profile = args
            .values(&["-p", "--profile"])
            .pop()
            .map(|name| config_dir.dir.join(format!("{name}.{CONFIG}")));
        profile.into_iter().chain((!args.has(&["--ignore-user-config"])).then(|| config_dir.dir.join(CONFIG)))
    }

    /// Returns a value from anywhere but a project.
    pub(crate) fn get(&self, key: &[&str]) -> Option<&Value> {
        self.layers.iter().find_map(|layer| key.iter().try_fold(layer, |table, name| table.get(name)))
    }

    /// Whether a project's configuration has the key, and no option outranks it.
    pub(crate) fn project_may_set(&self, key: &str) -> bool {
        let folders = self.project.ancestors().map(|folder| folder.join(".codex"));
        let mut files =
            folders.filter(|folder| *folder != self.config_dir.dir).map(|folder| folder.join(CONFIG));
        self.layers[0].get(key).is_none()
            && files.any(|path| self.config_dir.toml(&path).is_ok_and(|config| config.get(key).is_some()))
    }
}

/// Returns the dotted key of a `key=value` option.
pub(super) fn key_of(option: &str) -> Vec<&str> {
    option.split_once('=').map(|(key, _)| key.trim().split('.').collect()).unwrap_or_default()
}

/// Folds `key=value` options into one table. As in Codex, the last wins, and a value that is not TOML is a string.
pub(super) fn fold(options: Vec<String>) -> Value {
    let mut table = json!({});
    for option in &options {
        if let Some((_, text)) = option.split_once('=') {
            let value =
                parse_value(text.trim()).unwrap_or_else(|| text.trim().trim_matches(['"', '\'']).into());
            set(&mut table, &key_of(option), value);
        }
    }
    table
}

pub(super) fn set(mut table: &mut Value, key: &[&str], value: Value) {
    for name in key {
        if !table.is_object() {
            *table = json!({});
        }
        table = &mut table[name];
    }
    *table = value;
}
