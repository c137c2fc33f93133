//! The folders from which a start takes its skills, commands, subagents and scoped instructions.

use std::rc::Rc;

use super::catalog::{AssetKind, Catalog, Shelf, Stock};
use super::pack_settings::Declaration;
use super::packs::receipt::Receipt;
use super::packs::{self, Reach};
use super::store::Store;

/// Lists them in the contract's order, so the home comes last.
fn shelves(store: &Store, packs: &[Declaration]) -> Vec<Shelf> {
    let of_packs = packs.iter().map(|pack| Shelf {
        folder: store.path(&packs::folder_of(&pack.name)),
        is_trusted: Receipt::read(store, &pack.name)
            .is_ok_and(|receipt| receipt.is_some_and(|found| found.trusted)),
        is_scoped: pack.is_scoped(),
        pack: Some(pack.name.clone()),
    });
    let own = Shelf { pack: None, folder: store.root().to_owned(), is_trusted: true, is_scoped: false };
    of_packs.chain([own]).collect()
}

#[derive(Clone)]
struct WholeStock(Rc<Stock>);

/// Reads every asset whole, for a report on them.
pub(crate) fn whole_catalog(store: &Store, packs: &[Declaration]) -> Catalog {
    let stock_of = |shelf: &Shelf| {
        store.recall(&shelf.folder.to_string_lossy(), || WholeStock(Rc::new(Stock::read(store.fs, shelf)))).0
    };
    store.recall(&format!("whole {}", packs::key_of(packs)), || {
        Catalog::of(shelves(store, packs).iter().map(stock_of))
    })
}

/// Reads what a launch or a link needs.
pub(crate) fn catalog(store: &Store, packs: &[Declaration]) -> Catalog {
    let stock_of = |shelf: &Shelf| {
        let key = shelf.folder.to_string_lossy();
        match store.recalled(&key) {
            Some(WholeStock(stock)) => stock,
            None => store.recall(&key, || Rc::new(Stock::read_for_delivery(store.fs, shelf, |_| true))),
        }
    };
    store.recall(&packs::key_of(packs), || Catalog::of(shelves(store, packs).iter().map(stock_of)))
}

/// Reads the assets of one kind that hold in the working folder, for a hook that runs with every tool call.
pub(crate) fn catalog_of(store: &Store, kind: AssetKind) -> Catalog {
    Catalog::of(
        shelves(store, &packs::within(store, Reach::Here))
            .iter()
            .map(|shelf| Rc::new(Stock::read_for_delivery(store.fs, shelf, |each| each == kind))),
    )
}
