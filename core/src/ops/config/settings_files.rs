//! Which of the two settings files a change goes to, and writing it there.

use serde_json::Value;

use super::setting_keys;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::RelPath;
use crate::base::text::secret_settings::{
    arguments_hold_secret, is_literal_secret, is_secret_header, secrets_in_url,
};
use crate::base::text::{self, Document};
use crate::home::entry::File;
use crate::home::layout;
use crate::home::plan::{Plan, Reason};
use crate::home::settings::{LOCAL_STARTER, STARTER, Settings};
use crate::{Code, Error, Result};

/// One settings file, as it was found and as the changes so far leave it.
struct SettingsDraft {
    name: RelPath,
    path: std::path::PathBuf,
    found: Option<File>,
    document: Document,
    text: String,
}

impl SettingsDraft {
    fn open(plan: &Plan, name: &str, starter: &str) -> Result<Self> {
        let path = plan.home.store.path(name);
        let name = RelPath::new(name)?;
        let found = plan.user_file(&name)?;
        let document = Document::decode(found.as_ref().map_or(starter.as_bytes(), File::bytes), &path)?;
        Ok(Self { name, path, found, text: document.text(), document })
    }

    fn has(&self, key: &str) -> Result<bool> {
        let table: Value = text::toml::parse(&self.text, &self.path)?;
        Ok(key.split('.').try_fold(&table, |value, part| value.get(part)).is_some())
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        self.text = setting_keys::set(&self.text, &self.path, key, value)?;
        Ok(())
    }

    fn write(self, plan: &mut Plan) -> Result<()> {
        plan.write_user_file(&self.name, self.found, self.document.rewrite(&self.text), Reason::Configured)
    }
}

/// A key is changed where it takes effect, and a literal secret goes to this machine's file. Clearing clears both.
pub(super) fn set<'a>(
    plan: &mut Plan,
    values: impl IntoIterator<Item = (&'a String, &'a Value)>,
) -> Result<()> {
    let mut shared = SettingsDraft::open(plan, layout::SETTINGS, STARTER)?;
    let mut local = SettingsDraft::open(plan, layout::LOCAL_SETTINGS, LOCAL_STARTER)?;
    let home = plan.home.store.root();
    let before = Settings::of_texts(Some(&shared.text), Some(&local.text), home);
    for (key, value) in values {
        let server = key.split('.').take(2).collect::<Vec<_>>().join(".");
        let is_declared_here = |file: &SettingsDraft| {
            Ok::<_, Error>(file.has(&format!("{server}.command"))? || file.has(&format!("{server}.url"))?)
        };
        if value.is_null() || value == "" {
            shared.set(key, value)?;
            local.set(key, value)?;
        } else if holds_secret(key, value) {
            shared.set(key, &Value::Null)?;
            local.set(key, value)?;
            let message =
                format!("{key} looks like a secret, so it is in {}, which is not for sharing", local.name);
            plan.notify(Notice::new(NoticeCode::Review, message).at(&local.path));
        } else if local.has(key)? || (is_declared_here(&local)? && !is_declared_here(&shared)?) {
            local.set(key, value)?;
        } else {
            shared.set(key, value)?;
        }
    }
    if let Err(error) = Settings::of_texts(Some(&shared.text), Some(&local.text), home) {
        return Err(before.err().unwrap_or_else(|| blame_value(error)));
    }
    if local.text != local.document.text() {
        local.write(plan)?;
    }
    shared.write(plan)
}

/// Sets keys in each file as they are given.
pub(crate) fn add(plan: &mut Plan, shared: &[(String, Value)], local: &[(String, Value)]) -> Result<()> {
    for (name, starter, values) in
        [(layout::SETTINGS, STARTER, shared), (layout::LOCAL_SETTINGS, LOCAL_STARTER, local)]
    {
        if !values.is_empty() {
            let mut file = SettingsDraft::open(plan, name, starter)?;
            values.iter().try_for_each(|(key, value)| file.set(key, value))?;
            file.write(plan)?;
        }
    }
    Ok(())
}

/// A whole server or list may be given as JSON or TOML text, in which case its secret is among other words.
fn holds_secret(key: &str, value: &Value) -> bool {
    let parsed = value.as_str().and_then(|text| {
        let as_toml = || {
            text::toml::parse::<Value>(&format!("value = {text}"), "".as_ref()).ok()?.get("value").cloned()
        };
        serde_json::from_str::<Value>(text)
            .ok()
            .or_else(as_toml)
            .filter(|parsed| parsed.is_array() || parsed.is_object())
    });
    match parsed.as_ref().unwrap_or(value) {
        Value::String(text) => match key.splitn(4, '.').collect::<Vec<_>>()[..] {
            [_, _, "env", name] => is_literal_secret(name, text),
            [_, _, "headers", name] => is_secret_header(name, text),
            [_, _, "url"] => !secrets_in_url(text).is_empty(),
            _ => false,
        },
        Value::Array(words) => arguments_hold_secret(words.iter().filter_map(Value::as_str)),
        Value::Object(fields) => {
            fields.iter().any(|(name, value)| holds_secret(&format!("{key}.{name}"), value))
        }
        _ => false,
    }
}

/// The error has no line number, which would point into text that is never written.
fn blame_value(error: Error) -> Error {
    let message = format!("that would make the settings invalid: {}", error.message);
    Error { path: error.path, ..Error::new(Code::InvalidValue, message) }.hint(
        "write a number as 8000 and a list as '[\"a\", \"b\"]', and set a server's `command` or `url` first",
    )
}
