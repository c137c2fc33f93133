//! `import`: bringing what the user has set up in each harness into the home, so that every harness gets it.

mod assets;
mod belongings;
mod fidelity;
mod instructions;
mod ledger;
mod report;
mod servers;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

pub use report::{ImportDifference, ImportOutcome, ImportReport, ImportedItem, UnmovedSetting};
use serde::{Deserialize, Serialize};

use self::assets::AssetImport;
use self::belongings::Belongings;
use self::instructions::InstructionImport;
use self::ledger::{Ledger, served_by_links};
use crate::base::notice::{Notice, NoticeCode};
use crate::delivery::{link, originals};
use crate::harness::Harness;
use crate::home::catalog::AssetKind;
use crate::home::imports::{ImportsRecord, Original};
use crate::home::plan;
use crate::home::store::Store;
use crate::home::store::journal::Action;
use crate::ops::operation::Operation;
use crate::{Error, Result};

/// Brings harnesses' global instructions, skills, commands, subagents and MCP servers into the home. An original is set
/// aside only where a link takes its place.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ImportRequest {
    /// By default, all.
    pub harnesses: Vec<Harness>,
    pub dry_run: bool,
}

impl Operation for ImportRequest {
    // `import` cannot name a function in JavaScript.
    const NAME: &str = "importSetup";
    type Response = ImportReport;

    fn run(self, store: &Store) -> Result<ImportReport> {
        let chosen = Harness::chosen(&self.harnesses, |_| true)?;
        if !self.dry_run {
            link::refresh(store);
        }
        let account = RefCell::default();
        let change = plan::run(store, Action::Import, self.dry_run, |plan| {
            plan.home.installed()?;
            let all = Belongings::of_all(store)?;
            let mut ledger = Ledger::open(plan.home)?;
            let mut instructions = InstructionImport::begin(plan, &all)?;
            let mut assets = AssetImport::begin(store, &all);
            let mut unmoved = Vec::new();
            for own in all.iter().filter(|own| chosen.contains(&own.harness)) {
                instructions.plan(plan, &mut ledger, own)?;
                assets.plan(plan, &mut ledger, own)?;
                unmoved.extend(own.unmoved.iter().cloned());
                own.problems.iter().for_each(|problem| plan.notify(unread(store, problem)));
            }
            servers::plan(plan, &mut ledger, &all, &chosen)?;
            ledger.write(plan)?;
            ledger.items.sort_by_key(|item| item.harness);
            account.replace((ledger.items, ledger.differences, unmoved));
            Ok(())
        })?;
        let (mut items, differences, unmoved) = account.take();
        if !self.dry_run && store.has_lock_file()? {
            for (original, reason) in hand_over(store, &chosen)? {
                let path = store.context.absolute(&original.path);
                for item in
                    items.iter_mut().filter(|item| item.from == path && item.outcome == ImportOutcome::Moved)
                {
                    item.outcome = ImportOutcome::Copied;
                    item.reason = Some(reason.clone());
                }
            }
        }
        Ok(ImportReport { change, items, differences, unmoved })
    }
}

fn unread(store: &Store, problem: &Error) -> Notice {
    let shown = Error {
        path: problem.path.as_deref().map(|path| store.context.display(path).into()),
        ..problem.clone()
    };
    let hint = problem.hint.as_deref().map(|hint| format!("; {hint}")).unwrap_or_default();
    Notice {
        code: NoticeCode::Skipped,
        message: format!("this is not imported: {shown}{hint}"),
        path: problem.path.clone(),
    }
}

/// Has the links take the originals' place, and returns those that stay after all, each with the reason.
fn hand_over(store: &Store, chosen: &[Harness]) -> Result<Vec<(Original, String)>> {
    let served_now = || {
        link::refresh(store);
        store.read(|home| Ok(served_by_links(home).into_iter().map(Harness::name).collect::<Vec<_>>()))
    };
    let is_served = |served: &[&str], original: &Original| {
        original.readers.iter().all(|name| served.contains(&name.as_str()))
    };
    let is_chosen = |original: &Original| {
        chosen.iter().any(|harness| original.readers.first().is_some_and(|own| own == harness.name()))
    };

    let served = served_now()?;
    let mut staying =
        originals::set_aside(store, |original| is_chosen(original) && is_served(&served, original))?;
    // An older copy of the same path matches no more, and says nothing of the newest.
    let record = ImportsRecord::read(store)?.originals;
    staying
        .retain(|(original, _)| record.iter().rfind(|other| other.path == original.path) == Some(original));
    // A link carries an item only once the harness's own is gone, so only now does it show whether it can.
    let served = served_now()?;
    let is_stranded = |original: &Original| is_chosen(original) && !is_served(&served, original);
    if !originals::give_back(store, false, is_stranded)?.is_empty() {
        link::refresh(store);
    }
    let stranded = record.into_iter().filter(is_stranded);
    staying.extend(stranded.map(|original| (original, "a link could not be brought up to date".to_owned())));
    store.take_changed();
    Ok(staying)
}

impl ImportRequest {
    /// Counts, by harness and kind, what an import would take and none has yet. The home need not be set up.
    pub fn waiting(store: &Store) -> BTreeMap<Harness, BTreeMap<AssetKind, usize>> {
        let taken = ImportsRecord::read(store).unwrap_or_default().originals;
        let is_new =
            |path: &Path| !taken.iter().any(|original| store.context.absolute(&original.path) == path);
        let mut counts: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for own in Belongings::of_all(store).unwrap_or_default() {
            let instructions = own.instructions.read.iter().map(|file| (AssetKind::Instruction, &file.path));
            let assets = own
                .assets
                .iter()
                .filter(|asset| asset.translation.is_ok())
                .map(|asset| (asset.kind, &asset.path));
            let servers = own.servers.iter().filter(|server| server.translation.is_ok());
            let servers = servers.map(|server| (AssetKind::Server, &server.file));
            for (kind, _) in instructions.chain(assets).chain(servers).filter(|(_, path)| is_new(path)) {
                *counts.entry(own.harness).or_default().entry(kind).or_default() += 1;
            }
        }
        counts
    }
}
