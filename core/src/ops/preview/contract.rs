//! Everything that the page draws after a keystroke.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::files::{self, PreviewFile};
use super::new_file;
use crate::base::text;
use crate::checks::{Finding, gates};
use crate::contract::{self, Contract, Layers, Size, Span};
use crate::harness::Harness;
use crate::home::item::LayerKind;
use crate::home::store::{Home, Store};
use crate::ops::doctor::{self, CostPart, DoctorReport, Origin};
use crate::ops::operation::Operation;
use crate::{Error, Result};

/// A [`PreviewListedContractRequest`] that counts no listing.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewContractRequest {
    pub harness: Harness,
}

/// Gives a harness's contract with its cost, its files and `doctor`'s findings in them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PreviewContractRequest"))]
pub struct PreviewListedContractRequest {
    pub harness: Harness,
    /// What `previewDelivery` gave, to count against the budget. A keystroke then reads no skill.
    #[serde(default)]
    pub listings: BTreeMap<Harness, Size>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ContractPreview {
    pub contract: Option<Contract>,
    /// Why there is no contract.
    pub refusal: Option<Error>,
    pub cost: PreviewCost,
    pub files: Vec<PreviewFile>,
    /// Files that the user may want to add.
    pub suggestions: Vec<PreviewFile>,
    /// A finding has a path only if it is in one of `files`, and then it is the path in the home.
    pub findings: Vec<Finding>,
    pub gates: Vec<PreviewGate>,
    /// The files that the contract names and does not hold, by the line that names each.
    #[serde(default)]
    pub mentions: Vec<PreviewMention>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewMention {
    pub line: usize,
    pub path: String,
}

/// In estimated tokens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewCost {
    pub budget: u32,
    pub over_budget: bool,
    /// The parts of the contract.
    pub parts: Vec<PreviewCostPart>,
    /// The harness's list of skills and subagents.
    #[serde(default)]
    pub listing: usize,
    /// All that goes with every request.
    #[serde(default)]
    pub total: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewCostPart {
    /// `None` for the labels that the composer adds.
    pub kind: Option<LayerKind>,
    pub tokens: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewGate {
    /// Without `gate:`.
    pub id: String,
    /// Its words, on one line.
    pub text: String,
    pub path: String,
    pub line: u32,
}

impl Operation for PreviewContractRequest {
    const NAME: &str = "previewContract";
    type Response = ContractPreview;

    fn run(self, store: &Store) -> Result<ContractPreview> {
        PreviewListedContractRequest { harness: self.harness, listings: BTreeMap::new() }.run(store)
    }
}

impl Operation for PreviewListedContractRequest {
    const NAME: &str = "previewContract";
    type Response = ContractPreview;

    fn run(self, store: &Store) -> Result<ContractPreview> {
        let part = |size| CostPart { origin: Origin::Listing, layer: None, path: None, size };
        let listings = self.listings.into_iter().map(|(harness, size)| (harness, part(size))).collect();
        let read = |home: &Home| {
            let files = files::list(home, self.harness)?;
            let layers = Layers::read(home, self.harness);
            let overlays = layers.as_ref().map(|layers| layers.guide_overlays.clone()).unwrap_or_default();
            let (contract, refusal) =
                match layers.and_then(|layers| contract::compose(&layers, &home.display())) {
                    Ok(contract) => (Some(contract), None),
                    Err(error) => (None, Some(error)),
                };
            let checked = doctor::check_layers(home, &listings);
            Ok(ContractPreview {
                cost: cost(&checked, self.harness),
                gates: contract.as_ref().map(gates_in).unwrap_or_default(),
                mentions: contract.as_ref().map(|contract| mentions(contract, overlays)).unwrap_or_default(),
                suggestions: new_file::suggestions(home),
                findings: files::place_findings(store, &files, checked.findings),
                contract,
                refusal,
                files,
            })
        };
        store.remembering(|| store.read(read))
    }
}

/// One part for each kind of layer.
fn cost(report: &DoctorReport, harness: Harness) -> PreviewCost {
    let cost = report.costs.iter().find(|cost| cost.harness == harness);
    let (listing, of_contract): (Vec<_>, Vec<_>) =
        cost.iter().flat_map(|cost| &cost.parts).partition(|part| part.origin == Origin::Listing);
    let sum = |parts: &[&CostPart]| parts.iter().map(|part| part.size.tokens).sum();
    let mut parts: Vec<_> = (of_contract.chunk_by(|one, next| one.layer == next.layer))
        .map(|parts| PreviewCostPart { kind: parts.first().and_then(|part| part.layer), tokens: sum(parts) })
        .collect();
    parts.sort_by_key(|part| part.kind.is_none());
    PreviewCost {
        budget: report.budget,
        over_budget: cost.is_some_and(|cost| cost.over_budget),
        parts,
        listing: sum(&listing),
        total: cost.map_or(0, |cost| cost.tokens),
    }
}

/// The guide overlays have a line each, just before the two labels that end the contract.
fn mentions(contract: &Contract, overlays: Vec<String>) -> Vec<PreviewMention> {
    let first = contract.size.lines - 1 - overlays.len();
    (first..).zip(overlays).map(|(line, path)| PreviewMention { line, path }).collect()
}

fn gates_in(contract: &Contract) -> Vec<PreviewGate> {
    let defines_gates = |span: &&Span| span.kind == LayerKind::Constitution || span.pack.is_some();
    let mut found = Vec::new();
    for span in contract.layers.iter().filter(defines_gates) {
        let law = contract.text_of(span);
        found.extend(gates::defined(law).into_iter().map(|gate| PreviewGate {
            id: gate.id.to_owned(),
            path: span.path.clone(),
            line: text::line_at(law, gate.law.start),
            text: law[gate.law].trim_start_matches('*').split_whitespace().collect::<Vec<_>>().join(" "),
        }));
    }
    found
}
