//! The folders from which a start takes its skills, commands, subagents and scoped instructions.

use super::catalog::{Catalog, Shelf};
use super::packs::receipt::Receipt;
use super::packs::{self, Reach};
use super::store::Store;

/// Lists them in the contract's order, so the home comes last.
pub(crate) fn shelves(store: &Store) -> Vec<Shelf> {
    let of_packs = packs::within(store, Reach::Here).into_iter().map(|pack| Shelf {
        folder: store.path(&packs::folder_of(&pack.name)),
        is_trusted: Receipt::read(store, &pack.name)
            .is_ok_and(|receipt| receipt.is_some_and(|found| found.trusted)),
        is_scoped: pack.is_scoped(),
        pack: Some(pack.name),
    });
    let own = Shelf { pack: None, folder: store.root().to_owned(), is_trusted: true, is_scoped: false };
    of_packs.chain([own]).collect()
}

pub(crate) fn catalog(store: &Store) -> Catalog {
    Catalog::of(shelves(store).iter().map(|shelf| store.stock_of(shelf)))
}
