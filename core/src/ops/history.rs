//! Listing past changes, and reverting them.

use serde::{Deserialize, Serialize};

use crate::base::fs::{self, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::RelPath;
use crate::base::record::Record;
use crate::delivery::link::{self, LinkEvent, LinkStep};
use crate::delivery::originals;
use crate::home::entry::{Entry, File, State};
use crate::home::imports::Original;
use crate::home::layout::{self, Role};
use crate::home::manifest::Pin;
use crate::home::plan::{self, ChangeReport, Plan, Reason, Step, StepKind};
use crate::home::store::Store;
use crate::home::store::journal::{self, Action, Journal, JournalEntry, Numbers};
use crate::ops::operation::Operation;
use crate::{Code, Error, Result};

/// Lists the changes that the home still remembers, newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HistoryRequest {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct History {
    pub transactions: Vec<PastChange>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PastChange {
    pub id: u32,
    pub action: Action,
    /// Seconds since the Unix epoch.
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub time: Option<u64>,
    pub undoes: Option<u32>,
    pub undone_by: Option<u32>,
    pub files: Vec<PastStep>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PastStep {
    /// A path in the home is relative to it. A link's starts with `~/` or `/`.
    pub path: String,
    pub kind: StepKind,
}

impl Operation for HistoryRequest {
    const NAME: &str = "history";
    type Response = History;

    fn run(self, store: &Store) -> Result<History> {
        store.read(|_| {
            let mut transactions: Vec<PastChange> = Vec::new();
            for (id, kind) in newest_first(store)? {
                match Remembered::read(store, id, kind) {
                    Ok(change) => {
                        let undone_by =
                            transactions.iter().find(|later| later.undoes == Some(id)).map(|later| later.id);
                        transactions.push(change.summary(id, undone_by));
                    }
                    Err(error) => {
                        let code = match error.code {
                            Code::StateDamaged => NoticeCode::Damaged,
                            Code::NewerFormat => NoticeCode::Skipped,
                            _ => return Err(error),
                        };
                        store.notify(Notice::new(code, format!("change {id} is left out: {error}")));
                    }
                }
            }
            Ok(History { transactions })
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ChangeKind {
    // An older Mosaic may give a transaction the number of the change of links before it.
    OfLinks,
    InHome,
}

fn newest_first(store: &Store) -> Result<Vec<(u32, ChangeKind)>> {
    let Numbers { transactions, link_events } = Numbers::read(store)?;
    let mut changes: Vec<_> = transactions.into_iter().map(|id| (id, ChangeKind::InHome)).collect();
    changes.extend(link_events.into_iter().map(|id| (id, ChangeKind::OfLinks)));
    changes.sort_unstable_by(|a, b| b.cmp(a));
    Ok(changes)
}

enum Remembered {
    InHome(Journal),
    OfLinks(LinkEvent),
}

impl Remembered {
    fn read(store: &Store, id: u32, kind: ChangeKind) -> Result<Self> {
        match kind {
            ChangeKind::InHome => Journal::read(store, &journal::committed(store, id)).map(Self::InHome),
            ChangeKind::OfLinks => LinkEvent::read(store, id).map(Self::OfLinks),
        }
    }

    fn summary(&self, id: u32, undone_by: Option<u32>) -> PastChange {
        match self {
            Self::InHome(journal) => summarise(id, journal, undone_by),
            Self::OfLinks(LinkEvent { action, time, undoes, files, .. }) => {
                let files =
                    files.iter().map(|(path, kind)| PastStep { path: path.clone(), kind: *kind }).collect();
                PastChange { id, action: *action, time: *time, undoes: *undoes, undone_by, files }
            }
        }
    }
}

fn summarise(id: u32, journal: &Journal, undone_by: Option<u32>) -> PastChange {
    let visible = journal.entries.iter().filter(|entry| !matches!(role(entry), Role::State | Role::Saved));
    let files = visible.filter_map(|entry| {
        let kind = StepKind::between(entry.before.is_leaf(), entry.after.is_leaf())?;
        Some(PastStep { path: entry.path.to_string(), kind })
    });
    let Journal { action, time, undoes, .. } = *journal;
    PastChange { id, action, time, undoes, undone_by, files: files.collect() }
}

fn role(entry: &JournalEntry) -> Role {
    layout::role(entry.path.as_str())
}

/// Reverts the newest change that is not yet undone, as a new transaction. Saved edits stay.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UndoRequest {
    pub dry_run: bool,
}

impl Operation for UndoRequest {
    const NAME: &str = "undo";
    type Response = ChangeReport;

    fn run(self, store: &Store) -> Result<ChangeReport> {
        // Whatever goes wrong in this look is met again in the plan.
        match store.read(|_| newest_not_undone(store)) {
            Ok((id, Remembered::OfLinks(event))) => undo_links(store, id, &event, self.dry_run),
            Ok((_, Remembered::InHome(journal))) if journal.action == Action::Import => {
                undo_import(store, &journal, self.dry_run)
            }
            _ => undo_in_home(store, self.dry_run),
        }
    }
}

/// The originals come back before the home's copies go, and only once it is known that those can.
fn undo_import(store: &Store, journal: &Journal, dry_run: bool) -> Result<ChangeReport> {
    let planned = undo_in_home(store, true)?;
    let is_its_own = |original: &Original| {
        original
            .copy_path()
            .is_some_and(|copy| journal.entries.iter().any(|entry| entry.path.as_str() == copy))
    };
    let given_back = originals::give_back(store, dry_run, is_its_own)?;
    let mut report = if dry_run { planned } else { undo_in_home(store, false)? };
    report.steps.extend(given_back.into_iter().map(|step| undone_step(store, step)));
    Ok(report)
}

fn undo_in_home(store: &Store, dry_run: bool) -> Result<ChangeReport> {
    plan::run(store, Action::Undo, dry_run, |plan| {
        for read in [plan.home.manifest().map(drop), plan.home.is_pinned().map(drop)] {
            read.or_else(|error| if error.code == Code::NewerFormat { Err(error) } else { Ok(()) })?;
        }
        let (id, Remembered::InHome(journal)) = newest_not_undone(store).map_err(explain_damage)? else {
            return Err(Error::new(Code::ChangedMeanwhile, "the links changed while Mosaic was working")
                .hint("try again"));
        };
        refuse_to_strand_links(store, id, &journal)?;
        plan.transaction.undoes = Some(id);
        invert(plan, id, &journal).map_err(explain_damage)?;
        pin_if_upgrade(plan, &journal)
    })
}

fn undone_step(store: &Store, LinkStep { path, kind, diff, .. }: LinkStep) -> Step {
    Step {
        path: store.context.display(&path),
        kind,
        reason: Reason::Undone,
        explanation: Reason::Undone.explanation().to_owned(),
        saved_as: None,
        diff,
    }
}

fn undo_links(store: &Store, id: u32, event: &LinkEvent, dry_run: bool) -> Result<ChangeReport> {
    let (report, transaction) = link::undo(store, id, event, dry_run)?;
    Ok(ChangeReport {
        action: Action::Undo,
        home: store.root().to_owned(),
        changed: true,
        transaction,
        undoes: Some(id),
        steps: report.steps.into_iter().map(|step| undone_step(store, step)).collect(),
        kept: Vec::new(),
    })
}

/// A link that an earlier release made, or that came with a clone, is in no history. Its hooks need the framework.
fn refuse_to_strand_links(store: &Store, id: u32, journal: &Journal) -> Result<()> {
    let is_install =
        |entry: &JournalEntry| entry.path.as_str() == layout::MANIFEST && entry.before == State::Absent;
    if !journal.entries.iter().any(is_install) {
        return Ok(());
    }
    let linked: Vec<_> = link::linked_harnesses(store)?.into_iter().map(|harness| harness.name()).collect();
    if linked.is_empty() {
        return Ok(());
    }
    let message = format!(
        "undoing change {id} would remove the framework that the links to {} need",
        linked.join(", ")
    );
    Err(Error::new(Code::UndoConflict, message).hint(
        "`mosaic unlink` takes the links back, and `mosaic uninstall` the framework too; nothing was changed",
    ))
}

fn explain_damage(error: Error) -> Error {
    let hint = "this change cannot be undone, and the home is as it was; to reach earlier ones, move its numbered folder away";
    if error.code == Code::StateDamaged { error.hint(hint) } else { error }
}

/// Undos take changes back newest first, so everything from an undo down to its target is settled.
fn newest_not_undone(store: &Store) -> Result<(u32, Remembered)> {
    let mut settled_from = (u32::MAX, ChangeKind::InHome);
    for (id, kind) in newest_first(store)? {
        if (id, kind) < settled_from {
            let change = Remembered::read(store, id, kind)?;
            match change.summary(id, None).undoes {
                Some(target) => settled_from = (target, kind),
                None => return Ok((id, change)),
            }
        }
    }
    Err(Error::new(Code::NothingToUndo, "there is nothing left to undo")
        .hint("`mosaic history` lists past changes"))
}

fn invert(plan: &mut Plan, id: u32, journal: &Journal) -> Result<()> {
    let store = plan.home.store;
    let folder = journal::committed(store, id);
    let entries = journal.entries.iter().enumerate();
    let entries: Vec<_> = entries
        .filter(|(_, entry)| role(entry) != Role::Saved && entry.path.as_str() != layout::PIN)
        .collect();

    // What the change put there goes first, from the innermost path outwards.
    let mut edited = Vec::new();
    let mut to_restore = Vec::new();
    for &(index, entry) in entries.iter().rev() {
        // Where letter case is ignored, `USER.md` may be listed as `user.md`, which a plan would not find.
        let is_users_root_file = role(entry) == Role::User && entry.path.parent().is_none();
        let found = if entry.through_link || is_users_root_file {
            Entry::read(store.fs, &entry.target(store)?)?
        } else {
            plan.node(&entry.path)?
        };
        let state = found.state();
        if state.matches(&entry.before) {
            continue;
        }
        // Pristine copies are Mosaic's own, whatever has become of them.
        let is_own = entry.path.as_str().starts_with(layout::PRISTINE);
        if !state.matches(&entry.after) && state != State::Absent && !is_own {
            edited.push(entry.path.to_string());
        } else if entry.through_link {
            plan.set_through_link(&entry.path, found, entry.old_node(store, &folder, index)?);
        } else {
            if state.is_dir() {
                plan.remove_if_empty(&entry.path)?;
            } else {
                plan.replace(&entry.path, found, Entry::Absent)?;
            }
            to_restore.push((index, entry));
        }
        if role(entry) != Role::State {
            plan.explain(&entry.path, Reason::Undone);
        }
    }
    to_restore.retain(|(_, entry)| entry.before != State::Absent);
    for (_, entry) in &to_restore {
        // A folder that now holds files of the user's cannot give way to the file that was there.
        if plan.kind(&entry.path)? == Some(Kind::Dir) {
            edited.push(entry.path.to_string());
        }
        for folder in entry.path.ancestors() {
            if plan.kind(&folder)?.is_some_and(|kind| kind != Kind::Dir) {
                edited.push(folder.to_string());
            }
        }
    }
    if !edited.is_empty() {
        edited.sort_unstable();
        edited.dedup();
        return Err(Error::new(
            Code::UndoConflict,
            format!("undoing change {id} would discard later edits to {}", edited.join(", ")),
        )
        .at(store.path(&edited[0]))
        .hint("move those files elsewhere, then undo again; nothing was changed"));
    }
    to_restore
        .iter()
        .rev()
        .try_for_each(|&(index, entry)| plan.set(&entry.path, entry.old_node(store, &folder, index)?))
}

/// Without the pin, the next launch would do the upgrade again.
fn pin_if_upgrade(plan: &mut Plan, journal: &Journal) -> Result<()> {
    let entry = |path| journal.entries.iter().find(|entry| entry.path.as_str() == path);
    let manifest = entry(layout::MANIFEST);
    let released_pin = entry(layout::PIN).is_some_and(|pin| pin.before != State::Absent);
    let pin = RelPath::new(layout::PIN)?;
    if manifest.is_some_and(|manifest| manifest.before == State::Absent) {
        plan.set(&pin, Entry::Absent)
    } else if released_pin || manifest.is_some_and(|manifest| manifest.after != State::Absent) {
        let message = "the home is now pinned: launches will not upgrade it until you run `mosaic upgrade`";
        plan.notify(Notice::new(NoticeCode::Pinned, message));
        plan.set(&pin, Entry::File(File::new(Pin {}.encode()?, fs::PRIVATE_FILE)))
    } else {
        Ok(())
    }
}
