//! Making the mirror's link as good or as bad as the real one.
//!
//! The real link's files hold real paths and start the user's MCP servers, so they cannot run as they are. The mirror
//! is linked afresh, into the user's own file of hooks, and then loses whatever the real link has lost.

use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstNode};
use serde_json::Value;

use super::mirror::Mirror;
use super::scratch;
use crate::Result;
use crate::base::fs::{self, Fs};
use crate::base::{limits, text};
use crate::delivery::assessment::Assessment;
use crate::delivery::fault::FaultKind;
use crate::delivery::link;
use crate::harness::Harness;
use crate::harness::driver::config_dir::values_at;
use crate::harness::driver::switches::{Reflection, SwitchPlace};
use crate::harness::edit::{MARK, json};
use crate::home::store::Store;

/// The strings under these keys say when a hook runs, and not what.
const SHAPE_KEYS: [&str; 2] = ["matcher", "type"];

fn hooks_files(harness: Harness) -> Result<impl Iterator<Item = &'static str>> {
    Ok(harness.driver()?.switches.iter().filter_map(|switch| match switch.place {
        SwitchPlace::Search(_, Reflection::HooksFile(name)) => Some(name),
        _ => None,
    }))
}

/// Copies the user's files of hooks with their keys, comments, encoding and order, but none of their commands.
pub(super) fn carry_hooks_files(store: &Store, harness: Harness, mirror: &Mirror) -> Result<()> {
    let dir = harness.config_dir(store.context)?;
    for path in hooks_files(harness)?.map(|name| dir.join(name)) {
        let Ok(Some(document)) = text::read_document(store.fs, &path, limits::SETTINGS_BYTES) else {
            continue;
        };
        let Ok(root) = json::tree(&document.text(), &path) else { continue };
        root.children().iter().for_each(disarm);
        scratch::write(
            store.fs,
            &mirror.place(&path),
            &document.rewrite(&root.to_string()),
            fs::PRIVATE_FILE,
        )?;
    }
    Ok(())
}

/// Mosaic's handlers keep their mark, so that linking puts the mirror's own in their places.
fn disarm(node: &CstNode) {
    if let Some(string) = node.as_string_lit() {
        let is_marked = string.decoded_value().is_ok_and(|text| text.contains(MARK));
        string.replace_with(CstInputValue::String(if is_marked { MARK } else { "true" }.to_owned()));
    } else if let Some(object) = node.as_object() {
        for property in object.properties() {
            let name = property.name().and_then(|name| name.decoded_value().ok()).unwrap_or_default();
            let is_shape =
                |value: &CstNode| SHAPE_KEYS.contains(&name.as_str()) && value.as_string_lit().is_some();
            property.value().iter().filter(|value| !is_shape(value)).for_each(disarm);
        }
    } else if let Some(array) = node.as_array() {
        array.elements().iter().for_each(disarm);
    }
}

/// Takes from the mirror's link what is missing or was edited in the real one. An edit could be anyone's code.
pub(super) fn carry_damage(store: &Store, assessment: &Assessment, mirror: &Mirror) -> Result<()> {
    let harness = assessment.harness;
    for fault in &assessment.faults {
        let Some(path) = fault.path.as_deref().map(|path| mirror.place(path)) else { continue };
        match (fault.kind, fault.place(harness)) {
            (_, Some(SwitchPlace::Part(part))) => match part.key {
                Some(key) => remove_values(store.fs, &path, key)?,
                None => fs::remove_all(store.fs, &path)?,
            },
            // Linking writes Mosaic's entries anew, without what the user added to them.
            (_, Some(SwitchPlace::Search(_, Reflection::Keys(settings)))) if fault.bare.any() => {
                let config_dir = link::config_dir_of(store, harness)?;
                settings
                    .iter()
                    .try_for_each(|setting| mirror.carry_setting(&config_dir, *setting, None).map(drop))?
            }
            (_, Some(SwitchPlace::Search(_, Reflection::WithoutFile(name)))) => {
                fs::remove_all(store.fs, &harness.config_dir(&mirror.context)?.join(name))?
            }
            (FaultKind::ProgramMissing, _) => fs::remove_all(store.fs, &path)?,
            // A file that is no JSON at all could not be carried over.
            (FaultKind::Unrefreshable, _) if hooks_files(harness)?.any(|name| path.ends_with(name)) => {
                scratch::write(store.fs, &path, b"{", fs::PRIVATE_FILE)?
            }
            _ => {}
        }
    }
    Ok(())
}

fn remove_values(fs: &dyn Fs, path: &Path, key: &str) -> Result<()> {
    let Some(original) = scratch::read(fs, path)? else { return Ok(()) };
    let mut settings = original.clone();
    for (keys, _) in values_at(&original, key) {
        let Some((last, leading)) = keys.split_last() else { continue };
        if let Value::Object(table) = leading.iter().fold(&mut settings, |table, name| &mut table[name]) {
            table.remove(*last);
        }
    }
    fs::remove_all(fs, path)?;
    scratch::add(fs, path, settings)
}
