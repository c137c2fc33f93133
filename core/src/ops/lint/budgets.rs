//! Checks the framework's always-loaded text against the budgets in `framework.toml`.

use super::tree::Tree;
use crate::checks::{Finding, FindingCode, Findings};
use crate::contract::Layers;
use crate::harness::Harness;
use crate::home::fields::Section;
use crate::home::inventory::Inventory;
use crate::home::item::Owner;
use crate::home::layout;
use crate::home::store::Store;
use crate::sources::builtin;
use crate::sources::descriptor::{DESCRIPTOR, Descriptor};
use crate::{Result, contract};

/// The home's path is fixed, so that the result is the same on every machine.
const USUAL_HOME: &str = "~/.config/mosaic";

/// Checks each budget. One that the source does not set is taken from the built-in framework.
pub(crate) fn check(store: &Store, tree: &Tree, findings: &mut Findings) -> Result<()> {
    let descriptor =
        findings.unless_failed(FindingCode::SourceInvalid, Descriptor::read(store.fs, &tree.dir));
    let own = descriptor.unwrap_or_default().budgets;
    let builtin = Descriptor::builtin()?.budgets;
    let over = |message: String, key: &str| {
        let fix = format!("move detail to a guide, or raise `budgets.{key}` in {DESCRIPTOR}");
        Finding::new(FindingCode::FrameworkBudget, message, fix)
    };
    for (target, key, budget) in [
        (layout::CONSTITUTION, "constitution_lines", own.constitution_lines.or(builtin.constitution_lines)),
        (layout::DISPATCHER, "dispatcher_lines", own.dispatcher_lines.or(builtin.dispatcher_lines)),
    ] {
        if let Some(file) = tree.installing(target)
            && let Some(budget) = budget
            && let lines = file.content.text.lines().count()
            && lines > budget
        {
            let message = format!("this file has {lines} lines, and its budget is {budget}");
            findings.push(over(message, key).at(&file.content.path).line(budget as u32 + 1));
        }
    }
    for harness in Harness::ALL {
        let contract = default_layers(tree, harness)
            .and_then(|layers| Ok((contract::compose(&layers, USUAL_HOME)?, layers)));
        if let Some((contract, layers)) = findings.unless_failed(FindingCode::SourceInvalid, contract)
            && let Some(budget) = own.contract_bytes.or(builtin.contract_bytes)
            && contract.size.bytes > budget
        {
            let message = format!(
                "the default contract for {harness} has {} bytes, and its budget is {budget}",
                contract.size.bytes
            );
            let shipped = layers.included.iter().filter_map(|layer| tree.installing(&layer.path));
            let largest = shipped.max_by_key(|file| file.content.text.len());
            let place = largest.map_or(&tree.dir, |file| &file.content.path);
            findings.push(over(message, "contract_bytes").at(place).about(harness));
        }
    }
    Ok(())
}

/// Builds the layers of a home that `init` set up with no answers.
fn default_layers(tree: &Tree, harness: Harness) -> Result<Layers> {
    let shipped = |target: &str| tree.installing(target).map(|file| file.content.text.as_str());
    let rendered = |section: Section| {
        let path = format!("templates/{}", section.file());
        section.render(shipped(&path).map_or_else(|| builtin::embedded_text(&path), Ok)?, |_| None)
    };
    let mut layers = Layers { harness, included: Vec::new(), guide_overlays: Vec::new() };
    for item in Inventory::of_empty_home(harness.name()).items {
        let text = match item.path.as_str() {
            layout::SOUL => rendered(Section::Soul)?,
            layout::USER => rendered(Section::User)?,
            path if item.owner == Owner::Framework || path == layout::TOOLS => {
                shipped(path).unwrap_or_default().to_owned()
            }
            _ => continue,
        };
        layers.add(item, text);
    }
    Ok(layers)
}
