//! Noting all that a computation learns of the machine, so that a later run can tell that it would learn the same.
//!
//! A file's or a folder's content is known by its [`Fingerprint`], as git's index knows a work tree.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::digest::Digest;
use super::fs::{Access, Contents, Fs, Kind, Lock, LockMode, Stat};
use super::host::{Fingerprint, Host};
use crate::{Code, Result};

/// A file that changed this lately could change again within one tick of its clock, and keep its fingerprint.
const SETTLING_SECONDS: u64 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Look {
    Access,
    Content,
    Owner,
    Stat,
    Target,
    Variable,
}

/// What was looked at, and a digest of what was seen.
#[derive(Serialize, Deserialize)]
pub(crate) struct Testimony<'a> {
    #[serde(borrow)]
    looks: BTreeMap<Look, Vec<Observed<'a>>>,
    seen: Digest,
}

/// A path, or a variable's name.
#[derive(Serialize, Deserialize)]
struct Observed<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub fs: &'a dyn Fs,
    pub context: &'a Context,
    pub host: &'a dyn Host,
}

impl Surroundings<'_> {
    pub(crate) fn bear_out(self, testimony: &Testimony) -> bool {
        let mut seen = Vec::new();
        let mut looks =
            testimony.looks.iter().flat_map(|(look, subjects)| subjects.iter().map(move |each| (look, each)));
        looks.all(|(look, subject)| {
            self.repeat(*look, &subject.0).map(|sight| sight.add_to(&mut seen)).is_ok()
        }) && Digest::of(seen) == testimony.seen
    }

    fn repeat(self, look: Look, subject: &str) -> Result<Sight> {
        let path = Path::new(subject);
        Ok(match look {
            Look::Access => Sight::Access(self.fs.access(path)),
            Look::Content => Sight::Content(self.host.fingerprint(path)?),
            Look::Owner => Sight::Owner(self.fs.owner(path)),
            Look::Stat => Sight::Stat(self.fs.stat(path)?.map(steady)),
            Look::Target => Sight::Target(self.fs.read_link(path)?),
            Look::Variable => Sight::Variable(self.context.var(subject).map(str::to_owned)),
        })
    }
}

/// A folder's size and time change with every entry, and no computation is told them.
fn steady(stat: Stat) -> Stat {
    if stat.kind == Kind::Dir { Stat { len: 0, modified: None, ..stat } } else { stat }
}

#[derive(PartialEq)]
enum Sight {
    Access(Access),
    Content(Option<Fingerprint>),
    Owner(Option<u32>),
    Stat(Option<Stat>),
    Target(PathBuf),
    Variable(Option<String>),
}

impl Sight {
    /// Each sight starts with its length, so no two lists of them have the same bytes.
    fn add_to(&self, seen: &mut Vec<u8>) {
        let mut add = |numbers: &[u64], text: &[u8]| {
            seen.extend_from_slice(&(numbers.len() * 8 + text.len()).to_le_bytes());
            numbers.iter().for_each(|number| seen.extend_from_slice(&number.to_le_bytes()));
            seen.extend_from_slice(text);
        };
        match self {
            &Self::Access(Access { is_writable, is_read_only, is_mount_point, runs_programs }) => {
                add(&[is_writable, is_read_only, is_mount_point, runs_programs].map(u64::from), &[])
            }
            &Self::Content(Some(Fingerprint { device, inode, len, changed })) => {
                add(&[device, inode, len, changed.as_secs(), changed.subsec_nanos().into()], &[])
            }
            &Self::Owner(Some(owner)) => add(&[owner.into()], &[]),
            &Self::Stat(Some(Stat { kind, mode, len, modified })) => {
                add(&[kind as u64, mode.into(), len, modified.unwrap_or(u64::MAX)], &[])
            }
            Self::Target(target) => add(&[], target.as_os_str().as_encoded_bytes()),
            Self::Variable(value) => add(&[], value.as_deref().unwrap_or_default().as_bytes()),
            Self::Content(None) | Self::Owner(None) | Self::Stat(None) => add(&[], &[]),
        }
    }
}

/// A file system that passes everything on, and notes what it is asked.
pub(crate) struct Witness<'a> {
    surroundings: Surroundings<'a>,
    sights: RefCell<BTreeMap<(Look, String), Sight>>,
    /// The devices whose fingerprints are known to be reliable.
    devices: RefCell<BTreeSet<u64>>,
    /// Whether something has happened that no later look could confirm.
    is_in_doubt: Cell<bool>,
    has_written: Cell<bool>,
}

impl<'a> Witness<'a> {
    pub(crate) fn new(surroundings: Surroundings<'a>) -> Self {
        Self {
            surroundings,
            sights: RefCell::default(),
            devices: RefCell::default(),
            is_in_doubt: Cell::default(),
            has_written: Cell::default(),
        }
    }

    /// Runs a computation that goes through this file system, and notes the variables that it reads too.
    pub(crate) fn watch<T>(&self, compute: impl FnOnce() -> T) -> T {
        let (outcome, variables) = Context::with_variables_noted(compute);
        for name in variables {
            self.note(Look::Variable, name.as_ref(), self.surroundings.repeat(Look::Variable, &name));
        }
        outcome
    }

    pub(crate) fn has_written(&self) -> bool {
        self.has_written.get()
    }

    pub(crate) fn testify(self) -> Option<Testimony<'static>> {
        if self.is_in_doubt.get() || self.has_written.get() {
            return None;
        }
        let (mut looks, mut seen) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for ((look, subject), sight) in self.sights.into_inner() {
            looks.entry(look).or_default().push(Observed(subject.into()));
            sight.add_to(&mut seen);
        }
        Some(Testimony { looks, seen: Digest::of(seen) })
    }

    fn note(&self, look: Look, subject: &Path, sight: Result<Sight>) {
        let (Some(subject), Ok(sight)) = (subject.to_str(), sight) else { return self.is_in_doubt.set(true) };
        let mut sights = self.sights.borrow_mut();
        match sights.get(&(look, subject.to_owned())) {
            Some(earlier) if *earlier != sight => self.is_in_doubt.set(true),
            Some(_) => {}
            None => drop(sights.insert((look, subject.to_owned()), sight)),
        }
    }

    /// The fingerprint comes first, so a change while the content is being read is a change of it too.
    fn read_content<T>(&self, path: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_in_doubt.get() {
            return read();
        }
        let before = self.surroundings.host.fingerprint(path);
        let outcome = read();
        let is_sure = match (&before, &outcome) {
            (Ok(Some(fingerprint)), Ok(_)) => self.is_reliable(path, fingerprint),
            (Ok(None), Err(error)) => matches!(error.code, Code::NotFound | Code::NotAFolder),
            _ => false,
        };
        self.is_in_doubt.set(!is_sure);
        self.note(Look::Content, path, before.map(Sight::Content));
        outcome
    }

    fn is_reliable(&self, path: &Path, fingerprint: &Fingerprint) -> bool {
        let Surroundings { context, host, .. } = self.surroundings;
        context.now.is_some_and(|now| fingerprint.changed.as_secs() + SETTLING_SECONDS <= now)
            && (!self.devices.borrow_mut().insert(fingerprint.device) || host.keeps_change_times(path))
    }

    fn writing(&self) -> &dyn Fs {
        self.has_written.set(true);
        self.surroundings.fs
    }
}

impl Fs for Witness<'_> {
    fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        let stat = self.surroundings.fs.stat(path).map(|stat| stat.map(steady));
        self.note(Look::Stat, path, stat.clone().map(Sight::Stat));
        stat
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Contents> {
        self.read_content(path, || self.surroundings.fs.read(path, limit))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf> {
        let target = self.surroundings.fs.read_link(path);
        self.note(Look::Target, path, target.clone().map(Sight::Target));
        target
    }

    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>> {
        self.read_content(dir, || self.surroundings.fs.list(dir))
    }

    fn owner(&self, path: &Path) -> Option<u32> {
        let owner = self.surroundings.fs.owner(path);
        self.note(Look::Owner, path, Ok(Sight::Owner(owner)));
        owner
    }

    fn access(&self, path: &Path) -> Access {
        let access = self.surroundings.fs.access(path);
        self.note(Look::Access, path, Ok(Sight::Access(access)));
        access
    }

    fn lock(&self, path: &Path, mode: LockMode, on_wait: &dyn Fn()) -> Result<Lock> {
        self.surroundings.fs.lock(path, mode, on_wait).inspect_err(|_| self.is_in_doubt.set(true))
    }

    fn lock_holder(&self, path: &Path) -> Option<String> {
        self.surroundings.fs.lock_holder(path)
    }

    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        self.writing().create_file(path, bytes, mode)
    }

    fn create_dir(&self, path: &Path, mode: u32) -> Result<()> {
        self.writing().create_dir(path, mode)
    }

    fn create_link(&self, path: &Path, target: &Path) -> Result<()> {
        self.writing().create_link(path, target)
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.writing().rename(from, to)
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        self.writing().remove_file(path)
    }

    fn remove_dir(&self, path: &Path) -> Result<()> {
        self.writing().remove_dir(path)
    }

    fn flush(&self, paths: &[PathBuf]) -> Result<()> {
        self.writing().flush(paths)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::base::fs::{MemoryFs, MemoryNode, PUBLIC_FILE};

    struct Clocked {
        is_reliable: bool,
    }

    impl Host for Clocked {
        fn keeps_change_times(&self, _: &Path) -> bool {
            self.is_reliable
        }

        fn fingerprint(&self, _: &Path) -> Result<Option<Fingerprint>> {
            Ok(Some(Fingerprint { device: 1, inode: 1, len: 0, changed: Duration::from_secs(100) }))
        }
    }

    fn testifies(now: Option<u64>, is_reliable: bool, compute: fn(&dyn Fs)) -> bool {
        let fs = MemoryFs::default();
        fs.insert("/file", MemoryNode::File { bytes: Vec::new(), mode: PUBLIC_FILE });
        let context = Context { now, ..Context::default() };
        let host = Clocked { is_reliable };
        let witness = Witness::new(Surroundings { fs: &fs, context: &context, host: &host });
        compute(&witness);
        witness.testify().is_some()
    }

    #[test]
    fn only_a_settled_file_on_a_reliable_disk_is_vouched_for() {
        let read = |fs: &dyn Fs| drop(fs.read("/file".as_ref(), 1));
        assert!(testifies(Some(102), true, read));
        for now in [None, Some(99), Some(101)] {
            assert!(!testifies(now, true, read), "{now:?}");
        }
        assert!(!testifies(Some(102), false, read));
        assert!(!testifies(Some(102), true, |fs| drop(fs.list("/file".as_ref()))));
        assert!(!testifies(Some(102), true, |fs| drop(fs.remove_file("/file".as_ref()))));
    }
}
