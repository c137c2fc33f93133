//! Everything that the page draws after a keystroke.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::files::{self, PreviewFile};
use super::new_file;
use crate::base::text;
use crate::checks::{Finding, gates};
use crate::contract::Contract;
use crate::harness::Harness;
use crate::home::item::LayerKind;
use crate::home::layout;
use crate::home::store::Store;
use crate::ops::doctor::{self, DoctorReport};
use crate::ops::operation::Operation;
use crate::{Error, Result};

/// Gives a harness's contract with its cost, its files and `doctor`'s findings in them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewContractRequest {
    pub harness: Harness,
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
}

/// In estimated tokens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewCost {
    pub budget: u32,
    pub over_budget: bool,
    pub parts: Vec<PreviewCostPart>,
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
        store.read(|home| {
            let files = files::list(home, self.harness)?;
            let composed = Contract::read(home, self.harness);
            let (contract, refusal) = (composed.clone().ok(), composed.err());
            let checked = doctor::check_layers(home);
            let cost = cost(&checked, self.harness);
            let listed = |path: PathBuf| {
                files.iter().find(|file| store.path(&file.path) == path).map(|file| PathBuf::from(&file.path))
            };
            let findings = checked.findings.into_iter();
            let findings =
                findings.map(|found| Finding { path: found.path.and_then(listed), ..found }).collect();
            Ok(ContractPreview {
                cost,
                gates: contract.as_ref().map(gates_in).unwrap_or_default(),
                suggestions: new_file::suggestions(&files),
                contract,
                refusal,
                files,
                findings,
            })
        })
    }
}

/// One part for each kind of layer.
fn cost(report: &DoctorReport, harness: Harness) -> PreviewCost {
    let cost = report.costs.iter().find(|cost| cost.harness == harness);
    let mut parts: Vec<_> = (cost.map_or(&[][..], |cost| &cost.parts))
        .chunk_by(|one, next| one.layer == next.layer)
        .map(|parts| PreviewCostPart {
            kind: parts.first().and_then(|part| part.layer),
            tokens: parts.iter().map(|part| part.size.tokens).sum(),
        })
        .collect();
    parts.sort_by_key(|part| part.kind.is_none());
    PreviewCost { budget: report.budget, over_budget: cost.is_some_and(|cost| cost.over_budget), parts }
}

fn gates_in(contract: &Contract) -> Vec<PreviewGate> {
    let constitution = contract.layers.iter().find(|span| span.kind == LayerKind::Constitution);
    let law = constitution.map_or("", |span| contract.text_of(span));
    let describe = |gate: gates::Gate| PreviewGate {
        id: gate.id.to_owned(),
        path: layout::CONSTITUTION.to_owned(),
        line: text::line_at(law, gate.law.start),
        text: law[gate.law].trim_start_matches('*').split_whitespace().collect::<Vec<_>>().join(" "),
    };
    gates::defined(law).into_iter().map(describe).collect()
}
