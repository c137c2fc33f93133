//! Reading each thing once for a report, or for a launch and all the links that it checks.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;

use super::{Home, Store};
use crate::Result;
use crate::base::fs::StatMemo;

pub(super) type Memo = BTreeMap<(TypeId, String), Box<dyn Any>>;

impl Store<'_> {
    /// Runs `work`, during which [`Store::recall`] remembers. Nothing is kept for longer.
    pub(crate) fn remembering<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.memo.borrow().is_some() {
            return work();
        }
        self.memo.replace(Some(Memo::new()));
        let outcome = work();
        self.memo.take();
        outcome
    }

    /// Does what [`Store::read`] does, for a report on the whole machine. It remembers what is at each path too.
    pub(crate) fn read_for_report<T>(&self, read: impl Fn(&Home) -> Result<T>) -> Result<T> {
        self.read(|_| {
            self.through(&StatMemo::new(self.fs), |store| store.remembering(|| read(&Home::new(store))))
        })
    }

    /// Runs `work` on what is on disk now, and forgets all that was read before. Whatever writes goes through here.
    pub(super) fn afresh<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_remembering = self.memo.take().is_some();
        let outcome = work();
        self.memo.replace(was_remembering.then(Memo::new));
        outcome
    }

    /// Gives what `read` gave for this type and key earlier in [`Store::remembering`], or else calls it.
    pub(crate) fn recall<T: Clone + 'static>(&self, key: &str, read: impl FnOnce() -> T) -> T {
        self.recalled(key).unwrap_or_else(|| {
            let value = read();
            let key = (TypeId::of::<T>(), key.to_owned());
            self.memo.borrow_mut().as_mut().map(|memo| memo.insert(key, Box::new(value.clone())));
            value
        })
    }

    pub(crate) fn recalled<T: Clone + 'static>(&self, key: &str) -> Option<T> {
        self.memo.borrow().as_ref()?.get(&(TypeId::of::<T>(), key.to_owned()))?.downcast_ref().cloned()
    }
}
