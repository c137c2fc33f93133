//! Reading and setting the fields of the persona, the profile, the tool notes and `mosaic.toml`.

mod appended_note;
pub mod editor;
pub(super) mod setting_keys;
pub(super) mod settings_files;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::path::RelPath;
use crate::base::text::secret_settings::{HIDDEN, mask_url, mask_words, secret_in_argument};
use crate::base::text::{self, Document, references};
use crate::home::fields::{FIELDS, Field, Section};
use crate::home::plan::{self, ChangeReport, Plan, Reason};
use crate::home::settings::{STARTER, Settings};
use crate::home::store::journal::Action;
use crate::home::store::{Home, Store};
use crate::ops::operation::{self, Operation};
use crate::sources::builtin;
use crate::{Code, Error, Result};

/// Reads every field.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ConfigShowRequest {}

/// Fields by name, without those that are blank.
pub type Fields = BTreeMap<String, Value>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Config {
    pub soul: Fields,
    pub user: Fields,
    pub tools: Fields,
    pub settings: Settings,
}

impl Config {
    /// Lists every key that `config set` takes, with its value. A blank field's value is `null`.
    pub fn entries(&self) -> Result<Vec<(String, Value)>> {
        let sections =
            [(Section::Soul, &self.soul), (Section::User, &self.user), (Section::Tools, &self.tools)];
        let mut entries = Vec::new();
        for (section, values) in sections {
            let value_of = |field: &Field| values.get(field.name()).cloned().unwrap_or_default();
            entries.extend(section.fields().map(|field| (field.key.to_owned(), value_of(field))));
        }
        for key in setting_keys::keys_of(&self.settings) {
            let value = setting_keys::get(&self.settings, &key)?;
            entries.push((key, value));
        }
        Ok(entries)
    }

    /// Gives the same configuration with its secrets masked, for people to read.
    pub fn masked(mut self) -> Self {
        for server in self.settings.mcp.values_mut() {
            for value in server.env.values_mut().chain(server.headers.values_mut()) {
                *value = match references::literal(value) {
                    Some(_) => HIDDEN.to_owned(),
                    None => text::secrets::mask(value),
                };
            }
            server.url = server.url.as_deref().map(mask_url);
            let mut previous = None;
            for argument in &mut server.args {
                let place = secret_in_argument(previous.replace(argument.clone()).as_deref(), argument);
                argument.replace_range(place.clone().unwrap_or(0..0), place.map_or("", |_| HIDDEN));
                *argument = mask_words(argument);
            }
        }
        for value in
            [&mut self.soul, &mut self.user, &mut self.tools].into_iter().flat_map(Fields::values_mut)
        {
            if let Value::String(text) = value {
                *text = text::secrets::mask(text);
            }
        }
        self
    }
}

impl Operation for ConfigShowRequest {
    const NAME: &str = "configShow";
    type Response = Config;

    fn run(self, store: &Store) -> Result<Config> {
        store.read(|home| {
            Ok(Config {
                soul: read_fields(home, Section::Soul)?,
                user: read_fields(home, Section::User)?,
                tools: read_fields(home, Section::Tools)?,
                settings: Settings::read(store.fs, store.root())?,
            })
        })
    }
}

pub(crate) fn read_fields(home: &Home, section: Section) -> Result<Fields> {
    let text = home.text(section.file())?.unwrap_or_default();
    let fields = section.fields().map(|field| (field.name().to_owned(), field.get(&text)));
    Ok(fields.filter(|(_, value)| !value.is_null()).collect())
}

/// Reads one field, such as `soul.agentName` or `budget.tokens`, or a whole section, such as `user`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ConfigGetRequest {
    pub key: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ConfigValue {
    /// The value, which is `null` if the field is blank.
    pub value: Value,
}

impl Operation for ConfigGetRequest {
    const NAME: &str = "configGet";
    type Response = ConfigValue;

    fn run(self, store: &Store) -> Result<ConfigValue> {
        let key = self.key.as_str();
        let value = store.read(|home| match key.parse().ok() {
            Some(Section::Settings) => operation::encode(Settings::read(store.fs, store.root())?),
            Some(section) => operation::encode(read_fields(home, section)?),
            None => match field_for(key)? {
                Some(field) => Ok(field.get(&home.text(field.section.file())?.unwrap_or_default())),
                None => setting_keys::get(&Settings::read(store.fs, store.root())?, key),
            },
        })?;
        Ok(ConfigValue { value })
    }
}

/// The markdown field that a key names, or `None` for a key of `mosaic.toml`.
fn field_for(key: &str) -> Result<Option<&'static Field>> {
    let field = Field::by_key(key);
    if field.is_some() || setting_keys::is_key(key) {
        return Ok(field);
    }
    let known: Vec<_> = FIELDS.iter().map(|field| field.key).chain(setting_keys::KEYS).collect();
    Err(Error::new(Code::UnknownKey, format!("unknown key `{key}`")).hint(text::suggest(key, &known)))
}

/// Changes the given fields in one transaction, keeping every hand edit and comment. `null` clears a field.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ConfigSetRequest {
    /// The new value for each key.
    pub values: BTreeMap<String, Value>,
    #[serde(default)]
    pub dry_run: bool,
}

impl Operation for ConfigSetRequest {
    const NAME: &str = "configSet";
    type Response = ChangeReport;

    fn run(self, store: &Store) -> Result<ChangeReport> {
        plan::run(store, Action::Config, self.dry_run, |plan| {
            plan.home.installed()?;
            set(plan, &self.values)
        })
    }
}

pub(crate) fn set(plan: &mut Plan, values: &BTreeMap<String, Value>) -> Result<()> {
    let mut by_section: BTreeMap<Section, Vec<_>> = BTreeMap::new();
    for (key, value) in values {
        let field = field_for(key)?;
        by_section
            .entry(field.map_or(Section::Settings, |field| field.section))
            .or_default()
            .push((key, field, value));
    }
    for (section, values) in by_section {
        if section == Section::Settings {
            settings_files::set(plan, values.into_iter().map(|(key, _, value)| (key, value)))?;
            continue;
        }
        let file = RelPath::new(section.file())?;
        let path = plan.home.store.path(section.file());
        let found = plan.user_file(&file)?;
        let document = match &found {
            Some(found) => Document::decode(found.bytes(), &path)?,
            None => Document::decode(starter(plan, section, |_| None)?.as_bytes(), &path)?,
        };
        let mut text = document.text();
        for (field, value) in values.into_iter().filter_map(|(_, field, value)| Some((field?, value))) {
            if field.get(&text) != *value {
                text = appended_note::set_apart(plan, field, found.as_ref(), text)?;
            }
            text = field.set(&text, value).map_err(|error| error.at(&path))?;
        }
        plan.write_user_file(&file, found, document.rewrite(&text), Reason::Configured)?;
    }
    Ok(())
}

/// The initial text of a section's file, from the installed framework's template or else the built-in one.
pub(crate) fn starter(
    plan: &Plan,
    section: Section,
    answer: impl Fn(&Field) -> Option<String>,
) -> Result<String> {
    if section == Section::Settings {
        return Ok(STARTER.to_owned());
    }
    section.render(&framework_text(plan, &format!("templates/{}", section.file()))?, answer)
}

/// A template or an example, as the plan so far leaves it in the home, or else as built in.
pub(crate) fn framework_text(plan: &Plan, path: &str) -> Result<String> {
    match plan.user_file(&RelPath::new(path)?)? {
        Some(file) => Ok(Document::decode(file.bytes(), &plan.home.store.path(path))?.into_text()),
        None => builtin::embedded_text(path).map(str::to_owned),
    }
}

/// Finds the home, or one section's file in it. It takes no lock, so it never waits.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ConfigPathRequest {
    pub section: Option<Section>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ConfigPath {
    pub path: PathBuf,
    /// Whether the framework is installed and there is a persona.
    pub initialized: bool,
}

impl Operation for ConfigPathRequest {
    const NAME: &str = "configPath";
    type Response = ConfigPath;

    fn run(self, store: &Store) -> Result<ConfigPath> {
        let path = self.section.map_or_else(|| store.root().to_owned(), |section| store.path(section.file()));
        Ok(ConfigPath { path, initialized: store.is_initialized()? })
    }
}
