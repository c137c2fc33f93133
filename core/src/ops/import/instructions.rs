//! Importing the instructions that always hold. What two files share is kept once, and what differs from both.

use std::path::{Path, PathBuf};

use super::belongings::Belongings;
use super::ledger::{FoundItem, Intake, Ledger};
use crate::Result;
use crate::base::digest::Digest;
use crate::base::path::RelPath;
use crate::base::text::statements::{self, KnownStatements};
use crate::base::text::{self, secrets};
use crate::base::{fs, limits};
use crate::contract::Layers;
use crate::harness::Harness;
use crate::harness::driver::survey::Loading;
use crate::harness::own_instructions::OwnInstruction;
use crate::home::catalog::AssetKind;
use crate::home::item::LayerKind;
use crate::home::layout;
use crate::home::plan::{Plan, Reason};
use crate::home::store::Store;
use crate::ops::doctor;

pub(super) struct InstructionImport<'a> {
    all: &'a [Belongings],
    known: KnownStatements,
    /// Each text that the home has taken in, with where the user can read it.
    texts: Vec<(PathBuf, String, KnownStatements)>,
    /// How much more the contract can hold.
    room: usize,
}

impl<'a> InstructionImport<'a> {
    pub(super) fn begin(plan: &Plan, all: &'a [Belongings]) -> Result<Self> {
        let home = plan.home;
        let layers = Layers::read_with(home, Harness::Generic, |item| home.text(&item.path))?.included;
        let used = layers.iter().map(|layer| layer.text.len()).sum::<usize>();
        // A runtime note and the labels need room too.
        let room = ((limits::CONTRACT_BYTES - limits::LAYER_BYTES) as usize).saturating_sub(used);
        let mut import = Self { all, known: KnownStatements::default(), texts: Vec::new(), room };
        for layer in layers
            .into_iter()
            .filter(|layer| matches!(layer.kind, LayerKind::Instructions | LayerKind::Policy))
        {
            if [layout::INSTRUCTIONS, layout::POLICY].iter().any(|folder| layer.path.starts_with(folder)) {
                import.learn(home.store.path(&layer.path), layer.text);
            }
        }
        Ok(import)
    }

    fn learn(&mut self, path: PathBuf, text: String) {
        self.known.add(&text);
        let statements = KnownStatements::of(&text);
        self.texts.push((path, text, statements));
    }

    pub(super) fn plan(&mut self, plan: &mut Plan, ledger: &mut Ledger, own: &Belongings) -> Result<()> {
        let store = plan.home.store;
        let dir = own.harness.config_dir(store.context)?;
        for (index, file) in own.instructions.read.iter().enumerate() {
            let place = file.path.strip_prefix(&dir).unwrap_or(&file.path);
            let name = &place.to_string_lossy().replace('\\', "/");
            let seen =
                FoundItem { harness: own.harness, kind: AssetKind::Instruction, name, path: &file.path };
            if let Some(reason) = unfit(store, file) {
                ledger.leave(seen, reason.to_owned());
                continue;
            }
            let digest = Digest::of(&file.text);
            let shareable = statements::without(&file.text, |statement| !secrets::find(statement).is_empty());
            let mut stays = self.tie(store, ledger, own, file);
            if !secrets::find(&file.text).is_empty() {
                stays = Some("some of it looks like a secret, and is not in the copy".to_owned());
            }
            let new = self.known.new_in(&shareable);
            let mut to = None;
            if !secrets::find(&new).is_empty() || new.len() > self.room.min(limits::LAYER_BYTES as usize) {
                ledger.leave(seen, "it is too large for the contract, or holds a key".to_owned());
                continue;
            } else if !ledger.has_taken(seen, digest) {
                if !new.trim().is_empty() {
                    let path = free_path(plan, &stem(own.harness, name, index))?;
                    self.room -= new.len();
                    plan.write_user_file(&path, None, new.into_bytes(), Reason::Imported)?;
                    to = Some(path.to_string());
                }
                self.compare(ledger, &file.path, &shareable);
                self.learn(file.path.clone(), shareable);
            }
            // A copy of this file in another harness has the `@` lines as text, and they say nothing new.
            for written in own.instructions.surveyed.iter().filter(|written| written.path == file.path) {
                self.known.add(&statements::without(&written.text, |statement| !statement.starts_with('@')));
            }
            let other_readers = self.all.iter().filter(|other| {
                let mut files = other.instructions.surveyed.iter();
                other.harness != own.harness
                    && files.any(|read| read.path == file.path && read.loading == Loading::Read)
            });
            let other_readers = other_readers.map(|other| other.harness).collect();
            ledger.take(plan, seen, Intake { to, digest, other_readers, is_prose: true, stays })?;
        }
        Ok(())
    }

    /// Shows how a text differs from the earlier one that it shares most with, if they are copies that have drifted.
    fn compare(&self, ledger: &mut Ledger, path: &Path, text: &str) {
        let own = KnownStatements::of(text);
        let shared = self.texts.iter().map(|(path, other, known)| (known.count_in(text), path, other, known));
        if let Some((count, first, other, known)) = shared.max_by_key(|(count, ..)| *count)
            && count * 4 > own.count_in(text).min(known.count_in(other))
            && !self.known.new_in(text).is_empty()
        {
            ledger.differ((first, other), (path, text));
        }
    }

    /// Says why other files would be read differently without this one.
    fn tie(&self, store: &Store, ledger: &Ledger, own: &Belongings, file: &OwnInstruction) -> Option<String> {
        let real = fs::resolve(store.fs, &file.path).ok()?;
        let mut surveyed = self.all.iter().flat_map(|other| &other.instructions.surveyed);
        if surveyed.any(|other| other.real == real && (other.is_imported || other.path != file.path)) {
            return Some("another instruction file imports it or is linked with it".to_owned());
        }
        let hidden = own.instructions.hidden_by(&file.path).find(|hidden| !ledger.is_moved(hidden))?;
        Some(format!("without it, `{}` would read {}", own.harness, store.context.display(hidden)))
    }
}

fn unfit(store: &Store, file: &OwnInstruction) -> Option<&'static str> {
    let home = fs::resolve(store.fs, store.root()).ok()?;
    let is_garbled = |path: &PathBuf| text::read_document(store.fs, path, limits::CONTRACT_BYTES).is_err();
    if doctor::holds_old_contract(&file.text) || file.imports.iter().any(|path| path.starts_with(&home)) {
        Some("it holds or imports a contract of Mosaic's")
    } else if [&file.path].into_iter().chain(&file.imports).any(is_garbled) {
        Some("it, or a file that it imports, is not UTF-8")
    } else {
        None
    }
}

/// A harness's main file is named after the harness, and a rule keeps its own name.
fn stem(harness: Harness, name: &str, index: usize) -> String {
    let stem = name.trim_end_matches(".md");
    match stem.split_once('/') {
        Some(("", _)) => harness.to_string(),
        Some((_, inside)) => inside.to_owned(),
        None if index == 0 => harness.to_string(),
        None => format!("{harness}-{}", stem.to_lowercase()),
    }
}

/// Finds a name under `instructions/` that nothing has.
pub(super) fn free_path(plan: &Plan, stem: &str) -> Result<RelPath> {
    let store = plan.home.store;
    // No folder is made behind a link, and a hidden file or an overlay's name would be no instruction.
    let is_linked = fs::kind_of(store.fs, &store.path(layout::INSTRUCTIONS))? == Some(fs::Kind::Symlink);
    let stem =
        stem.replace("/.", "/").trim_start_matches('.').replace('/', if is_linked { "-" } else { "/" });
    let mut attempt = 1;
    loop {
        let suffix = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        let path = RelPath::new(format!("{}/{stem}{suffix}.md", layout::INSTRUCTIONS))?;
        if !plan.transaction.changes.contains_key(&path) && !fs::exists(store.fs, &path.under(store.root()))?
        {
            return Ok(path);
        }
        attempt += 1;
    }
}
