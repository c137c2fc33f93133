//! Reading the layers that make up one harness's contract.

use crate::base::notice::{Notice, NoticeCode};
use crate::base::text::Document;
use crate::base::{fs, limits};
use crate::harness::Harness;
use crate::home::catalog::path_scope::PathScope;
use crate::home::inventory::Inventory;
use crate::home::item::{Item, ItemKind, LayerKind, Owner};
use crate::home::layout;
use crate::home::pack_settings::Declaration;
use crate::home::packs::{self, Reach};
use crate::home::store::{Home, Store};
use crate::{Code, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Layer {
    pub kind: LayerKind,
    pub owner: Owner,
    /// The path in the home.
    pub path: String,
    /// The text is clean, and never blank.
    pub text: String,
}

impl Layer {
    pub(crate) fn pack(&self) -> Option<&str> {
        packs::split(&self.path).map(|(name, _)| name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Layers {
    pub harness: Harness,
    pub included: Vec<Layer>,
    /// The paths of `guides/*.local.md`, which are named and not included.
    pub guide_overlays: Vec<String>,
}

impl Layers {
    /// Whether items of this kind bear on a contract.
    pub(crate) fn uses(kind: ItemKind) -> bool {
        matches!(kind, ItemKind::Layer(_) | ItemKind::GuideOverlay)
    }

    /// Reads what is fit to deliver, or fails.
    pub(crate) fn read(home: &Home, harness: Harness) -> Result<Self> {
        Self::read_of(home, harness, &packs::within(home.store, Reach::Here))
    }

    /// Does the same with these packs, and not those that hold in the working folder.
    pub(crate) fn read_of(home: &Home, harness: Harness, packs: &[Declaration]) -> Result<Self> {
        let manifest = home.installed()?;
        let mut total = 0;
        Self::gather(home, harness, packs, |item| {
            if item.kind == ItemKind::Layer(LayerKind::Constitution) {
                return home.store.recall(&item.path, || constitution(home)).map(Some);
            }
            let text = match home.text(&item.path) {
                // One pack's fault keeps nobody from their agent.
                Err(error) if item.owner == Owner::Pack => {
                    let message =
                        format!("a pack's file is left out: {error}; `mosaic pack install` restores it");
                    home.store.notify(Notice::new(NoticeCode::Pack, message));
                    None
                }
                text => text?,
            };
            let at_item = |error: Error| error.at(home.store.path(&item.path));
            if text.is_none() && manifest.files.contains_key(item.path.as_str()) {
                let error = Error::new(Code::LayerMissing, "this framework file is missing");
                return Err(at_item(error.hint("run `mosaic upgrade` to restore it")));
            }
            if item.kind != ItemKind::GuideOverlay {
                total += text.as_ref().map_or(0, String::len);
                super::check_size(total).map_err(at_item)?;
            }
            Ok(text)
        })
        .map(|layers| layers.without_own_text(home.store))
    }

    /// Leaves out of the user's instructions whatever the harness still reads from an original of theirs.
    pub(crate) fn without_own_text(mut self, store: &Store) -> Self {
        let is_users = |layer: &&mut Layer| layer.path.starts_with(layout::INSTRUCTIONS);
        let mut instructions = self.included.iter_mut().filter(is_users).peekable();
        if let Some(known) = instructions.peek().and_then(|_| super::own_text::of(store, self.harness)) {
            instructions.for_each(|layer| layer.text = known.new_in(&layer.text));
            self.included.retain(|layer| !layer.text.is_empty());
        }
        self
    }

    /// Takes each item's text from `text_of`, and checks nothing.
    pub(crate) fn read_with(
        home: &Home,
        harness: Harness,
        text_of: impl FnMut(&Item) -> Result<Option<String>>,
    ) -> Result<Self> {
        Self::gather(home, harness, &packs::within(home.store, Reach::Here), text_of)
    }

    fn gather(
        home: &Home,
        harness: Harness,
        packs: &[Declaration],
        mut text_of: impl FnMut(&Item) -> Result<Option<String>>,
    ) -> Result<Self> {
        let mut layers = Self { harness, included: Vec::new(), guide_overlays: Vec::new() };
        for item in Inventory::of(home, &[harness.name()], Self::uses).with_packs(home, packs).complete()? {
            if let Some(text) = text_of(&item)? {
                layers.add(item, text);
            }
        }
        Ok(layers)
    }

    /// Adds an item behind those that are there, unless it is blank or holds only for some paths.
    pub(crate) fn add(&mut self, Item { path, kind, owner }: Item, text: String) {
        match kind {
            _ if text.trim().is_empty() => {}
            ItemKind::Layer(LayerKind::Instructions) if PathScope::is_in(&text) => {}
            ItemKind::Layer(kind) => self.included.push(Layer { kind, owner, path, text }),
            ItemKind::GuideOverlay => self.guide_overlays.push(path),
            ItemKind::Guide | ItemKind::Rules | ItemKind::Settings => {}
        }
    }
}

/// Only the constitution that was installed is ever delivered as law.
fn constitution(home: &Home) -> Result<String> {
    let path = home.store.path(layout::CONSTITUTION);
    let installed = home.installed()?.files.get(layout::CONSTITUTION);
    let fault = match fs::read_if_present(home.store.fs, &path, limits::LAYER_BYTES)? {
        Some(file) if installed.is_some_and(|installed| installed.has_same_text(&file.bytes)) => {
            return Ok(Document::decode(&file.bytes, &path)?.into_text());
        }
        Some(_) => "the constitution was edited, so it is not delivered as law",
        None => "the constitution is missing",
    };
    Err(Error::new(Code::ConstitutionAltered, fault).at(path).hint(
        "run `mosaic upgrade`, which restores it and saves any edit; rules of your own belong in policy/",
    ))
}
