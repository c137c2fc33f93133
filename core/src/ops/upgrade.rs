//! Installing, upgrading and migrating the framework's files.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::RelPath;
use crate::base::text;
use crate::home::layout;
use crate::home::manifest::Manifest;
use crate::home::plan::{self, ChangeReport, Plan, Reason};
use crate::home::store::journal::Action;
use crate::home::store::{OnDamage, Store};
use crate::ops::operation::Operation;
use crate::sources::builtin;
use crate::sources::install::{migrate, sync};
use crate::sources::source::Source;
use crate::{Code, Error, Result};

/// The `source` that names the framework inside Mosaic.
const BUILTIN: &str = "builtin";

/// Installs, upgrades or migrates the home. The user's files stay, and edits to the framework's are saved.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UpgradeRequest {
    /// A folder laid out like `framework/`, or `builtin`. By default, the source that the home remembers.
    pub source: Option<PathBuf>,
    /// Have later upgrades use `source` too.
    pub remember: bool,
    /// Also set the persona, profile and tool notes aside, saved.
    pub reset: bool,
    pub dry_run: bool,
}

impl Operation for UpgradeRequest {
    const NAME: &str = "upgrade";
    type Response = ChangeReport;

    fn run(self, store: &Store) -> Result<ChangeReport> {
        let read = RefCell::default();
        plan::run_on(store, Action::Upgrade, self.dry_run, OnDamage::SetAside, |plan| {
            self.plan_with(plan, &read)
        })
    }
}

/// Says what an upgrade would do, with each step's reason and diff, and changes nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PlanRequest {
    /// As for an upgrade.
    pub source: Option<PathBuf>,
}

impl Operation for PlanRequest {
    const NAME: &str = "plan";
    type Response = ChangeReport;

    fn run(self, store: &Store) -> Result<ChangeReport> {
        UpgradeRequest { source: self.source, dry_run: true, ..UpgradeRequest::default() }.run(store)
    }
}

impl UpgradeRequest {
    pub fn plan(&self, plan: &mut Plan) -> Result<()> {
        self.plan_with(plan, &RefCell::default())
    }

    /// A first install is planned twice. `read` keeps the source between the two; the lock does not cover it.
    fn plan_with(&self, plan: &mut Plan, read: &RefCell<Option<Source>>) -> Result<()> {
        let home = plan.home;
        let (last, damage) = match home.manifest() {
            Err(error) if error.code == Code::StateDamaged => (None, Some(error)),
            manifest => (manifest?, None),
        };
        let remembered = last.and_then(|manifest| manifest.source.clone());
        let dir = match &self.source {
            Some(name) if name.as_os_str() == BUILTIN => None,
            Some(dir) if dir.as_os_str().is_empty() => {
                return Err(
                    Error::new(Code::SourceMissing, "the source's path is empty").hint("name a folder")
                );
            }
            Some(dir) => Some(absolute_source(home.store, dir)?),
            None => remembered.clone(),
        };
        let mut read = read.borrow_mut();
        let source = match (read.take().filter(|source| source.dir == dir), &dir) {
            (Some(source), _) => source,
            (None, Some(dir)) => Source::check_apart(home.store.fs, dir, home.store.root())
                .and_then(|()| Source::read(home.store.fs, dir))?,
            (None, None) => Source::builtin()?,
        };
        let source = read.insert(source);

        warn_of_unused_rules(plan, source);
        match (last, damage) {
            (Some(last), _) => warn_of_downgrade(plan, last, source),
            (None, Some(damage)) => set_manifest_aside(plan, &damage)?,
            (None, None) if home.is_predecessors()? => {
                plan.transaction.action = Action::Migrate;
                migrate::plan(plan)?;
            }
            (None, None) => plan.transaction.action = Action::Install,
        }
        if self.reset {
            for name in [layout::SOUL, layout::USER, layout::TOOLS] {
                plan.set_aside(&RelPath::new(name)?, Reason::Reset)?;
            }
        }
        sync::install(plan, last, source, if self.remember { dir } else { remembered })?;
        if plan.transaction.action == Action::Install {
            refuse_wrong_folder(plan)?;
        }
        Ok(())
    }
}

/// Links stay as they are, so that a source named `current` follows it; a `..` would tie the source to
/// a working folder that may not last.
fn absolute_source(store: &Store, dir: &Path) -> Result<PathBuf> {
    let dir = store.context.absolute(dir);
    let climbs = dir.components().any(|part| part == std::path::Component::ParentDir);
    if climbs { crate::base::fs::resolve(store.fs, &dir) } else { Ok(dir) }
}

fn warn_of_downgrade(plan: &mut Plan, last: &Manifest, source: &Source) {
    if let (Some(installed), Some(offered)) = (&last.version, &source.descriptor.version)
        && offered < installed
    {
        let message = format!("framework {offered} is older than the installed {installed}");
        plan.notify(Notice::new(NoticeCode::Downgrade, message));
    }
}

fn set_manifest_aside(plan: &mut Plan, damage: &Error) -> Result<()> {
    plan.set_aside(&RelPath::new(layout::MANIFEST)?, Reason::Damaged)?;
    let message = format!(
        "{damage}, so every framework file that differs is saved, and a remembered `--source` has to be passed again"
    );
    plan.notify(Notice::new(NoticeCode::Damaged, message).at(plan.home.store.path(layout::MANIFEST)));
    Ok(())
}

/// Installing beside restored dotfiles is fine. Having to replace one means that this was never a home.
fn refuse_wrong_folder(plan: &Plan) -> Result<()> {
    let mut changes = plan.transaction.changes.iter();
    let is_foreign =
        |path: &RelPath| layout::role(path.as_str()) == layout::Role::Shippable && plan.saves(path);
    match changes.find(|(path, _)| is_foreign(path)) {
        None => Ok(()),
        Some((path, _)) => Err(Error::new(
            Code::WrongFolder,
            "this folder is not a Mosaic home, and installing would replace this file",
        )
        .at(path.under(plan.home.store.root()))
        .hint("check MOSAIC_HOME; if the folder is right, move the file away")),
    }
}

/// The guard's built-in rules are the binary's, so that no source can drop one. A fork may still expect its own to hold.
fn warn_of_unused_rules(plan: &mut Plan, source: &Source) {
    let (fs, Some(dir)) = (plan.home.store.fs, &source.dir) else { return };
    for name in text::names_in(fs, &dir.join("rules"), ".toml").unwrap_or_default() {
        let name = format!("rules/{name}");
        if text::read(fs, &dir.join(&name)).ok().flatten().as_deref() != builtin::embedded_text(&name).ok() {
            let message =
                format!("the source's {name} is not enforced; rules of your own go in the home's policy/");
            plan.notify(Notice::new(NoticeCode::Skipped, message).at(dir.join(name)));
        }
    }
}
