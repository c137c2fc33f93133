//! Finding which switches of a harness's table are in effect at one start.

use std::path::PathBuf;
use std::rc::Rc;

use serde_json::Value;

use super::config_dir::values_at;
use super::scene::{Culprit, Scene, Whose};
use super::switches::{SettingKey, SettingsFile, Switch, SwitchPlace, When};

/// A switch that is in effect.
#[derive(Clone)]
pub(crate) struct Blocker {
    pub switch: &'static Switch,
    pub culprit: Culprit,
}

impl Scene<'_> {
    pub(crate) fn blockers(&self, switches: impl IntoIterator<Item = &'static Switch>) -> Vec<Blocker> {
        switches
            .into_iter()
            .filter_map(|switch| Some(Blocker { switch, culprit: self.find(switch)? }))
            .collect()
    }

    pub(crate) fn find(&self, switch: &Switch) -> Option<Culprit> {
        let named = |name: &str| Culprit::default().named(name);
        match switch.place {
            SwitchPlace::Variable(name) => self.config_dir.is_on(name).then(|| named(name)),
            SwitchPlace::Flag(names) => {
                names.iter().find(|name| self.args.has(&[name])).map(|name| named(name))
            }
            SwitchPlace::Setting(setting, when) => self.find_setting(setting, when),
            SwitchPlace::Search(search, _) => self.or_note(search(self)),
            // Only the link's plan can tell.
            SwitchPlace::Part(_) => None,
        }
    }

    pub(crate) fn find_setting(&self, SettingKey { files, key }: SettingKey, when: When) -> Option<Culprit> {
        for file in files {
            for (source, settings) in self.sources(*file) {
                let values = values_at(&settings, key);
                if values.iter().any(|(_, value)| when.holds(self.config_dir, value)) {
                    return Some(source.named(key));
                }
                let outranks = when.is_settled_by_first() && !matches!(file, SettingsFile::TrustedProject(_));
                if outranks && values.iter().any(|(_, value)| !value.is_null()) {
                    return None;
                }
            }
        }
        None
    }

    fn sources(&self, file: SettingsFile) -> Vec<(Culprit, Rc<Value>)> {
        let (whose, paths) = match file {
            SettingsFile::Given(read) => {
                return vec![(Culprit::default(), Rc::new(self.or_note(read(self))))];
            }
            SettingsFile::Managed(path) => (Whose::Administrator, vec![path.into()]),
            SettingsFile::ManagedFolder(folder) => (Whose::Administrator, self.strongest_first(folder)),
            SettingsFile::User(name) => (Whose::User, vec![self.config_dir.dir.join(name)]),
            SettingsFile::Project(name) | SettingsFile::TrustedProject(name) => {
                let path = self.config_dir.context.cwd.join(name);
                // In the user's home folder, the project's file is the user's own.
                let is_users = path.parent() == Some(&self.config_dir.dir);
                (if is_users { Whose::User } else { Whose::Project }, vec![path])
            }
        };
        let source = |path: PathBuf| {
            let settings = self.settings(&path);
            (Culprit { whose, ..Culprit::file(path) }, settings)
        };
        paths.into_iter().map(source).collect()
    }
}
