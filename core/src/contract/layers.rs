//! Which files make up a contract, and in what order.

use serde::{Deserialize, Serialize};

use crate::base::text::{self, Document};
use crate::base::{fs, limits};
use crate::harness::Harness;
use crate::home::layout;
use crate::home::store::Home;
use crate::{Code, Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum LayerKind {
    Constitution,
    Dispatcher,
    Runtime,
    /// `policy/*.md` and `STANDARDS.local.md`, which can only tighten.
    Policy,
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
            Self::Persona => "persona",
            Self::Profile => "profile",
            Self::Tools => "tools",
        }
    }

    pub fn is_framework(self) -> bool {
        matches!(self, Self::Constitution | Self::Dispatcher | Self::Runtime)
    }
}

/// The user's layers that have fixed names, in order. They follow `policy/*.md`.
pub(crate) const USER_LAYERS: [(LayerKind, &str); 6] = [
    (LayerKind::Policy, "STANDARDS.local.md"),
    (LayerKind::Persona, layout::SOUL),
    (LayerKind::Persona, "SOUL.local.md"),
    (LayerKind::Profile, layout::USER),
    (LayerKind::Profile, "USER.local.md"),
    (LayerKind::Tools, layout::TOOLS),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Layer {
    pub kind: LayerKind,
    /// In the home.
    pub path: String,
    /// Clean and not blank.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Layers {
    pub harness: Harness,
    pub resident: Vec<Layer>,
    /// The paths of `guides/*.local.md`, which are named and not included.
    pub guide_overlays: Vec<String>,
}

impl Layers {
    pub(crate) fn read(home: &Home, harness: Harness) -> Result<Self> {
        let manifest = home.installed()?;
        let wanted =
            layer_paths(home, harness)?.into_iter().filter(|(kind, _)| *kind != LayerKind::Constitution);
        let mut resident = vec![constitution(home)?];
        let mut total = 0;
        for (kind, path) in wanted {
            match home.text(&path)? {
                Some(text) if text.trim().is_empty() => {}
                Some(text) => {
                    total += text.len();
                    super::check_size(total).map_err(|error| error.at(home.store.path(&path)))?;
                    resident.push(Layer { kind, path, text });
                }
                None if manifest.files.contains_key(path.as_str()) => {
                    return Err(Error::new(Code::LayerMissing, "this framework file is missing")
                        .at(home.store.path(&path))
                        .hint("run `mosaic upgrade` to restore it"));
                }
                None => {}
            }
        }
        Ok(Self { harness, resident, guide_overlays: guide_overlays(home)? })
    }
}

/// Every place that a layer may stand, in the contract's order.
pub(crate) fn layer_paths(home: &Home, harness: Harness) -> Result<Vec<(LayerKind, String)>> {
    Ok(in_order(&[harness], paths_in(home, layout::POLICY, ".md")?))
}

/// As [`layer_paths`], with these harnesses' runtime notes and these policies.
pub(crate) fn in_order(
    harnesses: &[Harness],
    policies: impl IntoIterator<Item = String>,
) -> Vec<(LayerKind, String)> {
    let mut paths = vec![
        (LayerKind::Constitution, layout::CONSTITUTION.to_owned()),
        (LayerKind::Dispatcher, layout::DISPATCHER.to_owned()),
    ];
    paths.extend(harnesses.iter().map(|harness| (LayerKind::Runtime, layout::runtime_note(harness.name()))));
    paths.extend(policies.into_iter().map(|path| (LayerKind::Policy, path)));
    paths.extend(USER_LAYERS.map(|(kind, path)| (kind, path.to_owned())));
    paths
}

/// See [`Layers::guide_overlays`].
pub(crate) fn guide_overlays(home: &Home) -> Result<Vec<String>> {
    let mut overlays = Vec::new();
    for path in paths_in(home, layout::GUIDES, layout::OVERLAY_SUFFIX)? {
        if home.text(&path)?.is_some_and(|text| !text.trim().is_empty()) {
            overlays.push(path);
        }
    }
    Ok(overlays)
}

pub(crate) fn paths_in(
    home: &Home,
    folder: &'static str,
    suffix: &str,
) -> Result<impl Iterator<Item = String>> {
    let dir = home.store.path(folder);
    let names = text::names_in(home.store.fs, &dir, suffix)?;
    // Such a name cannot be opened again, and the layer would go missing in silence.
    if let Some(name) = names.iter().find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(Error::new(Code::InvalidPath, "this name is not valid UTF-8")
            .at(dir.join(name))
            .hint("rename it"));
    }
    Ok(names.into_iter().map(move |name| format!("{folder}/{name}")))
}

/// Only the constitution that was installed is ever delivered as law.
fn constitution(home: &Home) -> Result<Layer> {
    let path = home.store.path(layout::CONSTITUTION);
    let record = home.installed()?.files.get(layout::CONSTITUTION);
    let found = fs::read_if_present(home.store.fs, &path, limits::LAYER_BYTES)?;
    let fault = match found {
        Some(file) if record.is_some_and(|record| record.has_same_text(&file.bytes)) => {
            let text = Document::decode(&file.bytes, &path)?.into_text();
            return Ok(Layer { kind: LayerKind::Constitution, path: layout::CONSTITUTION.to_owned(), text });
        }
        Some(_) => "the constitution was edited, so it is not delivered as law",
        None => "the constitution is missing",
    };
    Err(Error::new(Code::ConstitutionAltered, fault).at(path).hint(
        "run `mosaic upgrade`, which restores it and saves any edit; rules of your own belong in policy/",
    ))
}
