//! What a launch does to the home before it delivers anything.

use super::{packs, sync};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::RelPath;
use crate::base::{fs, limits};
use crate::home::entry::File;
use crate::home::manifest::{InstalledFile, Manifest};
use crate::home::plan::{self, ChangeReport, Plan};
use crate::home::source_id::SourceId;
use crate::home::store::journal::Action;
use crate::home::store::{Home, Store};
use crate::home::{item, layout};
use crate::sources::descriptor::Descriptor;
use crate::sources::source::Source;
use crate::{Code, Error, Result};

/// Brings the law up to date, then runs `read` under the shared lock. With nothing to do it writes nothing.
///
/// It upgrades a home that follows the built-in framework and is older than this build's, unless that is
/// pinned, and restores an altered constitution or a missing resident file. It never downgrades or migrates.
pub fn make_ready<T>(store: &Store, read: impl Fn(&Home) -> Result<T>) -> Result<T> {
    let ready = store.read(|home| {
        let manifest = home.installed()?;
        if home.is_pinned()? {
            let message = "this home is pinned because an upgrade was undone; `mosaic upgrade` releases it";
            store.notify(Notice::new(NoticeCode::Pinned, message));
        }
        if follows_older_builtin(home)? || !altered(home, manifest)?.is_empty() {
            Ok(None)
        } else {
            read(home).map(Some)
        }
    })?;
    if let Some(ready) = ready {
        return Ok(ready);
    }
    match plan::run(store, Action::Upgrade, false, catch_up) {
        Ok(report) => {
            announce(store, &report, NoticeCode::Upgraded, "upgraded the home to this Mosaic's framework")
        }
        // The installed law is whole, only older, and that is no reason to keep the user from their agent.
        Err(error) => {
            let message = format!("going on with an older framework, since `mosaic upgrade` fails: {error}");
            store.notify(Notice::new(NoticeCode::Outdated, message));
        }
    }
    let report = plan::run(store, Action::Repair, false, repair)?;
    let paths: Vec<_> = report.steps.iter().map(|step| step.path.as_str()).collect();
    announce(store, &report, NoticeCode::Repaired, &format!("restored the framework's {}", paths.join(", ")));
    store.read(read)
}

fn announce(store: &Store, report: &ChangeReport, code: NoticeCode, message: &str) {
    if report.changed {
        store.notify(Notice::new(code, message));
    }
    for (path, copy) in report.steps.iter().filter_map(|step| Some((&step.path, step.saved_as.as_ref()?))) {
        let copy = store.path(copy);
        let message = format!("your version of {path} is saved as {}", store.context.display(&copy));
        store.notify(Notice::new(NoticeCode::Saved, message).at(copy));
    }
}

fn follows_older_builtin(home: &Home) -> Result<bool> {
    let manifest = home.installed()?;
    Ok(manifest.followed() == Some(SourceId::Builtin)
        && manifest.version < Descriptor::builtin()?.version
        && !home.is_pinned()?)
}

/// Plans the upgrade that a launch would do, if there is one.
pub(crate) fn catch_up(plan: &mut Plan) -> Result<()> {
    if follows_older_builtin(plan.home)? {
        sync::install(plan, plan.home.manifest()?, &Source::builtin()?, &SourceId::Builtin)?;
        packs::renew_builtin_packs(plan)?;
    }
    Ok(())
}

/// Lists the framework's layers that cannot be delivered as they are: any that is missing, and an altered constitution.
fn altered<'a>(home: &Home, manifest: &'a Manifest) -> Result<Vec<(&'a RelPath, &'a InstalledFile)>> {
    let mut altered = Vec::new();
    for (path, record) in manifest.layers() {
        let is_sound = if path.as_str() == layout::CONSTITUTION {
            let found = home.store.fs.read(&path.under(home.store.root()), limits::LAYER_BYTES);
            found.is_ok_and(|file| record.has_same_text(&file.bytes))
        } else {
            home.has(path.as_str())?
        };
        if !is_sound {
            altered.push((path, record));
        }
    }
    Ok(altered)
}

/// Plans putting the pristine copies in place of the resident files that cannot be delivered.
pub(crate) fn repair(plan: &mut Plan) -> Result<()> {
    for (path, record) in altered(plan.home, plan.home.installed()?)? {
        if !plan.transaction.changes.contains_key(path) {
            sync::sync_file(plan, path, Some(record), Some(&pristine(plan.home, path, record)?))?;
        }
    }
    Ok(())
}

/// Plans putting back every framework file whose installed bytes can still be had. It installs nothing new.
pub(crate) fn restore(plan: &mut Plan, source: Option<&Source>) -> Result<()> {
    for (path, record) in &plan.home.installed()?.files {
        if let Some(original) = original(plan.home, source, path, record) {
            sync::sync_file(plan, path, Some(record), Some(&original))?;
        }
    }
    Ok(())
}

/// Finds a framework file as it was installed, in its source if that has not changed it, or else among the layers' copies.
pub(crate) fn original(
    home: &Home,
    source: Option<&Source>,
    path: &RelPath,
    record: &InstalledFile,
) -> Option<File> {
    let shipped =
        source.and_then(|source| source.files.get(path)).filter(|file| file.digest() == record.digest);
    let kept = || item::is_framework_layer(path.as_str()).then(|| pristine(home, path, record).ok())?;
    shipped.cloned().or_else(kept).map(|file| file.with_mode(record.mode))
}

/// Returns one of the framework's layers as it was installed.
fn pristine(home: &Home, path: &RelPath, record: &InstalledFile) -> Result<File> {
    let store = home.store;
    let copy =
        fs::read_if_present(store.fs, &record.pristine_path()?.under(store.root()), limits::LAYER_BYTES)?;
    let is_original = |file: &File| file.digest() == record.digest;
    let original = match copy.map(|copy| File::new(copy.bytes, record.mode)).filter(is_original) {
        Some(copy) => Some(copy),
        None => Source::builtin()?.files.remove(path).filter(is_original),
    };
    original.ok_or_else(|| {
        Error::new(Code::StateDamaged, "this framework file was altered, and its pristine copy is damaged")
            .at(path.under(store.root()))
            .hint("run `mosaic upgrade`")
    })
}
