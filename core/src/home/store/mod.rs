//! The home on a file system: locking, recovery and transactions.
//!
//! A [`Home`] exists only while the lock is held and no abandoned change is half applied, so whatever is
//! read through one is wholly old or wholly new.

mod cache;
mod commit;
mod home;
pub mod journal;
mod memo;
mod recover;
mod rewrite;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

pub(crate) use cache::Cacheable;
pub(crate) use commit::{EntryChange, Transaction};
pub use home::Home;

use crate::Result;
use crate::base::context::Context;
use crate::base::fs::{self, Fs, LockMode};
use crate::base::host::{Host, NoHost};
use crate::base::notice::{Notice, NoticeCode};
use crate::home::layout;

/// A home is often in a dotfiles repository, and the history, links and launch files all copy personal text.
const IGNORED: &str = "/*\n!/.gitignore\n!/manifest.json\n!/pristine/\n";

/// Nothing can be at this path or be made there, so it stands for a folder that a machine does not have.
pub(crate) const NOWHERE: &str = "/dev/null/nowhere";

pub struct Store<'a> {
    pub fs: &'a dyn Fs,
    pub context: &'a Context,
    pub(crate) host: &'a dyn Host,
    root: PathBuf,
    listener: &'a dyn Fn(&Notice),
    notices: RefCell<Vec<Notice>>,
    changed: Cell<bool>,
    memo: RefCell<Option<memo::Memo>>,
}

/// What to do about an interrupted change that cannot be rolled back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnDamage {
    Refuse,
    /// Move its files where the user can see them. Only for a caller that then reinstalls every framework file.
    SetAside,
}

impl<'a> Store<'a> {
    /// Writes nothing. `listener` hears each notice as it arises, which for a wait is before it begins.
    pub fn open(fs: &'a dyn Fs, context: &'a Context, listener: &'a dyn Fn(&Notice)) -> Result<Self> {
        Self::open_for(true, fs, context, listener)
    }

    fn at(root: PathBuf, fs: &'a dyn Fs, context: &'a Context, listener: &'a dyn Fn(&Notice)) -> Self {
        Self {
            fs,
            context,
            host: &NoHost,
            root,
            listener,
            notices: RefCell::default(),
            changed: Cell::default(),
            memo: RefCell::default(),
        }
    }

    /// Opens it for an operation. One that needs no home gets an empty one where no folder can be named.
    #[doc(hidden)]
    pub fn open_for(
        needs_home: bool,
        fs: &'a dyn Fs,
        context: &'a Context,
        listener: &'a dyn Fn(&Notice),
    ) -> Result<Self> {
        match context.mosaic_home(fs) {
            Err(error) if error.code == crate::Code::NoHome && !needs_home => {
                Ok(Self::at(NOWHERE.into(), fs, context, listener))
            }
            root => Ok(Self::at(root?, fs, context, listener)),
        }
    }

    /// Lets operations do what needs more than a file system.
    #[doc(hidden)]
    pub fn with_host(self, host: &'a dyn Host) -> Self {
        Self { host, ..self }
    }

    /// Runs `work` on this home as `fs` shows it. That store starts with no memo, and its notices come here.
    fn through<T>(&self, fs: &dyn Fs, work: impl FnOnce(&Store) -> T) -> T {
        let tell = |notice: &Notice| self.notify(notice.clone());
        work(&Store::at(self.root.clone(), fs, self.context, &tell).with_host(self.host))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Returns the absolute form of a path in the home.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Whether a path is, or leads to, one of the home's private ones.
    pub fn is_private(&self, path: &Path) -> bool {
        let inside = |path: &Path, home: &Path| {
            path.strip_prefix(home)
                .is_ok_and(|rest| layout::role(&rest.to_string_lossy()) == layout::Role::Private)
        };
        let real = |path: &Path| fs::resolve(self.fs, path).unwrap_or_else(|_| path.to_owned());
        inside(path, &self.root) || inside(&real(path), &self.recall("real root", || real(&self.root)))
    }

    /// Says each thing once, however often a step is retried.
    pub fn notify(&self, notice: Notice) {
        if !self.notices.borrow().contains(&notice) {
            (self.listener)(&notice);
            self.notices.borrow_mut().push(notice);
        }
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        self.notices.take()
    }

    /// Whether a transaction has been committed since the last call.
    pub fn take_changed(&self) -> bool {
        self.changed.take()
    }

    /// Runs `read` under the shared lock. It writes nothing, unless there is an abandoned change to roll back.
    /// Locks do not nest: call neither this nor [`Store::exclusive`] from inside either.
    pub fn read<T>(&self, read: impl Fn(&Home) -> Result<T>) -> Result<T> {
        if !self.has_lock_file()? {
            // Nothing has ever been written here, and a reader must not be the first.
            let outcome = read(&Home::new(self));
            if !self.has_lock_file()? && !self.has_pending_change()? {
                return outcome;
            }
        } else {
            let _lock = self.lock(LockMode::Shared)?;
            if !self.has_pending_change()? {
                return read(&Home::new(self));
            }
        }
        self.exclusive(OnDamage::Refuse, |locked| read(&locked.home))
    }

    /// Runs `write` under the exclusive lock, creating the home and its lock file where they are missing.
    pub fn exclusive<T>(&self, on_damage: OnDamage, write: impl FnOnce(&Locked) -> Result<T>) -> Result<T> {
        if !self.has_lock_file()? {
            fs::create_dirs(self.fs, &self.path(layout::STATE), fs::PRIVATE_DIR)?;
            for (path, text) in [(layout::STATE_IGNORE, IGNORED), (layout::LOCK, "")] {
                fs::allow_existing(self.fs.create_file(&self.path(path), text.as_bytes(), fs::PRIVATE_FILE))?;
            }
        }
        let _lock = self.lock(LockMode::Exclusive)?;
        if self.has_pending_change()? {
            recover::abandoned(self, on_damage)?;
        }
        self.afresh(|| write(&Locked { home: Home::new(self) }))
    }

    /// Removes all of Mosaic's state, and the home itself if that leaves it empty.
    pub(crate) fn purge(&self) -> Result<()> {
        let state = self.path(layout::STATE);
        self.exclusive(OnDamage::Refuse, |_| {
            let mut paths = self.fs.list(&state)?.into_iter().map(|(name, _)| state.join(name));
            // The lock file goes last, since it is what shows a second attempt that this folder is a home.
            paths.try_for_each(|path| {
                if path.ends_with(layout::LOCK) { Ok(()) } else { fs::remove_all(self.fs, &path) }
            })
        })?;
        fs::remove_all(self.fs, &state)?;
        // This fails, as it should, where the home holds anything of the user's.
        let _ = self.fs.remove_dir(&self.root);
        Ok(())
    }

    /// Whether `init` has nothing left to do before a launch: the framework is installed and there is a persona.
    pub fn is_initialized(&self) -> Result<bool> {
        Ok(fs::exists(self.fs, &self.path(layout::MANIFEST))?
            && fs::exists(self.fs, &self.path(layout::SOUL))?)
    }

    /// There is no lock file until the first change, and so none in a folder that is not a home.
    pub fn has_lock_file(&self) -> Result<bool> {
        fs::exists(self.fs, &self.path(layout::LOCK))
    }

    /// Whether a change is half applied. Under the lock, that means it was abandoned.
    pub fn has_pending_change(&self) -> Result<bool> {
        fs::exists(self.fs, &journal::pending(self))
    }

    fn lock(&self, mode: LockMode) -> Result<fs::Lock> {
        let path = self.path(layout::LOCK);
        let waiting = || {
            let holder = self.fs.lock_holder(&path).unwrap_or_else(|| "another Mosaic process".to_owned());
            Notice::new(NoticeCode::Waiting, format!("waiting for {holder} to finish with the home"))
        };
        self.fs.lock(&path, mode, &|| self.notify(waiting()))
    }
}

/// The exclusive lock: the only thing that can commit.
pub struct Locked<'a> {
    pub home: Home<'a>,
}

impl Locked<'_> {
    /// Applies all of a transaction or none of it, and returns its number in the history.
    pub fn commit(&self, transaction: &Transaction) -> Result<u32> {
        let id = commit::commit(self.home.store, transaction)?;
        self.home.store.changed.set(true);
        Ok(id)
    }

    /// Makes the last change durable, for a command that finds nothing to do and is about to say so.
    pub fn confirm(&self) -> Result<()> {
        commit::confirm_last(self.home.store)
    }
}
