//! The kinds of item that a home holds, and the one table of where each kind lives.

use serde::{Deserialize, Serialize};

use super::catalog::walk;
use super::layout;
use crate::base::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum LayerKind {
    Constitution,
    Dispatcher,
    Runtime,
    /// `policy/*.md` and `STANDARDS.local.md`, which can only tighten.
    Policy,
    /// The files under `instructions/` that always hold.
    Instructions,
    Persona,
    Profile,
    Tools,
}

impl LayerKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Constitution => "constitution",
            Self::Dispatcher => "dispatcher",
            Self::Runtime => "runtime",
            Self::Policy => "policy",
            Self::Instructions => "instructions",
            Self::Persona => "persona",
            Self::Profile => "profile",
            Self::Tools => "tools",
        }
    }

    /// Whether a subagent has to get this layer.
    pub(crate) fn is_law(self) -> bool {
        matches!(self, Self::Constitution | Self::Policy)
    }

    pub fn is_framework(self) -> bool {
        matches!(self, Self::Constitution | Self::Dispatcher | Self::Runtime)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemKind {
    /// Text that goes into the contract.
    Layer(LayerKind),
    /// Text that an agent reads when it needs it: a guide, or the standards.
    Guide,
    /// The user's additions to a guide, which the contract names and does not include.
    GuideOverlay,
    /// Rules for the guard.
    Rules,
    Settings,
}

impl ItemKind {
    pub(crate) fn layer(self) -> Option<LayerKind> {
        if let Self::Layer(kind) = self { Some(kind) } else { None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Framework,
    /// The item is in an installed pack's folder.
    Pack,
    User,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Item {
    /// The path in the home. It is no `RelPath`, because users may choose names that Mosaic would never write.
    pub path: String,
    pub kind: ItemKind,
    pub owner: Owner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    File(&'static str),
    /// There is one note for each harness.
    RuntimeNotes,
    /// Every visible file directly in the folder counts, if its name has the suffix.
    Folder {
        folder: &'static str,
        suffix: &'static str,
    },
    /// Every visible Markdown file under the folder counts, at any depth.
    Tree(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ItemPlace {
    pub location: Location,
    pub kind: ItemKind,
    /// Where this is `None`, a file is the framework's if the manifest lists it.
    pub owner: Option<Owner>,
    /// Whether the guard keeps agents from changing the user's files here.
    is_protected: bool,
}

/// The layers come first, in the contract's order. A path belongs to the first place that has it.
pub(super) const PLACES: [ItemPlace; 17] = {
    use ItemKind::{Guide, GuideOverlay, Layer, Rules, Settings};
    use LayerKind::{Constitution, Dispatcher, Instructions, Persona, Policy, Profile, Runtime, Tools};
    use Location::{File, Folder, RuntimeNotes, Tree};

    const fn place(location: Location, kind: ItemKind, owner: Option<Owner>) -> ItemPlace {
        ItemPlace { location, kind, owner, is_protected: false }
    }
    const fn protected(location: Location, kind: ItemKind) -> ItemPlace {
        ItemPlace { location, kind, owner: USER, is_protected: true }
    }
    const FRAMEWORK: Option<Owner> = Some(Owner::Framework);
    const USER: Option<Owner> = Some(Owner::User);
    [
        place(File(layout::CONSTITUTION), Layer(Constitution), FRAMEWORK),
        place(File(layout::DISPATCHER), Layer(Dispatcher), FRAMEWORK),
        place(RuntimeNotes, Layer(Runtime), FRAMEWORK),
        protected(Folder { folder: layout::POLICY, suffix: ".md" }, Layer(Policy)),
        protected(File("STANDARDS.local.md"), Layer(Policy)),
        place(Tree(layout::INSTRUCTIONS), Layer(Instructions), USER),
        place(File(layout::SOUL), Layer(Persona), USER),
        place(File("SOUL.local.md"), Layer(Persona), USER),
        place(File(layout::USER), Layer(Profile), USER),
        place(File("USER.local.md"), Layer(Profile), USER),
        place(File(layout::TOOLS), Layer(Tools), USER),
        place(Folder { folder: layout::GUIDES, suffix: layout::OVERLAY_SUFFIX }, GuideOverlay, USER),
        protected(Folder { folder: layout::POLICY, suffix: ".toml" }, Rules),
        place(File(layout::STANDARDS), Guide, None),
        place(Folder { folder: layout::GUIDES, suffix: ".md" }, Guide, None),
        protected(File(layout::SETTINGS), Settings),
        protected(File(layout::LOCAL_SETTINGS), Settings),
    ]
};

impl Location {
    fn has(self, path: &str) -> bool {
        let name_in = |folder: &str| path.strip_prefix(folder)?.strip_prefix('/');
        match self {
            Self::File(name) => path == name,
            Self::Tree(folder) => name_in(folder)
                .is_some_and(|rest| walk::is_markdown(rest) && rest.split('/').all(text::is_visible)),
            Self::RuntimeNotes => layout::is_runtime_note(path),
            Self::Folder { folder, suffix } => name_in(folder)
                .is_some_and(|name| name.ends_with(suffix) && !name.contains('/') && text::is_visible(name)),
        }
    }
}

pub(super) fn place_of(path: &str) -> Option<&'static ItemPlace> {
    PLACES.iter().find(|place| place.location.has(path))
}

/// Tells what a file of the user's would be from its path alone. Nothing reads a path that gives `None`.
pub(crate) fn kind_of_users_file(path: &str) -> Option<ItemKind> {
    place_of(path).filter(|place| place.owner == Some(Owner::User)).map(|place| place.kind)
}

/// Whether a path is one of the framework's that goes into some harness's contract.
pub(crate) fn is_framework_layer(path: &str) -> bool {
    place_of(path).is_some_and(|place| place.owner == Some(Owner::Framework))
}

/// Lists the user's layers that have fixed names, in the contract's order.
pub(crate) fn named_user_layers<'a>() -> impl Iterator<Item = &'a str> {
    PLACES.iter().filter_map(|place| match (place.location, place.kind, place.owner) {
        (Location::File(name), ItemKind::Layer(_), Some(Owner::User)) => Some(name),
        _ => None,
    })
}

/// Lists the user's files and folders, at the top of the home, that an agent may not change.
pub(crate) fn protected_names() -> Vec<&'static str> {
    let name = |place: &ItemPlace| match place.location {
        Location::File(name) | Location::Folder { folder: name, .. } | Location::Tree(name) => {
            place.is_protected.then_some(name)
        }
        Location::RuntimeNotes => None,
    };
    let mut names: Vec<_> =
        PLACES.iter().filter_map(name).chain([layout::PACKS, layout::PACK_LOCK]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::home::layout::Role;

    #[test]
    fn no_source_can_write_where_the_user_owns_the_items() {
        for place in PLACES {
            let path = match place.location {
                Location::File(name) => name.to_owned(),
                Location::RuntimeNotes => layout::runtime_note("any"),
                Location::Tree(folder) => format!("{folder}/a/b.md"),
                Location::Folder { folder, suffix } => format!("{folder}/any{suffix}"),
            };
            assert!(place_of(&path) == Some(&place), "an earlier place takes {path}");
            let role = if place.owner == Some(Owner::User) { Role::User } else { Role::Shippable };
            assert_eq!(layout::role(&path), role, "{path}");
        }
    }
}
