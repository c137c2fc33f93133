//! A change to the packs, put together with no lock held, reviewed, and then made in one transaction.

use super::holdings::{PackFiles, installed_files};
use super::report::{PackChange, PackOutcome, PackReport, PackSummary, TrustPrompt};
use super::screening;
use crate::base::text;
use crate::home::layout;
use crate::home::pack_address::PackAddress;
use crate::home::pack_settings::{Declaration, Declarations, check_name};
use crate::home::packs::lock::PackLock;
use crate::home::packs::receipt::Receipt;
use crate::home::plan::{self, Plan};
use crate::home::store::Store;
use crate::home::store::journal::Action;
use crate::sources::install::{install_pack, remove_pack, unless_damaged, write_receipt};
use crate::sources::pack::Pack;
use crate::{Code, Error, Result};

pub(super) struct Proposal<'a> {
    store: &'a Store<'a>,
    /// The settings and the lock as they were found. The transaction refuses to go on from any others.
    pub declared: Declarations,
    pub locked: PackLock,
    edits: Vec<(PackChange, PackEdit)>,
    /// Whether the lock follows the packs. A restore leaves it alone.
    pub moves_lock: bool,
    with_diffs: bool,
}

enum PackEdit {
    Install(Receipt, PackFiles),
    /// The files are as they should be, and only trust may change.
    Keep(Receipt),
    Remove,
}

/// How to settle whether what would newly run may run.
#[derive(Clone, Copy)]
pub(super) struct Agreement {
    pub trust: bool,
    pub prompt: Option<TrustPrompt>,
    pub dry_run: bool,
}

impl<'a> Proposal<'a> {
    pub(super) fn begin(store: &'a Store<'a>) -> Result<Self> {
        let (declared, locked) = store.read(|home| {
            home.installed()?;
            Ok((Declarations::read(store.fs, store.root())?, PackLock::read(store)?))
        })?;
        Ok(Self { store, declared, locked, edits: Vec::new(), moves_lock: true, with_diffs: false })
    }

    /// Lists the packs that are named, or else all of them.
    pub(super) fn choose(&self, names: &[String]) -> Result<Vec<Declaration>> {
        names
            .iter()
            .try_for_each(|name| self.declared.get(name).map(drop).ok_or_else(|| self.unknown(name)))?;
        Ok(self
            .declared
            .0
            .iter()
            .filter(|pack| names.is_empty() || names.contains(&pack.name))
            .cloned()
            .collect())
    }

    pub(super) fn unknown(&self, name: &str) -> Error {
        let names: Vec<_> = self.declared.0.iter().map(|pack| pack.name.as_str()).collect();
        let hint = if names.is_empty() {
            "`mosaic pack add` adds one".to_owned()
        } else {
            text::suggest(name, &names)
        };
        Error::new(Code::UnknownPack, format!("this home has no pack named {name:?}")).hint(hint)
    }

    fn installed(&self, name: &str) -> Result<Option<(Receipt, PackFiles)>> {
        self.store.read(|_| {
            let receipt = unless_damaged(Receipt::read(self.store, name))?;
            Ok(receipt.map(|receipt| (receipt, installed_files(self.store, name))))
        })
    }

    pub(super) fn install(&mut self, declared: &Declaration, pack: Pack) -> Result<()> {
        if let Some(fault) = screening::faults(&pack).into_iter().next() {
            return Err(Error {
                message: format!("the pack {} is refused: {}", declared.name, fault.message),
                ..fault
            });
        }
        let before = self.installed(&declared.name)?;
        let receipt = pack.receipt(before.as_ref().map(|(receipt, _)| receipt));
        let files = pack.content.files;
        let summary = PackSummary::of(declared).with(&receipt, &files);
        let change =
            PackChange::between(before.as_ref().map(|(receipt, files)| (receipt, files)), summary, &files);
        self.with_diffs |= change.outcome == PackOutcome::Updated;
        self.edits.push((change, PackEdit::Install(receipt, files)));
        Ok(())
    }

    pub(super) fn keep(&mut self, declared: &Declaration) -> Result<()> {
        if let Some((receipt, files)) = self.installed(&declared.name)? {
            let summary = PackSummary::of(declared).with(&receipt, &files);
            self.edits.push((
                PackChange::between(Some((&receipt, &files)), summary, &files),
                PackEdit::Keep(receipt),
            ));
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, name: &str) -> Result<()> {
        let before = self.installed(name)?;
        let source =
            before.as_ref().map(|(receipt, _)| receipt.resolution.source.clone()).unwrap_or_default();
        let bare = || PackSummary { name: name.to_owned(), source, ..PackSummary::default() };
        let summary = self.declared.get(name).map_or_else(bare, PackSummary::of);
        let change = PackChange::between(
            before.as_ref().map(|(receipt, files)| (receipt, files)),
            summary,
            &PackFiles::new(),
        );
        self.edits.push((PackChange { outcome: PackOutcome::Removed, ..change }, PackEdit::Remove));
        Ok(())
    }

    /// Removes the installed packs that the settings no longer declare.
    pub(super) fn remove_undeclared(&mut self) -> Result<()> {
        let mut names = Receipt::names(self.store)?;
        names.extend(self.locked.packs.keys().filter(|_| self.moves_lock).cloned());
        names.retain(|name| self.declared.get(name).is_none() && check_name(name).is_ok());
        names.sort_unstable();
        names.dedup();
        names.iter().try_for_each(|name| self.remove(name))
    }

    /// `edit_settings` adds the change to `mosaic.toml`, if there is one.
    pub(super) fn carry_out(
        mut self,
        agreement: Agreement,
        edit_settings: impl Fn(&mut Plan) -> Result<()>,
    ) -> Result<PackReport> {
        self.settle_trust(agreement)?;
        let store = self.store;
        let change = plan::run(store, Action::Pack, agreement.dry_run, |plan| {
            if Declarations::read(store.fs, store.root())? != self.declared
                || PackLock::read(store)? != self.locked
            {
                let message =
                    format!("the packs in {} or {} changed meanwhile", layout::SETTINGS, layout::PACK_LOCK);
                return Err(
                    Error::new(Code::ChangedMeanwhile, message).hint("try again; nothing was changed")
                );
            }
            plan.with_diffs = self.with_diffs;
            edit_settings(plan)?;
            self.plan(plan)
        })?;
        Ok(PackReport { packs: self.edits.into_iter().map(|(change, _)| change).collect(), change })
    }

    fn settle_trust(&mut self, Agreement { trust, prompt, dry_run }: Agreement) -> Result<()> {
        for (change, edit) in &mut self.edits {
            if let PackEdit::Install(receipt, _) | PackEdit::Keep(receipt) = edit
                && receipt.awaits_trust()
            {
                receipt.trusted = match prompt.filter(|_| !trust && !dry_run) {
                    Some(TrustPrompt(ask)) => ask(change)?,
                    None => trust,
                };
                change.pack.trusted = receipt.trusted;
            }
        }
        Ok(())
    }

    fn plan(&self, plan: &mut Plan) -> Result<()> {
        let mut lock = self.locked.clone();
        for (PackChange { pack, .. }, edit) in &self.edits {
            match edit {
                PackEdit::Install(receipt, files) => {
                    install_pack(plan, &pack.name, files, receipt)?;
                    lock.packs.remove(&pack.name);
                    if !matches!(PackAddress::parse(&pack.source)?, PackAddress::Builtin(_)) {
                        lock.packs.insert(pack.name.clone(), receipt.resolution.clone());
                    }
                }
                PackEdit::Keep(receipt) => write_receipt(plan, &pack.name, receipt)?,
                PackEdit::Remove => {
                    remove_pack(plan, &pack.name)?;
                    lock.packs.remove(&pack.name);
                }
            }
        }
        if self.moves_lock { lock.write(plan) } else { Ok(()) }
    }
}
