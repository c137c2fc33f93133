//! Whether new text for a harness's own settings would leave the contract and the guard in place.

use std::path::Path;

use serde_json::Value;

use super::driver::args::LaunchArgs;
use super::driver::config_dir::{ConfigDir, values_at};
use super::driver::scene::Scene;
use super::driver::switches::{Reflection, Switch, SwitchPlace};
use super::id::Harness;
use crate::base::context::Context;
use crate::base::fs::{MemoryFs, MemoryNode, PRIVATE_FILE};

/// The other files that carry the guard hold nothing else that a person would ask an agent to change.
const SETTINGS_NAMES: [&str; 2] = ["settings.json", "config.toml"];
/// Another hook could rewrite a call after the guard has judged it.
const HOOKS: &str = "hooks";

/// A harness's user-level settings file.
pub(crate) struct UserSettings<'a> {
    path: &'a Path,
    switches: &'static [Switch],
}

impl<'a> UserSettings<'a> {
    pub(crate) fn at(path: &'a Path, context: &Context) -> Option<Self> {
        SETTINGS_NAMES.iter().find(|name| path.ends_with(name))?;
        let harness = Harness::supported()
            .find(|harness| harness.config_dir(context).ok().as_deref() == path.parent())?;
        Some(Self { path, switches: harness.driver().ok()?.switches })
    }

    /// Whether the change turns on no switch and leaves Mosaic's own keys as they were. A missing file is empty.
    pub(crate) fn is_harmless(&self, before: &str, after: &str, context: &Context) -> bool {
        let Some((before, after)) = self.read(before, context).zip(self.read(after, context)) else {
            return false;
        };
        let mut own_keys = self.switches.iter().flat_map(|switch| match switch.place {
            SwitchPlace::Part(part) => part.key.into_iter().collect(),
            SwitchPlace::Search(_, Reflection::Keys(keys)) => {
                keys.iter().map(|setting| setting.key).collect()
            }
            _ => Vec::new(),
        });
        let is_kept = |key: &str| values_at(&before.0, key) == values_at(&after.0, key);
        is_kept(HOOKS) && own_keys.all(is_kept) && after.1.iter().all(|switch| before.1.contains(switch))
    }

    /// Returns the settings, and the ids of the switches that they turn on. The file stands alone, so that no
    /// project's setting or variable of this session can mask what it would do to the next start.
    fn read(&self, text: &str, context: &Context) -> Option<(Value, Vec<&'static str>)> {
        let fs = MemoryFs::default();
        if !text.is_empty() {
            fs.insert(self.path, MemoryNode::File { bytes: text.into(), mode: PRIVATE_FILE });
        }
        let env = context.env.iter().filter(|(name, _)| name.ends_with("HOME"));
        let env = env.map(|(name, value)| (name.clone(), value.clone())).collect();
        let context = Context { env, cwd: "/".into(), ..Context::default() };
        let config_dir = ConfigDir { fs: &fs, context: &context, dir: self.path.parent()?.to_owned() };
        let args = LaunchArgs::default();
        let scene = Scene::new(&config_dir, &args, true);
        let in_effect =
            self.switches.iter().filter(|switch| scene.find(switch).is_some()).map(|switch| switch.id);
        let read = ((*scene.settings(self.path)).clone(), in_effect.collect());
        scene.into_problems().is_empty().then_some(read)
    }
}
