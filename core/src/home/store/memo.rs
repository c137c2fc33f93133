//! Reading each shelf once for a launch and all the links that it refreshes.

use std::rc::Rc;

use super::Store;
use crate::home::catalog::{Shelf, Stock};

impl Store<'_> {
    /// Runs `work`, during which each shelf is read once, and again after a transaction. Nothing is kept longer.
    pub(crate) fn remembering<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.stocks.borrow().is_some() {
            return work();
        }
        self.stocks.replace(Some(Default::default()));
        let outcome = work();
        self.stocks.take();
        outcome
    }

    pub(crate) fn stock_of(&self, shelf: &Shelf) -> Rc<Stock> {
        let read = || Rc::new(Stock::read(self.fs, shelf));
        match self.stocks.borrow_mut().as_mut() {
            Some(stocks) => Rc::clone(stocks.entry(shelf.clone()).or_insert_with(read)),
            None => read(),
        }
    }

    pub(super) fn forget_stocks(&self) {
        self.stocks.borrow_mut().iter_mut().for_each(|stocks| stocks.clear());
    }
}
