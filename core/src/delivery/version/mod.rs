//! Which version of a harness is installed. Asking takes up to a second, so a launch asks once for each install.

mod stamp;

use std::path::{Path, PathBuf};
use std::time::Duration;

use semver::Version;
use serde::{Deserialize, Serialize};

use self::stamp::ProgramStamp;
use super::launch_files;
use crate::Result;
use crate::base::fs;
use crate::base::host::{Ending, Start};
use crate::base::record::Record;
use crate::harness::Harness;
use crate::harness::driver::releases::{Releases, VersionSupport};
use crate::home::store::Store;

const TIMEOUT: Duration = Duration::from_secs(20);
/// A wrapper may start another version tomorrow, though no file that Mosaic can see has changed.
const WRAPPER_SECONDS: u64 = 24 * 60 * 60;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct InstalledVersion {
    pub version: Version,
    pub support: VersionSupport,
}

/// What a program answered. The record is disposable: one that cannot be read only means asking again.
#[derive(Serialize, Deserialize)]
struct VersionRecord {
    program: ProgramStamp,
    targets: Vec<ProgramStamp>,
    expires: Option<u64>,
    /// This is absent where the answer held no version.
    version: Option<String>,
}

impl Record for VersionRecord {
    const FORMAT: u32 = 1;
}

impl InstalledVersion {
    /// Gives what npm's manifest or an earlier launch says of the program. It starts nothing and writes nothing.
    pub(crate) fn known(store: &Store, harness: Harness, program: &Path) -> Option<Self> {
        let releases = &harness.driver().ok()?.releases;
        let stamp = ProgramStamp::of(store.fs, program, releases.packages)?;
        let recorded =
            || recall(store, harness, &launch_files::root(store).ok()?, &stamp)?.version?.parse().ok();
        Some(Self::judged(releases, stamp.package_version().or_else(recorded)?))
    }

    /// Does the same, but where nothing is known it asks the program, and keeps the answer in `root`.
    pub(crate) fn learn(store: &Store, harness: Harness, program: &Path, root: &Path) -> Option<Self> {
        let releases = &harness.driver().ok()?.releases;
        let stamp = ProgramStamp::of(store.fs, program, releases.packages)?;
        if let Some(version) = stamp.package_version() {
            return Some(Self::judged(releases, version));
        }
        // A launch for the wrong generation has no guard, and a shim can change generations at any time.
        let must_ask = stamp.is_shim() && releases.ranges.len() > 1;
        let record = recall(store, harness, root, &stamp).filter(|_| !must_ask);
        let record = record.or_else(|| ask(store, harness, root, stamp))?;
        Some(Self::judged(releases, record.version?.parse().ok()?))
    }

    pub(crate) fn judged(releases: &Releases, version: Version) -> Self {
        Self { support: releases.judge(&version), version }
    }

    /// Says what is wrong with this version, if anything is, and then what to do about it.
    pub(crate) fn concern(&self, harness: Harness) -> Option<(String, String)> {
        let named = format!("{} {}", harness.facts().ok()?.title, self.version);
        match &self.support {
            VersionSupport::InRange => None,
            VersionSupport::TooOld { least } => Some((
                format!("{named} is older than {least}, the least version that Mosaic is tested with"),
                format!("update it, or run `mosaic verify {harness}` to try this one"),
            )),
            VersionSupport::NewerMajor { tested } => Some((
                format!("{named} is a newer major version than {tested}, with which Mosaic is tested"),
                format!("run `mosaic verify {harness}` to see whether the contract and the guard still work"),
            )),
        }
    }
}

/// Describes asking a program for its version, in the empty folder that a host starts it in.
pub(crate) fn question(store: &Store, harness: Harness, program: &Path) -> Start {
    let mut env = store.context.env.clone();
    let variable = harness.driver().ok().and_then(|driver| driver.scratch_variable);
    env.extend(variable.map(|name| (name.to_owned(), ".".to_owned())));
    Start {
        program: program.to_owned(),
        arguments: vec!["--version".into()],
        env,
        cwd: store.context.cwd.clone(),
    }
}

fn record_path(root: &Path, harness: Harness) -> PathBuf {
    root.join(format!("{harness}-version.json"))
}

fn recall(store: &Store, harness: Harness, root: &Path, stamp: &ProgramStamp) -> Option<VersionRecord> {
    let packages = harness.driver().ok()?.releases.packages;
    let record = VersionRecord::load(store.fs, &record_path(root, harness)).ok()??;
    let is_same =
        |target: &ProgramStamp| ProgramStamp::of(store.fs, &target.path, packages).as_ref() == Some(target);
    let has_expired = record.expires.zip(store.context.now).is_some_and(|(expires, now)| expires < now);
    (record.program == *stamp && !has_expired && record.targets.iter().all(is_same)).then_some(record)
}

fn ask(store: &Store, harness: Harness, root: &Path, stamp: ProgramStamp) -> Option<VersionRecord> {
    let driver = harness.driver().ok()?;
    let mut start = question(store, harness, &stamp.path);
    // A shim chooses by the working folder, which must not become a harness's scratch folder.
    if stamp.is_shim() && driver.scratch_variable.is_none() {
        let script = ["-c", r#"cd "$0" && exec "$1" --version"#, start.cwd.to_str()?, stamp.path.to_str()?];
        start = Start { program: "/bin/sh".into(), arguments: script.map(str::to_owned).into(), ..start };
    }
    log::debug!("version: asking {}", stamp.path.display());
    let exit =
        store.host.run(&[start], TIMEOUT).ok()?.pop().filter(|exit| exit.ending == Ending::Succeeded)?;
    let record = VersionRecord {
        targets: stamp.targets(store.fs, driver.releases.packages),
        expires: store.context.now.filter(|_| stamp.is_wrapper()).map(|now| now + WRAPPER_SECONDS),
        version: exit.version().map(|version| version.to_string()),
        program: stamp,
    };
    if let Err(error) = keep(store, &record_path(root, harness), &record) {
        log::debug!("version: not kept, because {error}");
    }
    Some(record)
}

/// A reader that meets half a record asks again, so the write needs no lock and no draft.
fn keep(store: &Store, path: &Path, record: &VersionRecord) -> Result<()> {
    fs::create_dirs(store.fs, path.parent().unwrap_or(path), fs::PRIVATE_DIR)?;
    fs::remove_all(store.fs, path)?;
    store.fs.create_file(path, &record.encode()?, fs::PRIVATE_FILE)
}
