//! What one home holds. The composer, `doctor`, `verify`, the preview and the guard all go by this list.

use std::collections::BTreeMap;
use std::path::Path;

use super::catalog::walk;
use super::item::{self, Item, ItemKind, LayerKind, Location, Owner, PLACES};
use super::pack_settings::Declaration;
use super::store::Home;
use super::{layout, packs};
use crate::base::fs::{Fs, MemoryFs};
use crate::base::text;
use crate::{Code, Error, Result};

/// It is made from names alone. An item with a fixed name is listed whether or not its file is there.
#[derive(Clone, Default)]
pub(crate) struct Inventory {
    /// The layers come first, in the contract's order.
    pub items: Vec<Item>,
    /// Why some items may be missing. One problem hides nothing else.
    pub problems: Vec<Error>,
}

impl Inventory {
    /// Lists the items of the `wanted` kinds, with the runtime notes of the harnesses that are named.
    pub(crate) fn of(home: &Home, harnesses: &[&str], wanted: impl Fn(ItemKind) -> bool) -> Self {
        let is_shipped =
            |path: &str| matches!(home.manifest(), Ok(Some(found)) if found.files.contains_key(path));
        Self::list(home.store.fs, home.store.root(), harnesses, &wanted, &is_shipped)
    }

    /// Lists the guard's rules, for a caller that may neither take the lock nor depend on the manifest.
    pub(crate) fn of_rules(fs: &dyn Fs, root: &Path) -> Self {
        Self::list(fs, root, &[], &|kind| kind == ItemKind::Rules, &|_| false)
    }

    /// Lists the items that any home has a place for, which are those with fixed names.
    pub(crate) fn of_empty_home(harness: &str) -> Self {
        Self::list(&MemoryFs::default(), Path::new("/"), &[harness], &|_| true, &|_| false)
    }

    /// Adds the packs' policy and instructions, each ahead of the user's own of its kind.
    pub(crate) fn with_packs(mut self, home: &Home, packs: &[Declaration]) -> Self {
        for kind in [LayerKind::Policy, LayerKind::Instructions].into_iter().filter(|_| !packs.is_empty()) {
            let is_earlier = |item: &Item| {
                item.kind.layer().is_some_and(|other| {
                    other.is_framework() || (other == LayerKind::Policy && kind != other)
                })
            };
            let place = self.items.iter().take_while(|item| is_earlier(item)).count();
            let of_pack = |pack: &Declaration| {
                home.store.recall(&format!("{kind:?} of {}", pack.name), || {
                    Self::of_pack(home.store.fs, home.store.root(), &pack.name, ItemKind::Layer(kind))
                })
            };
            let found: Vec<_> = packs.iter().map(of_pack).collect();
            self.items.splice(place..place, found.iter().flat_map(|pack| pack.items.clone()));
            self.problems.extend(found.into_iter().flat_map(|pack| pack.problems));
        }
        self
    }

    /// Adds the packs' rules for the guard.
    pub(crate) fn with_rules_of(mut self, home: &Home, packs: &[Declaration]) -> Self {
        for pack in packs {
            let Self { items, problems } =
                Self::of_pack(home.store.fs, home.store.root(), &pack.name, ItemKind::Rules);
            self.items.extend(items);
            self.problems.extend(problems);
        }
        self
    }

    /// Lists one kind of a pack's items, by their paths in the home. A pack has no files with fixed names.
    pub(crate) fn of_pack(fs: &dyn Fs, root: &Path, name: &str, kind: ItemKind) -> Self {
        let folder = packs::folder_of(name);
        let Self { items, problems } =
            Self::list(fs, &root.join(&folder), &[], &|other| other == kind, &|_| false);
        let in_home =
            |item: Item| Item { path: format!("{folder}/{}", item.path), owner: Owner::Pack, ..item };
        Self {
            items: items.into_iter().filter(|item| item.path.contains('/')).map(in_home).collect(),
            problems,
        }
    }

    /// Gives the items only if none can be missing.
    pub(crate) fn complete(self) -> Result<Vec<Item>> {
        self.problems.into_iter().next().map_or(Ok(self.items), Err)
    }

    fn list(
        fs: &dyn Fs,
        root: &Path,
        harnesses: &[&str],
        wanted: &dyn Fn(ItemKind) -> bool,
        is_shipped: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut inventory = Self::default();
        let mut listings = BTreeMap::new();
        for place in PLACES.iter().filter(|place| wanted(place.kind)) {
            let paths = match place.location {
                Location::File(name) => vec![name.to_owned()],
                Location::RuntimeNotes => harnesses.iter().map(|name| layout::runtime_note(name)).collect(),
                Location::Tree(folder) => {
                    let paths = walk::markdown_under(fs, &root.join(folder), &mut inventory.problems);
                    paths.iter().map(|path| format!("{folder}/{path}")).collect()
                }
                Location::Folder { folder, .. } => {
                    listings.entry(folder).or_insert_with(|| inventory.paths_in(fs, root, folder)).clone()
                }
            };
            for path in paths.into_iter().filter(|path| item::place_of(path) == Some(place)) {
                // A name that is not UTF-8 cannot be opened again, and its item would go missing in silence.
                if path.contains(char::REPLACEMENT_CHARACTER) {
                    let error = Error::new(Code::InvalidPath, "this name is not valid UTF-8");
                    inventory.problems.push(error.at(root.join(path)).hint("rename it"));
                    continue;
                }
                let by_manifest = || if is_shipped(&path) { Owner::Framework } else { Owner::User };
                let owner = place.owner.unwrap_or_else(by_manifest);
                inventory.items.push(Item { path, kind: place.kind, owner });
            }
        }
        inventory
    }

    fn paths_in(&mut self, fs: &dyn Fs, root: &Path, folder: &str) -> Vec<String> {
        let names = text::names_in(fs, &root.join(folder), "").map_err(|problem| self.problems.push(problem));
        names.unwrap_or_default().iter().map(|name| format!("{folder}/{name}")).collect()
    }
}
