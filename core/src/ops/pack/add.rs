//! `pack add`.

use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use super::proposal::{Agreement, Proposal};
use super::report::{PackReport, TrustPrompt};
use super::settings_edit;
use crate::base::fs::{self, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::home::layout;
use crate::home::pack_address::{PackAddress, is_github_shorthand, plain_remote};
use crate::home::pack_settings::{Declaration, Declarations, check_name};
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::sources::pack::{Pack, Wanted};
use crate::{Code, Error, Result};

/// Fetches a pack, installs it and locks it. For one that the home has, it changes the options that are given.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackAddRequest {
    /// A git repository's address, `OWNER/REPO` on GitHub, a folder, or `builtin:NAME`.
    pub source: String,
    /// By default it is the name that the pack gives itself, or else the source's.
    #[serde(default)]
    pub name: Option<String>,
    /// A branch, a tag, or a commit's full id.
    #[serde(default, rename = "ref")]
    pub reference: Option<String>,
    /// The pack's folder in the source.
    #[serde(default)]
    pub path: Option<String>,
    /// Patterns for the plugins or parts to take.
    #[serde(default)]
    pub only: Vec<String>,
    /// The pack holds only below these folders, or in clones of `whenRemote`.
    #[serde(default)]
    pub when_dir: Vec<String>,
    #[serde(default)]
    pub when_remote: Vec<String>,
    /// Agree to all of it that would run a program or send something.
    #[serde(default)]
    pub trust: bool,
    #[serde(default)]
    pub dry_run: bool,
    #[serde(skip)]
    pub prompt: Option<TrustPrompt>,
}

impl Operation for PackAddRequest {
    const NAME: &str = "packAdd";
    type Response = PackReport;

    fn run(self, store: &Store) -> Result<PackReport> {
        let mut given = self.declaration(store)?;
        let mut proposal = Proposal::begin(store)?;
        let mut declared = match self.earlier(&given, &proposal.declared)? {
            Some(earlier) => over(&given, earlier),
            None => given.clone(),
        };
        declared.check()?;
        let locked = proposal.locked.packs.get(&declared.name);
        let pack = Pack::fetch(store, &declared, Wanted::Latest { locked })?;
        if declared.name.is_empty() {
            declared.name = pack.content.name.clone().unwrap_or_default();
            check_name(&declared.name).map_err(|error| error.hint("give it one with `--name`"))?;
            proposal.declared.get(&declared.name).map_or(Ok(()), |other| Err(taken(other)))?;
        }
        given.name = declared.name.clone();
        proposal.install(&declared, pack)?;
        let agreement = Agreement { trust: self.trust, prompt: self.prompt, dry_run: self.dry_run };
        let report = proposal.carry_out(agreement, |plan| settings_edit::declare(plan, &given))?;
        remark(store, &declared, &report)?;
        Ok(report)
    }
}

impl PackAddRequest {
    /// The name is empty if none was given.
    fn declaration(&self, store: &Store) -> Result<Declaration> {
        self.name.iter().try_for_each(|name| check_name(name))?;
        let written = self.source.trim();
        let is_folder = |path: &str| {
            Ok::<_, Error>(
                fs::kind_of(store.fs, &fs::resolve(store.fs, &store.context.cwd.join(path))?)?
                    == Some(Kind::Dir),
            )
        };
        let source = match PackAddress::parse(written)? {
            PackAddress::Folder(folder) => PackAddress::Folder(lasting(store, &folder)?),
            _ if is_github_shorthand(written) && is_folder(written)? => {
                PackAddress::Folder(lasting(store, written)?)
            }
            address => address,
        };
        Ok(Declaration {
            name: self.name.clone().unwrap_or_default(),
            source,
            reference: self.reference.clone(),
            path: self.path.clone(),
            only: self.only.clone(),
            when_dir: self.when_dir.iter().map(|dir| lasting(store, dir)).collect::<Result<_>>()?,
            when_remote: self.when_remote.iter().map(|pattern| plain_remote(pattern)).collect(),
        })
    }

    /// Finds the pack that this request changes. With other `only` patterns and no name, it may well be meant as a second.
    fn earlier<'a>(&self, given: &Declaration, all: &'a Declarations) -> Result<Option<&'a Declaration>> {
        let has_source = |other: &&Declaration| other.source.identity() == given.source.identity();
        match &self.name {
            Some(name) => all
                .get(name)
                .map(|other| Some(other).filter(has_source).ok_or_else(|| taken(other)))
                .transpose(),
            None => {
                let has_parts = |other: &&Declaration| {
                    other.folder() == given.folder() && (given.only.is_empty() || other.only == given.only)
                };
                Ok(all.0.iter().filter(has_source).find(has_parts))
            }
        }
    }
}

/// Lays what was given over a pack's declaration, so that a new ref does not cost it its scope.
fn over(given: &Declaration, earlier: &Declaration) -> Declaration {
    let either = |new: &Vec<String>, old: &Vec<String>| if new.is_empty() { old } else { new }.clone();
    Declaration {
        name: earlier.name.clone(),
        source: given.source.clone(),
        reference: given.reference.clone().or_else(|| earlier.reference.clone()),
        path: given.path.clone().or_else(|| earlier.path.clone()),
        only: either(&given.only, &earlier.only),
        when_dir: either(&given.when_dir, &earlier.when_dir),
        when_remote: either(&given.when_remote, &earlier.when_remote),
    }
}

/// Spells a folder so that it means the same from anywhere, and on the user's other machines.
fn lasting(store: &Store, folder: &str) -> Result<String> {
    if folder.is_empty() {
        return Err(Error::new(Code::InvalidValue, "a folder's path is empty").hint("name a folder"));
    }
    let path = store.context.absolute(Path::new(folder));
    let climbs = path.components().any(|part| part == Component::ParentDir);
    Ok(store.context.display(&if climbs { fs::resolve(store.fs, &path)? } else { path }))
}

fn taken(other: &Declaration) -> Error {
    let name = &other.name;
    Error::new(
        Code::AlreadyExists,
        format!("this home already has a pack named {name}, from {}", other.source),
    )
    .hint(format!(
        "give this one another name with `--name`; with the same source, `--name {name}` changes that one"
    ))
}

fn remark(store: &Store, declared: &Declaration, report: &PackReport) -> Result<()> {
    if declared.source.has_login() {
        let message = "the password was used this once and is stored nowhere; later fetches need git's credential helper, or SSH";
        store.notify(Notice::new(NoticeCode::Review, message));
    }
    for dir in &declared.when_dir {
        if !fs::exists(store.fs, &store.context.absolute(dir.trim_end_matches('*').as_ref()))? {
            store.notify(Notice::new(
                NoticeCode::Review,
                format!("there is no folder {dir} here for the pack to hold in"),
            ));
        }
    }
    if let PackAddress::Builtin(_) = declared.source {
        for name in report.packs.iter().flat_map(|change| &change.pack.holds.policy) {
            let copy = store.path(&format!("{}/{name}.md", layout::POLICY));
            if fs::exists(store.fs, &copy)? {
                let message = format!(
                    "your policy/{name}.md may say the same as this pack; to have it arrive once, delete your copy"
                );
                store.notify(Notice::new(NoticeCode::Review, message).at(copy));
            }
        }
    }
    Ok(())
}
