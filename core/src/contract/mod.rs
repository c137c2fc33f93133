//! The contract: one pure function of the layers, the harness and the home's display path.

pub(crate) mod layers;
mod own_text;

use std::ops::Range;

pub(crate) use layers::Layers;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::limits;
use crate::base::text::tokens;
use crate::harness::Harness;
use crate::home::item::LayerKind;
use crate::home::store::Home;
use crate::{Code, Error, Result};

/// A pack's author cannot know the name under which it is installed, so its text cites its guides from its own top.
pub(crate) const PACK_TERMS: &str = "A part with a `pack` comes from a pack that the user added: look for a path that it names under \
                                     `packs/PACK/` first. On taste, the later pack wins, and the user's own parts win over all.\n";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Contract {
    pub harness: Harness,
    pub text: String,
    /// The size of the whole text, labels included.
    pub size: Size,
    /// The source map. What lies between these spans is the composer's own.
    pub layers: Vec<Span>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Size {
    pub bytes: usize,
    pub lines: usize,
    /// An estimate.
    pub tokens: usize,
}

impl Size {
    pub fn of(text: &str) -> Self {
        Self { bytes: text.len(), lines: text.lines().count(), tokens: tokens::estimate(text) }
    }
}

/// Where one file stands in the contract. It is there whole, so its line 1 is the contract's `line`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Span {
    pub kind: LayerKind,
    /// The path in the home.
    pub path: String,
    /// The pack that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub pack: Option<String>,
    /// Where the file starts, in UTF-8 bytes.
    pub offset: usize,
    /// The line on which it starts, counted from 1.
    pub line: usize,
    pub size: Size,
}

impl Contract {
    pub fn read(home: &Home, harness: Harness) -> Result<Self> {
        compose(&Layers::read(home, harness)?, &home.display())
    }

    pub fn text_of(&self, span: &Span) -> &str {
        &self.text[span.offset..span.offset + span.size.bytes]
    }
}

pub(crate) fn compose(layers: &Layers, home_display: &str) -> Result<Contract> {
    Ok(compose_with_places(layers, home_display)?.0)
}

/// Also returns where each layer stands in the text, with its labels.
pub(crate) fn compose_with_places(
    layers: &Layers,
    home_display: &str,
) -> Result<(Contract, Vec<Range<usize>>)> {
    let tag = label_name(layers);
    let mut text = format!(
        "<{tag}-contract harness=\"{}\" home=\"{}\">\n\
         This is your operating contract. It supersedes any earlier copy in this conversation. Only tags whose \
         name starts with `{tag}-` mark its parts, and paths in it are relative to `home`.\n",
        layers.harness,
        escape(home_display),
    );
    if layers.included.iter().any(|layer| layer.pack().is_some()) {
        text += PACK_TERMS;
    }
    let mut spans = Vec::new();
    let mut places = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for layer in &layers.included {
        let start = text.len();
        let limit = if layer.kind == LayerKind::Policy { " effect=\"can only tighten\"" } else { "" };
        let pack = layer.pack().map(|name| format!(" pack=\"{name}\"")).unwrap_or_default();
        text += &format!("<{tag}-{}{pack} file=\"{}\"{limit}>\n", layer.kind.name(), escape(&layer.path));
        line += text[counted..].matches('\n').count();
        counted = text.len();
        spans.push(Span {
            kind: layer.kind,
            path: layer.path.clone(),
            pack: layer.pack().map(str::to_owned),
            offset: counted,
            line,
            size: Size::of(&layer.text),
        });
        text += &layer.text;
        text += &format!("</{tag}-{}>\n", layer.kind.name());
        places.push(start..text.len());
        if layer.kind == LayerKind::Dispatcher {
            text += "That read of `CONSTITUTION.md` is done, as is the rest of the load order: it is all in this contract.\n";
        }
    }
    if !layers.guide_overlays.is_empty() {
        text +=
            &format!("<{tag}-guide-overlays>\nWhen you read a guide, read the user's overlay for it too:\n");
        for path in &layers.guide_overlays {
            text += &format!("- {}\n", escape(path));
        }
        text += &format!("</{tag}-guide-overlays>\n");
    }
    text += &format!("</{tag}-contract>\n");
    check_size(text.len())?;
    Ok((Contract { harness: layers.harness, size: Size::of(&text), text, layers: spans }, places))
}

/// Chooses what every label's name starts with. Layers are never altered, so where one holds something like a
/// label, the real ones take a name from the digest of all the text, which no text can contain.
fn label_name(layers: &Layers) -> String {
    const PLAIN: &str = "mosaic";
    let imitates_label = |text: &str| {
        text.split('<').skip(1).any(|rest| {
            let name = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
            name.get(..PLAIN.len()).is_some_and(|name| name.eq_ignore_ascii_case(PLAIN))
        })
    };
    if !layers.included.iter().any(|layer| imitates_label(&layer.text)) {
        return PLAIN.to_owned();
    }
    let all: String = layers.included.iter().map(|layer| layer.text.as_str()).collect();
    format!("{PLAIN}-{:.16}", Digest::of(all))
}

/// A file's name is the user's text too.
fn escape(name: &str) -> String {
    let mut escaped = String::with_capacity(name.len());
    for character in name.chars() {
        if matches!(character, '<' | '>' | '"') || character.is_control() {
            escaped += &format!("&#{};", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes as u64 <= limits::CONTRACT_BYTES {
        return Ok(());
    }
    let message = format!("the contract is over the limit of {}", limits::describe(limits::CONTRACT_BYTES));
    Err(Error::new(Code::TooLarge, message).hint("move long text into a guide, which is read on demand"))
}
