//! Writing a pack's table into the settings and taking it out, with every other line left as it is.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table};

use crate::base::path::RelPath;
use crate::base::text::Document;
use crate::home::entry::File;
use crate::home::layout;
use crate::home::pack_settings::Declaration;
use crate::home::plan::{Plan, Reason};
use crate::home::settings::STARTER;
use crate::ops::config::setting_keys;
use crate::{Code, Error, Result};

const KEY: &str = "packs";

fn edit(plan: &mut Plan, name: &str, change: impl Fn(&str) -> Result<String>) -> Result<()> {
    let file = RelPath::new(name)?;
    let path = plan.home.store.path(name);
    let found = plan.user_file(&file)?;
    let document = Document::decode(found.as_ref().map_or(STARTER.as_bytes(), File::bytes), &path)?;
    let text = change(&document.text()).map_err(|error| error.at(&path))?;
    if text == document.text() {
        return Ok(());
    }
    plan.write_user_file(&file, found, document.rewrite(&text), Reason::Configured)
}

/// Sets the keys that `given` has a value for. A new pack goes last, and so wins over the others on taste.
pub(super) fn declare(plan: &mut Plan, given: &Declaration) -> Result<()> {
    let list = |items: &[String]| (!items.is_empty()).then(|| Array::from_iter(items).into());
    let values: [(&str, Option<toml_edit::Value>); 6] = [
        ("source", Some(given.source.to_string().into())),
        ("ref", given.reference.as_ref().map(Into::into)),
        ("path", given.path.as_ref().map(|_| given.folder().into())),
        ("only", list(&given.only)),
        ("when-dir", list(&given.when_dir)),
        ("when-remote", list(&given.when_remote)),
    ];
    edit(plan, layout::SETTINGS, |text| {
        let invalid = |message: &str| Error::new(Code::InvalidToml, message).hint("correct the TOML there");
        let mut document: DocumentMut =
            text.parse().map_err(|cause: toml_edit::TomlError| invalid(cause.message()))?;
        // Comments at the end of the file belong to what is above them.
        let last_lines = document.trailing().as_str().unwrap_or_default().to_owned();
        let mut new = Table::new();
        if document.get(KEY).is_none_or(|packs| packs.is_table() && packs.get(&given.name).is_none()) {
            new.decor_mut().set_prefix(last_lines + "\n");
            new.set_position(Some(isize::MAX));
            document.set_trailing("");
        }
        let mut implied = Table::new();
        implied.set_implicit(true);
        let packs = document.entry(KEY).or_insert(Item::Table(implied)).as_table_like_mut();
        let packs = packs.ok_or_else(|| invalid("`packs` is not a table"))?;
        if !packs.contains_key(&given.name) {
            packs.insert(&given.name, Item::Table(new));
        }
        let table = packs.get_mut(&given.name).and_then(Item::as_table_like_mut);
        let table = table.ok_or_else(|| invalid("a pack is not a table"))?;
        for (key, mut value) in values.iter().filter_map(|(key, value)| Some((key, value.clone()?))) {
            if let Some(Item::Value(old)) = table.get_mut(key) {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            } else {
                table.insert(key, Item::Value(value));
            }
        }
        Ok(document.to_string())
    })
}

pub(super) fn withdraw(plan: &mut Plan, name: &str) -> Result<()> {
    [layout::SETTINGS, layout::LOCAL_SETTINGS].into_iter().try_for_each(|file| {
        edit(plan, file, |text| {
            setting_keys::set(text, file.as_ref(), &format!("{KEY}.{name}"), &Value::Null)
        })
    })
}
