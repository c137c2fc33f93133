//! Deciding whether each original can be set aside, and keeping account of it in the plan and the report.

use std::collections::BTreeSet;
use std::path::Path;

use super::report::{ImportDifference, ImportOutcome, ImportedItem};
use crate::Result;
use crate::base::digest::Digest;
use crate::base::path::RelPath;
use crate::base::record::Record;
use crate::base::{diff, fs};
use crate::delivery::assessment::Assessment;
use crate::delivery::link::LinkState;
use crate::delivery::originals::OriginalTree;
use crate::harness::Harness;
use crate::home::catalog::AssetKind;
use crate::home::entry::{Entry, File};
use crate::home::imports::{ImportsRecord, Original};
use crate::home::layout;
use crate::home::plan::Plan;
use crate::home::store::{Home, Store};

/// One thing of the user's, where its harness keeps it.
#[derive(Clone, Copy)]
pub(super) struct FoundItem<'a> {
    pub harness: Harness,
    pub kind: AssetKind,
    pub name: &'a str,
    pub path: &'a Path,
}

/// What the home now has of it.
pub(super) struct Intake {
    pub to: Option<String>,
    pub digest: Digest,
    /// The other harnesses that read the original by themselves.
    pub other_readers: Vec<Harness>,
    pub is_prose: bool,
    /// Why the original has to stay, wherever it lies and whatever is linked.
    pub stays: Option<String>,
}

pub(super) struct Ledger<'a> {
    store: &'a Store<'a>,
    record: ImportsRecord,
    served: BTreeSet<Harness>,
    pub items: Vec<ImportedItem>,
    pub differences: Vec<ImportDifference>,
}

/// Lists the harnesses whose link reaches a bare start.
pub(super) fn served_by_links(home: &Home) -> BTreeSet<Harness> {
    let is_served = |found: &Assessment| found.link == LinkState::Current && found.bare.delivered;
    Harness::supported()
        .flat_map(|harness| Assessment::of(home, harness))
        .filter(is_served)
        .map(|found| found.harness)
        .collect()
}

impl<'a> Ledger<'a> {
    pub(super) fn open(home: &Home<'a>) -> Result<Self> {
        let record = ImportsRecord::read(home.store)?;
        Ok(Self {
            store: home.store,
            record,
            served: served_by_links(home),
            items: Vec::new(),
            differences: Vec::new(),
        })
    }

    /// Whether an earlier import took just this. The home's copy is the user's from then on, to edit or delete.
    pub(super) fn has_taken(&self, seen: FoundItem, digest: Digest) -> bool {
        self.record.originals.iter().any(|original| self.is_of(original, seen) && original.digest == digest)
    }

    fn is_of(&self, original: &Original, seen: FoundItem) -> bool {
        original.name == seen.name && self.store.context.absolute(&original.path) == seen.path
    }

    pub(super) fn is_moved(&self, path: &Path) -> bool {
        self.items.iter().any(|item| item.from == path && item.outcome == ImportOutcome::Moved)
    }

    pub(super) fn leave(&mut self, seen: FoundItem, reason: String) {
        self.note(seen, None, ImportOutcome::Left, Some(reason));
    }

    pub(super) fn differ(
        &mut self,
        (first, first_text): (&Path, &str),
        (second, second_text): (&Path, &str),
    ) {
        let diff = diff::masked(first_text, second_text, "text.md".as_ref());
        self.differences.push(ImportDifference { first: first.to_owned(), second: second.to_owned(), diff });
    }

    /// Records what the home has taken, and plans a copy of an original that is to be set aside.
    pub(super) fn take(&mut self, plan: &mut Plan, seen: FoundItem, intake: Intake) -> Result<()> {
        let store = self.store;
        let others = intake
            .other_readers
            .into_iter()
            .filter(|other| self.served.contains(other) || other.is_installed(store.fs, store.context));
        let readers: Vec<_> = [seen.harness].into_iter().chain(others).collect();
        let stays = match intake.stays {
            None => self.obstacle(seen, &readers)?,
            reason => reason,
        };
        let mut original = Original {
            path: store.context.display(seen.path).into(),
            name: seen.name.to_owned(),
            digest: intake.digest,
            readers: readers.iter().map(|harness| harness.name().to_owned()).collect(),
            is_prose: intake.is_prose,
            copy: None,
        };
        let is_held = |earlier: &Original| earlier.held_copy(store).is_ok_and(|copy| copy.is_some());
        let is_this = |earlier: &Original| self.is_of(earlier, seen) && earlier.digest == intake.digest;
        if !self.record.originals.iter().any(|earlier| is_this(earlier) && is_held(earlier)) {
            if stays.is_none() {
                original.copy = Some(self.next_number()?);
                let copy = RelPath::new(original.copy_path().unwrap_or_default())?;
                plan_tree(plan, &copy, OriginalTree::read(store.fs, seen.path)?)?;
            }
            match self
                .record
                .originals
                .iter()
                .position(|earlier| self.is_of(earlier, seen) && !is_held(earlier))
            {
                Some(index) => self.record.originals[index] = original,
                None => self.record.originals.push(original),
            }
        }
        let outcome = if stays.is_none() { ImportOutcome::Moved } else { ImportOutcome::Copied };
        self.note(seen, intake.to, outcome, stays);
        Ok(())
    }

    fn obstacle(&self, seen: FoundItem, readers: &[Harness]) -> Result<Option<String>> {
        let fs = self.store.fs;
        let dir = seen.harness.config_dir(self.store.context)?;
        let mut on_the_way = seen.path.ancestors().take_while(|step| *step != dir);
        let is_linked = on_the_way.any(|step| fs::kind_of(fs, step) == Ok(Some(fs::Kind::Symlink)));
        let is_tracked = fs::repository_root(fs, &fs::resolve(fs, seen.path)?)?.is_some();
        Ok(if is_linked || is_tracked {
            Some("a symlink or a git repository manages it".to_owned())
        } else if let Some(reader) = readers.iter().find(|reader| !self.served.contains(reader)) {
            Some(format!("`{reader}` reads it, and has no working link"))
        } else {
            let folder = seen.path.parent().unwrap_or(seen.path);
            (!fs.access(folder).is_writable).then(|| "its folder is read-only".to_owned())
        })
    }

    /// A number is never one that the record or the disk has.
    fn next_number(&self) -> Result<u32> {
        let names = fs::list_if_present(self.store.fs, &self.store.path(layout::ORIGINALS))?;
        let on_disk = names.into_iter().filter_map(|(name, _)| name.parse::<u32>().ok());
        let recorded = self.record.originals.iter().filter_map(|original| original.copy);
        Ok(on_disk.chain(recorded).max().unwrap_or(0).saturating_add(1))
    }

    fn note(&mut self, seen: FoundItem, to: Option<String>, outcome: ImportOutcome, reason: Option<String>) {
        let FoundItem { harness, kind, name, path } = seen;
        self.items.push(ImportedItem {
            harness,
            kind,
            name: name.to_owned(),
            from: path.to_owned(),
            to,
            outcome,
            reason,
        });
    }

    pub(super) fn write(&self, plan: &mut Plan) -> Result<()> {
        if self.record.originals.is_empty() {
            return Ok(());
        }
        plan.set(
            &RelPath::new(layout::IMPORTS_RECORD)?,
            Entry::File(File::new(self.record.encode()?, fs::PRIVATE_FILE)),
        )
    }
}

/// Plans for a tree to stand at a path that is free, and returns the paths of its entries. It plans all or nothing.
pub(super) fn plan_tree(plan: &mut Plan, root: &RelPath, tree: OriginalTree) -> Result<Vec<RelPath>> {
    let path_of = |place: &String| if place.is_empty() { Ok(root.clone()) } else { root.join(place) };
    let paths = tree.0.keys().map(path_of).collect::<Result<Vec<_>>>()?;
    for (path, entry) in paths.iter().zip(tree.0.into_values()) {
        let entry = match entry {
            Entry::File(file) => Entry::File(file.with_mode(file.mode & 0o777)),
            Entry::Dir { mode } => Entry::Dir { mode: mode & 0o777 | fs::PRIVATE_DIR },
            other => other,
        };
        plan.replace(path, Entry::Absent, entry)?;
    }
    Ok(paths)
}
