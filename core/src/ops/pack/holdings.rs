//! What a pack holds, and what that costs with every request.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::fs;
use crate::base::limits;
use crate::base::path::RelPath;
use crate::base::text::front_matter::FrontMatter;
use crate::base::text::{Document, tokens};
use crate::guard;
use crate::home::catalog::SKILL_FILE;
use crate::home::catalog::path_scope::PathScope;
use crate::home::catalog::walk::is_markdown;
use crate::home::entry::File;
use crate::home::layout::{AGENTS, COMMANDS, GUIDES, INSTRUCTIONS, POLICY, SKILLS};
use crate::home::packs;
use crate::home::packs::receipt::{PackManifest, Receipt};
use crate::home::store::Store;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Holdings {
    /// The files of prose in `policy/`. Like the lists that follow, it has names without their folder.
    pub policy: Vec<String>,
    /// The id of each guard rule, and `protected branch NAME` for each of those.
    pub rules: Vec<String>,
    pub instructions: Vec<String>,
    pub guides: Vec<String>,
    pub skills: Vec<String>,
    pub commands: Vec<String>,
    pub agents: Vec<String>,
    pub servers: Vec<String>,
    /// An estimate of what its policy and instructions add to the contract.
    pub contract_tokens: usize,
    /// An estimate of what a harness spends to list its skills, commands and subagents.
    pub listing_tokens: usize,
}

/// A pack's files, by their paths in it.
pub(super) type PackFiles = BTreeMap<RelPath, File>;

pub(super) fn text_of(file: &File) -> String {
    Document::decode_lossy(file.bytes()).into_text()
}

pub(super) fn holds_rules(path: &RelPath) -> bool {
    path.parent().is_some_and(|folder| folder.as_str() == POLICY) && path.name().ends_with(".toml")
}

/// Whether a file goes into the contract.
pub(super) fn is_resident(path: &RelPath, file: &File) -> bool {
    match path.as_str().split_once('/') {
        Some((POLICY, name)) => name.ends_with(".md"),
        Some((INSTRUCTIONS, name)) => is_markdown(name) && !PathScope::is_in(&text_of(file)),
        _ => false,
    }
}

/// Reads an installed pack's files that [`Holdings::of`] looks at. What cannot be read is for `doctor` to report.
pub(super) fn installed_files(store: &Store, name: &str) -> PackFiles {
    let top = store.path(&packs::folder_of(name));
    let paths = PackManifest::read(store, name).ok().flatten().unwrap_or_default().files.into_keys();
    let read = |path: RelPath| {
        let contents = store.fs.read(&path.under(&top), limits::LAYER_BYTES).ok()?;
        Some((path, File::new(contents.bytes, fs::PUBLIC_FILE)))
    };
    paths
        .filter(|path| !path.as_str().starts_with(SKILLS) || path.name() == SKILL_FILE)
        .filter_map(read)
        .collect()
}

/// Gives each guard rule's id with a text that changes whenever what the rule denies does.
pub(super) fn rules_in(files: &PackFiles) -> Vec<(String, String)> {
    let texts = files.iter().filter(|(path, _)| holds_rules(path)).map(|(_, file)| text_of(file));
    texts.flat_map(|text| guard::outline_rules(&text)).collect()
}

impl Holdings {
    pub(super) fn of(files: &PackFiles, receipt: &Receipt) -> Self {
        let mut holdings = Self {
            rules: rules_in(files).into_iter().map(|(id, _)| id).collect(),
            servers: receipt.servers.keys().cloned().collect(),
            ..Self::default()
        };
        for (path, file) in files {
            let Some((top, rest)) = path.as_str().split_once('/') else { continue };
            let stem = rest.rsplit_once('.').map_or(rest, |(stem, _)| stem);
            let (list, name) = match (top, rest.split_once('/')) {
                (GUIDES, _) => (&mut holdings.guides, rest),
                _ if !is_markdown(rest) => continue,
                (POLICY, _) => (&mut holdings.policy, stem),
                (INSTRUCTIONS, _) => (&mut holdings.instructions, stem),
                (SKILLS, Some((name, SKILL_FILE))) => (&mut holdings.skills, name),
                (COMMANDS, _) => (&mut holdings.commands, stem),
                (AGENTS, _) => (&mut holdings.agents, stem),
                _ => continue,
            };
            list.push(name.to_owned());
            if is_resident(path, file) {
                holdings.contract_tokens += tokens::estimate(&text_of(file));
            } else if [SKILLS, COMMANDS, AGENTS].contains(&top) {
                let front = FrontMatter::of(&text_of(file), Path::new("")).unwrap_or_default();
                holdings.listing_tokens +=
                    tokens::estimate(&format!("- {name}: {}", front.line("description").unwrap_or_default()));
            }
        }
        holdings
    }
}
