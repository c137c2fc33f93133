//! `rescueList`, `rescueShow` and `rescueRestore`: the work that the guard saved.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::operation::Operation;
use crate::base::fs;
use crate::base::notice::{Notice, NoticeCode};
use crate::home::store::Store;
use crate::saving::{self, RescueRecord, RescueReport, RescueSummary, Vault};
use crate::{Code, Error, Result};

/// Lists the work that the guard has saved.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RescueListRequest {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RescueList {
    /// The newest comes first.
    pub rescues: Vec<RescueSummary>,
}

impl Operation for RescueListRequest {
    const NAME: &str = "rescueList";
    type Response = RescueList;

    fn run(self, store: &Store) -> Result<RescueList> {
        let tell = |error: &Error| {
            let message = format!("a rescue is left out: {error}");
            store.notify(Notice { code: NoticeCode::Skipped, message, path: error.path.clone() });
        };
        let listed = Vault::of(store)?.list()?.into_iter();
        Ok(RescueList { rescues: listed.filter_map(|rescue| rescue.inspect_err(tell).ok()).collect() })
    }
}

/// Lists the files of one rescue, and how each compares with what is at its path now.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RescueShowRequest {
    /// By default it is the guard's newest rescue in this project, or else anywhere.
    pub id: Option<u32>,
}

impl Operation for RescueShowRequest {
    const NAME: &str = "rescueShow";
    type Response = RescueReport;

    fn run(self, store: &Store) -> Result<RescueReport> {
        let (id, record) = find(store, self.id)?;
        saving::compare(store.fs, id, &record)
    }
}

/// Puts a rescue's files back, after saving whatever they replace. It stages nothing.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RescueRestoreRequest {
    /// By default it is the guard's newest rescue in this project, or else anywhere.
    pub id: Option<u32>,
    /// The files and folders to restore. By default, all are.
    pub paths: Vec<PathBuf>,
    /// Where the index had another version of a file than the work tree, restore that one.
    pub staged: bool,
    pub dry_run: bool,
}

impl Operation for RescueRestoreRequest {
    const NAME: &str = "rescueRestore";
    type Response = RescueReport;

    fn run(self, store: &Store) -> Result<RescueReport> {
        let (id, record) = find(store, self.id)?;
        saving::restore(store, id, &record, &self.paths, self.staged, self.dry_run)
    }
}

fn find(store: &Store, id: Option<u32>) -> Result<(u32, RescueRecord)> {
    let id = id.map_or_else(|| newest(store), Ok)?;
    let unknown =
        || Error::new(Code::NotFound, format!("there is no rescue {id}")).hint("see `mosaic rescue list`");
    Ok((id, Vault::of(store)?.load(id)?.ok_or_else(unknown)?))
}

/// What a restore replaced is never meant, or a second restore would undo the first.
fn newest(store: &Store) -> Result<u32> {
    let here = fs::resolve(store.fs, &store.context.cwd)?;
    let is_here =
        |rescue: &RescueSummary| here.starts_with(&rescue.folder) || rescue.folder.starts_with(&here);
    let by_guard = RescueListRequest {}.run(store)?.rescues.into_iter().filter(|rescue| !rescue.by_restore);
    by_guard.min_by_key(|rescue| !is_here(rescue)).map(|rescue| rescue.id).ok_or_else(|| {
        Error::new(Code::NotFound, "the guard has saved no work")
            .hint("it saves only what an agent's command would destroy")
    })
}
