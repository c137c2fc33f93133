//! The framework's files against the manifest and the source, and their repair.

use super::{overlays, read_text};
use crate::base::fs::{self, Kind};
use crate::base::path::RelPath;
use crate::base::text::Document;
use crate::checks::{Finding, FindingCode, Findings};
use crate::home::entry::{Entry, File};
use crate::home::layout;
use crate::home::manifest::{InstalledFile, Manifest};
use crate::home::plan::{self, ChangeReport};
use crate::home::source_id::SourceId;
use crate::home::store::journal::Action;
use crate::home::store::{Home, Store};
use crate::sources::install::{self, Upgrade};
use crate::sources::source::Source;
use crate::{Code, Result, checks};

/// The source that the home follows. There is none where it was installed from a folder that it does
/// not remember, or by a newer Mosaic.
fn followed(home: &Home, manifest: &Manifest) -> Result<Option<Source>> {
    let Some(id) = manifest.followed() else { return Ok(None) };
    let source = Source::load(home.store.fs, &id)?;
    let is_older = source.descriptor.version.is_some() && source.descriptor.version < manifest.version;
    Ok((!is_older).then_some(source))
}

/// The paths at which the source differs from what was installed.
fn outdated<'a>(manifest: &'a Manifest, source: &'a Source) -> Vec<&'a str> {
    let is_installed = |path: &RelPath, file: &File| {
        manifest.files.get(path).is_some_and(|record| record.digest == file.digest())
    };
    let changed = source.files.iter().filter(|(path, file)| !is_installed(path, file)).map(|(path, _)| path);
    let dropped = manifest.files.keys().filter(|path| !source.files.contains_key(*path));
    changed.chain(dropped).map(RelPath::as_str).collect()
}

/// A launch would take a newer built-in framework anyway. A folder's changes are someone else's new law, which only
/// `mosaic upgrade` installs, and only it releases a pin.
fn may_upgrade(home: &Home, manifest: &Manifest, source: &Source) -> Result<bool> {
    Ok(!home.is_pinned()? && (source.id == SourceId::Builtin || outdated(manifest, source).is_empty()))
}

/// Puts back the framework's files as they were installed, as far as they can be had. It never installs or migrates.
pub(crate) fn repair(store: &Store, dry_run: bool) -> Result<Option<ChangeReport>> {
    let is_installed = store.read(|home| Ok(home.installed().is_ok()))?;
    let build = |plan: &mut plan::Plan| {
        let manifest = plan.home.installed()?;
        match followed(plan.home, manifest) {
            Ok(Some(source)) if may_upgrade(plan.home, manifest, &source)? => {
                if !outdated(manifest, &source).is_empty() {
                    plan.transaction.action = Action::Upgrade;
                }
                Upgrade::default().plan(plan)
            }
            source => install::restore(plan, source.ok().flatten().as_ref()),
        }
    };
    is_installed.then(|| plan::run(store, Action::Repair, dry_run, build)).transpose()
}

pub(crate) fn check(home: &Home, findings: &mut Findings) {
    let manifest = match home.installed() {
        Ok(manifest) => manifest,
        Err(error) => {
            let code = if error.code == Code::NotInstalled {
                FindingCode::NotInstalled
            } else {
                FindingCode::Unreadable
            };
            return findings.push(Finding::from_error(code, error));
        }
    };
    if !findings.read(home.has(layout::SOUL)) {
        let message = "there is no persona yet, and a launch needs one";
        findings.push(
            Finding::new(FindingCode::NotInitialized, message, "run `mosaic init`")
                .at(home.store.path(layout::SOUL)),
        );
    }
    let source = findings.unless_failed(FindingCode::SourceInvalid, followed(home, manifest)).flatten();
    let is_pinned = findings.read(home.is_pinned());
    let can_upgrade =
        source.as_ref().is_some_and(|source| findings.read(may_upgrade(home, manifest, source)));
    if let Some(source) = &source {
        checks::source_remarks(source, findings);
    }
    let installed = Installed { home, source: source.as_ref(), can_upgrade };
    let is_link = |path: &RelPath| {
        fs::kind_of(home.store.fs, &path.under(home.store.root())) == Ok(Some(Kind::Symlink))
    };
    let mut faulty: Vec<_> = (manifest.files.iter())
        .filter_map(|(path, record)| Some((path, findings.read(installed.check_file(path, record))?)))
        .collect();
    let is_stowed =
        |(path, finding): &(&RelPath, Finding)| finding.code == FindingCode::FrameworkEdited && is_link(path);
    if let links @ 2.. = faulty.iter().filter(|found| is_stowed(found)).count() {
        let stowed: Vec<_> = faulty.extract_if(.., |found| is_stowed(found)).collect();
        let message =
            format!("{links} framework files here are links, as when a home is stowed file by file");
        let fix = "run `mosaic doctor --fix`, then take those files out of your dotfiles; only your own belong there";
        let fixable = stowed.iter().all(|(_, finding)| finding.fixable);
        findings.push(
            Finding::new(FindingCode::FrameworkEdited, message, fix).at(home.store.root()).fixable(fixable),
        );
    }
    for (_, finding) in faulty {
        findings.push(finding);
    }
    if let [first, rest @ ..] =
        source.as_ref().map(|source| outdated(manifest, source)).unwrap_or_default().as_slice()
    {
        let files =
            if rest.is_empty() { (*first).to_owned() } else { format!("{first} and {} more", rest.len()) };
        let cause = if is_pinned { ", and the home is pinned because an upgrade was undone" } else { "" };
        let message = format!("the framework has changed since it was installed ({files}){cause}");
        let fix = "run `mosaic upgrade`; add `--dry-run` to look first";
        findings.push(
            Finding::new(FindingCode::FrameworkOutdated, message, fix)
                .at(home.store.path(first))
                .fixable(can_upgrade),
        );
    }
}

struct Installed<'a> {
    home: &'a Home<'a>,
    source: Option<&'a Source>,
    can_upgrade: bool,
}

impl Installed<'_> {
    fn check_file(&self, path: &RelPath, record: &InstalledFile) -> Result<Option<Finding>> {
        let store = self.home.store;
        let place = path.under(store.root());
        let found = Entry::read(store.fs, &place)?;
        let fault = match &found {
            Entry::Absent => "is missing",
            Entry::Dir { .. } => "was replaced by a folder",
            Entry::Symlink { .. } => "was replaced by a link",
            Entry::File(file) if !record.has_same_text(file.bytes()) => "was edited",
            Entry::File(file) if file.is_executable() != fs::is_executable(record.mode) => {
                "has had its executable bit changed"
            }
            Entry::File(_) => return Ok(None),
        };
        let is_constitution = path.as_str() == layout::CONSTITUTION;
        let is_whole = read_text(store, &place)
            .ok()
            .flatten()
            .is_some_and(|file| record.has_same_text(file.text.as_bytes()));
        let (code, message) = if is_constitution && !is_whole {
            (
                FindingCode::ConstitutionAltered,
                format!("the constitution {fault}, so it is not delivered as law"),
            )
        } else if found.is_absent() {
            (FindingCode::FrameworkMissing, format!("this framework file {fault}"))
        } else {
            (
                FindingCode::FrameworkEdited,
                format!("this framework file {fault}, and the next upgrade will replace it"),
            )
        };
        let original = install::original(self.home, self.source, path, record);
        let fixable = self.can_upgrade || original.is_some();
        let command = if fixable { "mosaic doctor --fix" } else { "mosaic upgrade" };
        let fix = if found.is_absent() || is_whole {
            format!("run `{command}` to restore it")
        } else {
            format!(
                "move your text to {}, then run `{command}`, which saves your version",
                overlays::place_for(path.as_str())
            )
        };
        let finding = Finding::new(code, message, fix).at(&place).fixable(fixable);
        let original = original.and_then(|file| Document::decode(file.bytes(), &place).ok());
        Ok(Some(match (original, read_text(store, &place)) {
            (Some(original), Ok(Some(edited))) => finding.comparing(&original.into_text(), &edited.text),
            _ => finding,
        }))
    }
}
