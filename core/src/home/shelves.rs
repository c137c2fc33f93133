//! The folders from which a start takes its skills, commands, subagents and scoped instructions.

use super::catalog::{Catalog, Shelf};
use super::store::Store;

/// Lists them in the contract's order, so the home comes last.
pub(crate) fn shelves(store: &Store) -> Vec<Shelf> {
    vec![Shelf { pack: None, folder: store.root().to_owned(), is_trusted: true, is_scoped: false }]
}

pub(crate) fn catalog(store: &Store) -> Catalog {
    Catalog::of(shelves(store).iter().map(|shelf| store.stock_of(shelf)))
}
