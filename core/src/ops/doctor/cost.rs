//! What each harness sends with every request, against the budget.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::layers::HomeLayers;
use crate::checks::{Finding, FindingCode, Findings};
use crate::contract;
use crate::contract::Size;
use crate::harness::Harness;
use crate::harness::driver::survey::{InstructionScope, Survey};
use crate::home::item::{LayerKind, Owner};
use crate::home::store::{Home, Store};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Cost {
    pub harness: Harness,
    /// An estimate: the sum of the parts.
    pub tokens: usize,
    pub over_budget: bool,
    pub parts: Vec<CostPart>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CostPart {
    pub origin: Origin,
    /// The kind of layer, for a part of the contract.
    pub layer: Option<LayerKind>,
    /// The labels that the composer adds have no path.
    pub path: Option<PathBuf>,
    pub size: Size,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CostOrigin"))]
pub enum Origin {
    /// The framework's part of the contract.
    Framework,
    /// The user's part of the contract, with their packs'.
    User,
    /// The harness's own global instruction files.
    Global,
    Project,
    /// The names and descriptions of the skills, commands and subagents that Mosaic delivers.
    Listing,
}

/// A home with no layers at all has no costs.
pub(crate) fn measure(
    home: &Home,
    layers: &HomeLayers,
    surveys: &[Survey],
    listings: &BTreeMap<Harness, CostPart>,
    budget: u32,
    findings: &mut Findings,
) -> Vec<Cost> {
    let mut costs = Vec::new();
    for layers in Harness::ALL
        .map(|harness| layers.of(harness).without_own_text(home.store))
        .iter()
        .filter(|layers| !layers.included.is_empty())
    {
        let mut parts: Vec<_> = (layers.included.iter())
            .map(|layer| CostPart {
                origin: match layer.owner {
                    Owner::Framework => Origin::Framework,
                    Owner::Pack | Owner::User => Origin::User,
                },
                layer: Some(layer.kind),
                path: Some(home.store.path(&layer.path)),
                size: Size::of(&layer.text),
            })
            .collect();
        if let Some(contract) =
            findings.unless_failed(FindingCode::Unreadable, contract::compose(layers, &home.display()))
        {
            let rest = |of: fn(&Size) -> usize| {
                of(&contract.size).saturating_sub(parts.iter().map(|part| of(&part.size)).sum())
            };
            let size = Size {
                bytes: rest(|size| size.bytes),
                lines: rest(|size| size.lines),
                tokens: rest(|size| size.tokens),
            };
            parts.push(CostPart { origin: Origin::Framework, layer: None, path: None, size });
        }
        let files =
            surveys.iter().filter(|survey| survey.harness == layers.harness).flat_map(|survey| &survey.files);
        parts.extend(files.filter_map(|file| {
            let size = Size::of(file.sent().filter(|text| !text.trim().is_empty())?);
            let origin =
                if file.scope == InstructionScope::Global { Origin::Global } else { Origin::Project };
            Some(CostPart { origin, layer: None, path: Some(file.path.clone()), size })
        }));
        parts.extend(listings.get(&layers.harness).cloned());
        parts.sort_by_key(|part| part.origin);
        let tokens = parts.iter().map(|part| part.size.tokens).sum();
        costs.push(Cost { harness: layers.harness, tokens, over_budget: tokens > budget as usize, parts });
    }
    costs
}

/// Makes one finding for all harnesses, at the largest file that the user can shorten.
pub(crate) fn check(costs: &[Cost], budget: u32, store: &Store, findings: &mut Findings) {
    let over: Vec<_> = costs.iter().filter(|cost| cost.over_budget).collect();
    let Some(worst) = over.iter().max_by_key(|cost| cost.tokens) else { return };
    let names: Vec<_> = over.iter().map(|cost| cost.harness.name()).collect();
    let who = if over.len() == costs.len() { "every harness".to_owned() } else { names.join(", ") };
    let message = format!(
        "resident text is over the budget of {budget} tokens for {who}, at up to about {}",
        worst.tokens
    );
    let settings = store.path(crate::home::layout::SETTINGS);
    let raise = format!("raise `budget.tokens` in {}", store.context.display(&settings));
    let own = worst.parts.iter().filter(|part| part.origin != Origin::Framework);
    findings.push(match own.max_by_key(|part| part.size.tokens) {
        Some(CostPart { path: Some(path), size, .. }) => {
            let fix = format!("shorten this file, your largest at about {} tokens, or {raise}", size.tokens);
            Finding::new(FindingCode::OverBudget, message, fix).at(path)
        }
        Some(CostPart { origin: Origin::Listing, size, .. }) => {
            let fix = format!("keep fewer skills, whose list takes about {} tokens, or {raise}", size.tokens);
            Finding::new(FindingCode::OverBudget, message, fix).at(settings)
        }
        _ => Finding::new(FindingCode::OverBudget, message, raise).at(settings),
    });
}
