//! Loads the built-in rules, the packs', the home's policy and repositories' policy.
//!
//! Nothing here takes the home's lock, and a file that cannot be read affects no other file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::built_in::{BuiltIn, Mentions};
use super::file::RuleFile;
use super::matching::Subject;
use super::outline::RuleOutline;
use super::outline_index::OutlineIndex;
use super::repository::{REPOSITORY_POLICY, check_link, is_another_users};
use crate::base::{limits, text};
use crate::guard::budget::{Bounded, Limit, MAX_POLICY_BYTES, WorkBudget};
use crate::guard::lookup::Lookup;
use crate::guard::machine::Machine;
use crate::home::inventory::Inventory;
use crate::home::item::ItemKind;
use crate::home::pack_settings::Declaration;
use crate::home::packs::{self, Locator};
use crate::{Code, Error};

/// A smaller file counts as this much, which bounds the number of files too.
const LEAST_FILE_BYTES: usize = 1024;
/// A policy that defers parsing still parses this much, so that a mistake in a small one is told at once.
const EAGER_BYTES: usize = 4 * 1024;

#[derive(Default)]
pub(crate) struct Policy<'a> {
    /// In the order loaded, so an index stays good.
    pub files: Vec<RuleFile>,
    /// The policy files of other users, which were not opened.
    pub ignored: Vec<PathBuf>,
    built_in: BuiltIn,
    /// The machine on which to look for repositories' files, and the folder that the agent works in.
    place: Option<(&'a Machine<'a>, PathBuf)>,
    /// The files that hold for every action.
    everywhere: Rc<[usize]>,
    /// For each folder seen, the files that hold there.
    by_folder: BTreeMap<PathBuf, Rc<[usize]>>,
    bytes_read: u64,
    bytes_unindexed: usize,
    /// Only a policy that defers parsing has this.
    deferral: Option<(&'a Machine<'a>, OutlineIndex)>,
    /// The packs whose scope the agent's own folder is outside of. An action may still reach into one.
    elsewhere: Option<(Locator<'a>, Vec<ScopedPack>)>,
}

struct ScopedPack {
    declared: Declaration,
    /// Its files, once an action in its scope has needed them.
    files: Option<Range<usize>>,
}

impl<'a> Policy<'a> {
    /// The built-in rules, then these files, and no others.
    pub(crate) fn of(own: Vec<RuleFile>) -> Self {
        let (built_in, mut files) = BuiltIn::new();
        files.extend(own);
        Self { everywhere: (0..files.len()).collect(), files, built_in, ..Self::default() }
    }

    /// Makes it parse a file only once a call may concern it. Until then the file shows no problems.
    pub(crate) fn deferring(self, machine: &'a Machine<'a>, index: OutlineIndex) -> Self {
        Self { deferral: Some((machine, index)), ..self }
    }

    /// Adds the packs' files, the home's, and those of the repositories that an agent in `folder` works in.
    pub(crate) fn load(mut self, machine: &'a Machine<'a>, lookup: &Lookup, folder: &Path) -> Self {
        let locator = Locator::new(machine.fs, machine.context);
        let holds = |pack: &Declaration| !pack.is_scoped() || locator.holds(pack, &lookup.real(folder));
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            packs::installed(machine.fs, machine.home).into_iter().partition(holds);
        for pack in here {
            self.read_pack(machine, &pack.name);
        }
        let Inventory { items, problems } = Inventory::of_rules(machine.fs, machine.home);
        for item in items {
            self.read(machine, &machine.home.join(&item.path));
        }
        self.files.extend(problems.into_iter().map(|problem| RuleFile::unreadable(machine.home, problem)));
        self.place = Some((machine, folder.to_owned()));
        self.in_force(lookup, folder);
        self.everywhere = (0..self.files.len()).collect();
        self.by_folder.values_mut().for_each(|files| *files = Rc::clone(&self.everywhere));
        let elsewhere: Vec<_> =
            elsewhere.into_iter().map(|declared| ScopedPack { declared, files: None }).collect();
        self.elsewhere = (!elsewhere.is_empty()).then_some((locator, elsewhere));
        self
    }

    /// Puts the built-in rules before what was loaded without them.
    pub(crate) fn after_built_in(self) -> Self {
        Self { ignored: self.ignored, bytes_read: self.bytes_read, ..Self::of(self.files) }
    }

    /// Makes all that was loaded hold everywhere, and looks for nothing more.
    pub(crate) fn settle(&mut self) {
        self.place = None;
        self.everywhere = (0..self.files.len()).collect();
    }

    /// Fails if some file was left unread for the size of those before it.
    pub(crate) fn finish(&self) -> Bounded<()> {
        if self.bytes_read > MAX_POLICY_BYTES { Err(Limit::PolicySize) } else { Ok(()) }
    }

    /// Parses every rule that could bear on an action.
    pub(crate) fn prepare_for(&mut self, subject: &Subject, budget: &WorkBudget) -> Bounded<()> {
        self.built_in.prepare(Mentions::of(subject), &mut self.files);
        self.parse_deferred(|outline| match subject {
            Subject::Run { invocation, .. } => {
                budget.spend(1 + outline.steps()).is_ok() && outline.may_concern(invocation, budget)
            }
            Subject::Change(_) => outline.has_changes,
            Subject::Read(_) => outline.has_reads,
            Subject::Tool(_) => outline.has_tools,
        });
        budget.spend(0)
    }

    pub(crate) fn prepare_for_reading(&mut self) {
        self.built_in.prepare(Mentions::of_reading(), &mut self.files);
        self.parse_deferred(|outline| outline.has_reads);
    }

    /// Any file may protect a branch.
    pub(crate) fn prepare_for_pushing(&mut self) {
        self.built_in.prepare(Mentions::of_branches(), &mut self.files);
        self.parse_own();
    }

    /// Parses every file but the built-in ones.
    pub(crate) fn parse_own(&mut self) {
        self.parse_deferred(|_| true);
    }

    pub(crate) fn parse_all(&mut self) {
        self.built_in.prepare(Mentions::of_everything(), &mut self.files);
        self.parse_own();
    }

    /// Past the deadline the call is denied, whatever the remaining files say.
    fn parse_deferred(&mut self, is_needed: impl Fn(&RuleOutline) -> bool) {
        let Some((machine, _)) = self.deferral else { return };
        for file in &mut self.files {
            file.parse_if(machine.fs, |outline| is_needed(outline) && machine.deadline.check().is_ok());
        }
    }

    /// The files that hold for an action in `folder`. Every folder above it counts, so that a nested
    /// repository cannot hide the outer one's policy.
    pub(crate) fn in_force(&mut self, lookup: &Lookup, folder: &Path) -> Rc<[usize]> {
        let mut files = self.by_repository(lookup, folder);
        let Some((machine, _)) = self.place else { return files };
        let Some((locator, mut packs)) = self.elsewhere.take() else { return files };
        let real = lookup.real(folder);
        for pack in
            packs.iter_mut().filter(|pack| lookup.keep(&real).is_ok() && locator.holds(&pack.declared, &real))
        {
            let added = pack.files.get_or_insert_with(|| self.read_pack(machine, &pack.declared.name));
            files = files.iter().copied().chain(added.clone()).collect();
        }
        self.elsewhere = Some((locator, packs));
        files
    }

    fn read_pack(&mut self, machine: &Machine, name: &str) -> Range<usize> {
        let first = self.files.len();
        let Inventory { items, problems } =
            Inventory::of_pack(machine.fs, machine.home, name, ItemKind::Rules);
        items.iter().for_each(|item| self.read(machine, &machine.home.join(&item.path)));
        self.files.extend(problems.into_iter().map(|problem| RuleFile::unreadable(machine.home, problem)));
        self.files[first..].iter_mut().for_each(|file| file.pack = Some(name.to_owned()));
        first..self.files.len()
    }

    fn by_repository(&mut self, lookup: &Lookup, folder: &Path) -> Rc<[usize]> {
        let Some((machine, _)) = self.place else { return Rc::clone(&self.everywhere) };
        let unseen: Vec<_> =
            folder.ancestors().take_while(|folder| !self.by_folder.contains_key(*folder)).collect();
        for folder in unseen.into_iter().rev() {
            let loaded = self.files.len();
            self.read_repository(machine, lookup, folder);
            let above =
                folder.parent().and_then(|parent| self.by_folder.get(parent)).unwrap_or(&self.everywhere);
            let found = match loaded..self.files.len() {
                added if added.is_empty() => Rc::clone(above),
                added => above.iter().copied().chain(added).collect(),
            };
            if lookup.keep(folder).is_err() {
                break;
            }
            self.by_folder.insert(folder.to_owned(), found);
        }
        Rc::clone(self.by_folder.get(folder).unwrap_or(&self.everywhere))
    }

    fn read_repository(&mut self, machine: &Machine, lookup: &Lookup, folder: &Path) {
        let path = folder.join(REPOSITORY_POLICY);
        if lookup.kind(&path).is_none() {
            return;
        }
        if self.place.as_ref().is_some_and(|(_, working)| is_another_users(&path, working, machine, lookup)) {
            return self.ignored.push(path);
        }
        match check_link(folder, machine, lookup) {
            // A link that could not be looked at for lack of budget is not known to be harmless.
            Ok(()) if lookup.finish().is_err() => {}
            Ok(()) => self.read(machine, &path),
            Err(problem) => self.files.push(RuleFile::unreadable(&path, problem)),
        }
    }

    fn read(&mut self, machine: &Machine, path: &Path) {
        if self.finish().and(machine.deadline.check()).is_err() {
            return;
        }
        let file = match self.deferral.as_mut().and_then(|(_, index)| index.take(path)) {
            Some((size, outline)) => self.admit(size).then(|| RuleFile::outlined(outline, path)),
            None => match text::read(machine.fs, path) {
                Ok(None) => return,
                Ok(Some(text)) => self.admit(text.len()).then(|| self.parse_or_outline(text, path)),
                Err(problem) => self.admit(0).then(|| RuleFile::unreadable(path, problem)),
            },
        };
        self.files.push(file.unwrap_or_else(|| RuleFile::unreadable(path, too_much_policy(path))));
    }

    /// Counts a file, and says whether the policy is still within its limit.
    fn admit(&mut self, size: usize) -> bool {
        self.bytes_read += size.max(LEAST_FILE_BYTES) as u64;
        self.finish().is_ok()
    }

    fn parse_or_outline(&mut self, text: String, path: &Path) -> RuleFile {
        self.bytes_unindexed += text.len().max(LEAST_FILE_BYTES);
        let defers = self.deferral.is_some() && self.bytes_unindexed > EAGER_BYTES;
        match defers.then(|| RuleOutline::of(&text)).flatten() {
            Some(outline) => RuleFile::outlined(outline, path),
            None => RuleFile::parse(text, path),
        }
    }
}

fn too_much_policy(path: &Path) -> Error {
    let limit = limits::describe(MAX_POLICY_BYTES);
    Error::new(Code::TooLarge, format!("with this file, the policy in force is over the limit of {limit}"))
        .at(path)
        .hint("shorten or remove some policy files")
}
