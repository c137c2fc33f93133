//! Listing past transactions, and reverting them.

use serde::{Deserialize, Serialize};

use crate::base::fs::{self, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::RelPath;
use crate::base::record::Record;
use crate::home::entry::{Entry, File, State};
use crate::home::layout::{self, Role};
use crate::home::manifest::Pin;
use crate::home::plan::{self, ChangeReport, Plan, Reason, StepKind};
use crate::home::store::Store;
use crate::home::store::journal::{self, Action, Journal, JournalEntry};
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
    pub path: String,
    pub kind: StepKind,
}

impl Operation for HistoryRequest {
    const NAME: &str = "history";
    type Response = History;

    fn run(self, store: &Store) -> Result<History> {
        store.read(|_| {
            let mut transactions: Vec<PastChange> = Vec::new();
            for id in journal::committed_ids(store)?.into_iter().rev() {
                match Journal::read(store, &journal::committed(store, id)) {
                    Ok(journal) => {
                        let undone_by =
                            transactions.iter().find(|later| later.undoes == Some(id)).map(|later| later.id);
                        transactions.push(summarise(id, &journal, undone_by));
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
        plan::run(store, Action::Undo, self.dry_run, |plan| {
            for read in [plan.home.manifest().map(drop), plan.home.is_pinned().map(drop)] {
                read.or_else(|error| if error.code == Code::NewerFormat { Err(error) } else { Ok(()) })?;
            }
            let (id, journal) = newest_not_undone(store).map_err(explain_damage)?;
            plan.transaction.undoes = Some(id);
            invert(plan, id, &journal).map_err(explain_damage)?;
            pin_if_upgrade(plan, &journal)
        })
    }
}

fn explain_damage(error: Error) -> Error {
    let hint = "this change cannot be undone, and the home is as it was; to reach earlier ones, move its numbered folder away";
    if error.code == Code::StateDamaged { error.hint(hint) } else { error }
}

/// Undos take changes back newest first, so everything from an undo down to its target is settled.
fn newest_not_undone(store: &Store) -> Result<(u32, Journal)> {
    let mut settled_from = u32::MAX;
    for id in journal::committed_ids(store)?.into_iter().rev() {
        if id < settled_from {
            let journal = Journal::read(store, &journal::committed(store, id))?;
            match journal.undoes {
                Some(target) => settled_from = target,
                None => return Ok((id, journal)),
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
