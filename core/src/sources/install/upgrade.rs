//! Planning an install, an upgrade or a migration from one source.

use std::cell::RefCell;

use super::{migrate, packs, sync};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::RelPath;
use crate::base::text;
use crate::home::layout;
use crate::home::manifest::Manifest;
use crate::home::plan::{Plan, Reason};
use crate::home::source_id::SourceId;
use crate::home::store::journal::Action;
use crate::sources::builtin;
use crate::sources::remarks::Remark;
use crate::sources::source::Source;
use crate::{Code, Error, Result};

/// The default is a plain `mosaic upgrade`.
#[derive(Default)]
pub(crate) struct Upgrade {
    /// The source to use in place of the one that the home remembers.
    source: Option<SourceId>,
    remember: bool,
    reset: bool,
    /// A first install is planned twice, and its source is read only once.
    loaded: RefCell<Option<Source>>,
}

impl Upgrade {
    pub(crate) fn new(source: Option<SourceId>, remember: bool, reset: bool) -> Self {
        Self { source, remember, reset, loaded: RefCell::default() }
    }

    pub(crate) fn plan(&self, plan: &mut Plan) -> Result<()> {
        let home = plan.home;
        let (last, damage) = match home.manifest() {
            Err(error) if error.code == Code::StateDamaged => (None, Some(error)),
            manifest => (manifest?, None),
        };
        let remembered = last.map_or(SourceId::Builtin, Manifest::remembered);
        let id = self.source.as_ref().unwrap_or(&remembered);
        let mut loaded = self.loaded.borrow_mut();
        let source = match loaded.take().filter(|source| source.id == *id) {
            Some(source) => source,
            None => {
                if let Some(dir) = id.folder() {
                    Source::check_apart(home.store.fs, dir, home.store.root())?;
                }
                Source::load(home.store.fs, id)?
            }
        };
        let source = loaded.insert(source);

        warn_of_unused_rules(plan, source);
        for Remark { path, message, fix, .. } in source.remarks() {
            plan.notify(Notice::new(NoticeCode::Skipped, format!("{message}; {fix}")).at(path));
        }
        match (last, damage) {
            (Some(last), _) => {
                warn_of_downgrade(plan, last, source);
                warn_of_changed_originals(plan, last, source);
            }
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
        sync::install(plan, last, source, if self.remember { id } else { &remembered })?;
        packs::renew_builtin_packs(plan)?;
        if plan.transaction.action == Action::Install {
            refuse_wrong_folder(plan)?;
        }
        Ok(())
    }
}

fn warn_of_downgrade(plan: &mut Plan, last: &Manifest, source: &Source) {
    if let (Some(installed), Some(offered)) = (&last.version, &source.descriptor.version)
        && offered < installed
    {
        let message = format!("framework {offered} is older than the installed {installed}");
        plan.notify(Notice::new(NoticeCode::Downgrade, message));
    }
}

fn warn_of_changed_originals(plan: &mut Plan, last: &Manifest, source: &Source) {
    for (path, original) in &source.overridden {
        if last.overridden.get(path).is_some_and(|earlier| earlier != original) {
            let message = format!(
                "the built-in {path} has changed, and the source's own version does not have that change"
            );
            plan.notify(Notice::new(NoticeCode::Review, message).at(path.under(plan.home.store.root())));
        }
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
    let Some(dir) = source.id.folder() else { return };
    let fs = plan.home.store.fs;
    for name in text::names_in(fs, &dir.join("rules"), ".toml").unwrap_or_default() {
        let name = format!("rules/{name}");
        if text::read(fs, &dir.join(&name)).ok().flatten().as_deref() != builtin::embedded_text(&name).ok() {
            let message =
                format!("the source's {name} is not enforced; rules of your own go in the home's policy/");
            plan.notify(Notice::new(NoticeCode::Skipped, message).at(dir.join(name)));
        }
    }
}
