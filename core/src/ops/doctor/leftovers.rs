//! What the earlier installer left outside the home. These are the user's files, so Mosaic only points at them.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;
use std::path::{Path, PathBuf};

use crate::base::text::{self, prose};
use crate::base::{fs, limits};
use crate::checks::{Finding, FindingCode, Findings, Hit, Text};
use crate::harness;
use crate::harness::Harness;
use crate::harness::driver::survey::{InstructionScope, Survey};
use crate::home::store::Store;

const INSTALL_MANIFEST: &str = ".install-manifest.json";

const SHELL_PROFILES: [&str; 8] = [
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".config/fish/config.fish",
];

pub(crate) fn check(store: &Store, surveys: &[Survey], findings: &mut Findings) {
    for file in
        surveys.iter().flat_map(|survey| &survey.files).filter(|file| file.scope == InstructionScope::Global)
    {
        // An import of the home's own files is a pointer, and stays current.
        if !file.path.starts_with(store.root()) {
            let file = Text { path: file.path.clone(), text: file.text.clone() };
            findings.flag(&file, FindingCode::LeftoverContract, old_contract(&file.text));
        }
    }
    for file in harness::wiring_paths(store.context).into_iter().filter_map(|path| glance(store, path)) {
        check_rails(store, &file, findings);
    }
    check_install_manifest(store, findings);
    let profiles =
        store.context.user_home().into_iter().flat_map(|home| SHELL_PROFILES.map(|name| home.join(name)));
    for file in profiles.filter_map(|path| glance(store, path)) {
        findings.flag(&file, FindingCode::LeftoverPath, path_lines(store, &file.text));
    }
}

/// The earlier installer listed what it put outside the home. Its versions laid that list out differently, so every
/// text in it is looked at.
fn check_install_manifest(store: &Store, findings: &mut Findings) {
    let Some(list) = glance(store, store.path(INSTALL_MANIFEST)) else { return };
    let mut pending = Vec::from_iter(serde_json::from_str::<Value>(&list.text));
    let mut texts = BTreeSet::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => texts.extend([text]),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
    let config_dirs: Vec<_> =
        Harness::supported().flat_map(|harness| harness.config_dir(store.context)).collect();
    for text in texts {
        let path = store.context.absolute(text.as_ref());
        if config_dirs.iter().any(|dir| path.starts_with(dir)) {
            // The user may since have put their own text under that name.
            let is_pointer = |file: &Text| file.text.to_lowercase().contains("mosaic");
            if glance(store, path.clone()).filter(is_pointer).is_some() {
                let message = "the earlier installer put this here, and it still sends agents to that installer's files";
                let fix = format!(
                    "delete it, or what is not yours in it; delete {INSTALL_MANIFEST} in the home to stop this check"
                );
                findings.push(Finding::new(FindingCode::LeftoverInstall, message, fix).at(path));
            }
        } else if text.starts_with('@') && text.ends_with("/mosaic") && !text.contains(char::is_whitespace) {
            let message = format!(
                "the earlier installer installed the npm package {text}, whose `mosaic` can hide this one"
            );
            let fix = format!("run `npm uninstall -g {text}`, then delete this file");
            findings.push(Finding::new(FindingCode::LeftoverInstall, message, fix).at(&list.path));
        }
    }
}

/// These files are not Mosaic's to judge, so one that cannot be read is passed over.
fn glance(store: &Store, path: PathBuf) -> Option<Text> {
    let file = (!store.is_private(&path)).then(|| store.fs.read(&path, limits::LAYER_BYTES).ok())??;
    Some(Text { text: text::lossy(&file.bytes), path })
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line.trim_end())))
}

pub(crate) fn holds_old_contract(text: &str) -> bool {
    old_contract(text).is_some()
}

/// The title of a contract that the predecessor wrote, or the label of one that was pasted in.
fn old_contract(text: &str) -> Option<Hit> {
    let blocks = prose::code_blocks(text);
    let is_title = |line: &str| {
        let title = line.trim_start_matches('#').trim().to_lowercase();
        let names_law = ["contract", "constitution", "dispatcher"].iter().any(|word| title.contains(word));
        line.starts_with("# ") && title.starts_with("mosaic ") && names_law
    };
    let (start, line) = lines(text).find(|(start, line)| {
        (is_title(line) || line.starts_with("<mosaic-contract ")) && !blocks.covers(*start)
    })?;
    let message = "an old copy of the contract starts here; no upgrade reaches it, and it is sent beside the current one";
    Some(Hit::new(
        start..start + line.len(),
        message,
        "delete the copy and keep what is yours; `mosaic link` keeps a current one",
    ))
}

/// Each place that names a folder of the home, from the home's spelling to the end of the folder's name.
fn mentions(store: &Store, text: &str, folder: &str) -> Vec<Range<usize>> {
    let root = store.root().display().to_string();
    let below_home = store.context.display(store.root()).trim_start_matches('~').to_owned();
    let homes = [
        root.as_str(),
        &below_home,
        "/.config/mosaic",
        "$XDG_CONFIG_HOME/mosaic",
        "$MOSAIC_HOME",
        "${MOSAIC_HOME}",
    ];
    let name = format!("/{folder}");
    let places = text.match_indices(&name).filter_map(|(start, _)| {
        let (before, end) = (text[..start].trim_end_matches(['"', '}']), start + name.len());
        let home = homes.iter().find(|home| before.ends_with(home.trim_end_matches('}')))?;
        let goes_on = text[end..].starts_with(|c: char| c.is_alphanumeric() || matches!(c, '-' | '_'));
        (!goes_on).then(|| before.len() - home.trim_end_matches('}').len()..end)
    });
    places.collect()
}

fn path_lines(store: &Store, text: &str) -> Vec<Hit> {
    let sets_path = |line: &str| !line.trim_start().starts_with('#') && line.to_lowercase().contains("path");
    let places = lines(text).filter(|(_, line)| sets_path(line)).filter_map(|(start, line)| {
        mentions(store, line, "bin").pop().map(|place| start + place.start..start + place.end)
    });
    let message = "this puts the earlier installer's `bin/` on PATH, where its `mosaic` can hide this one";
    places.map(|place| Hit::new(place, message, "remove that folder from PATH here")).collect()
}

/// Flags paths into the home's `rails/`, the predecessor's name for `tools/`, that lead nowhere.
pub(crate) fn check_rails(store: &Store, file: &Text, findings: &mut Findings) {
    let leads_somewhere =
        |path: &Path| fs::resolve(store.fs, path).and_then(|real| fs::exists(store.fs, &real)) == Ok(true);
    let hits = mentions(store, &file.text, "rails").into_iter().filter_map(|place| {
        let rest =
            file.text[place.end..].split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c)).next()?;
        let rest = rest.trim_end_matches('.');
        let (old, moved) = (store.path(&format!("rails{rest}")), store.path(&format!("tools{rest}")));
        let fix = match leads_somewhere(&moved) {
            true => format!("write {} in its place", store.context.display(&moved)),
            false => "remove it, or point it at where the file is now".to_owned(),
        };
        (!leads_somewhere(&old)).then(|| {
            Hit::new(place.start..place.end + rest.len(), "this path into `rails/` leads nowhere", fix)
        })
    });
    findings.flag(file, FindingCode::LeftoverRails, hits);
}
