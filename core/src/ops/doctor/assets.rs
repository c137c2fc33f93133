//! What is wrong with the skills, commands, subagents and scoped instructions, and what their listings cost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::cost::{CostPart, Origin};
use crate::base::text;
use crate::checks::{self, Finding, FindingCode, Findings, Text};
use crate::contract::Size;
use crate::delivery::asset_table::AssetRow;
use crate::delivery::link;
use crate::harness::Harness;
use crate::harness::driver::fit::Fit;
use crate::home::catalog::{Asset, AssetKind, Catalog, MANUAL_FIELD};
use crate::home::store::Store;

pub(super) fn check(store: &Store, catalog: &Catalog, rows: &[AssetRow], findings: &mut Findings) {
    for problem in &catalog.problems {
        findings.push(Finding::from_error(FindingCode::AssetInvalid, problem.clone()));
    }
    for asset in catalog.assets.iter().filter(|asset| asset.kind != AssetKind::Instruction) {
        checks::hazards(&Text { path: asset.file.clone(), text: asset.text.clone() }, findings);
    }
    let clash = |kind: AssetKind, name: &str, place: &str, winner: &Path| {
        let winner = store.context.display(winner);
        let message =
            format!("the {} `{name}` is left out{place}, because {winner} has its name", kind.name());
        Finding::new(FindingCode::NameClash, message, "rename or remove one of them")
    };
    for (loser, winner) in &catalog.hidden {
        findings.push(clash(loser.kind, &loser.name, "", winner).at(&loser.file));
    }
    let mut translated = BTreeMap::new();
    for (asset, row) in catalog.assets.iter().zip(rows) {
        for each in &row.fits {
            // The same text under the same name loses nothing.
            if let Fit::Own { path } = &each.fit
                && !row.is_at(store.fs, path)
                && text::read(store.fs, path).ok().flatten().as_ref() != Some(&asset.text)
                && !translated
                    .entry(each.harness)
                    .or_insert_with(|| translations(store, each.harness))
                    .contains(&asset.text)
            {
                let finding = clash(asset.kind, &asset.name, &format!(" of {}", each.harness), path);
                findings.push(finding.at(&asset.file).about(each.harness));
            }
        }
    }
}

/// Gives a harness's own assets as `import` would write them, since such a copy is the same text in another format.
fn translations(store: &Store, harness: Harness) -> BTreeSet<String> {
    let (Ok(driver), Ok(config_dir)) = (harness.driver(), link::config_dir_of(store, harness)) else {
        return BTreeSet::new();
    };
    let own = driver.own.assets_in(&config_dir).found;
    own.into_iter().flat_map(|asset| asset.translation).map(|copy| copy.text).collect()
}

/// Measures the list of skills and subagents that each harness sends with every request, and warns where it is cut.
pub(crate) fn listings(
    store: &Store,
    catalog: &Catalog,
    rows: &[AssetRow],
    findings: &mut Findings,
) -> BTreeMap<Harness, CostPart> {
    let mut listed: BTreeMap<Harness, Vec<&Asset>> = BTreeMap::new();
    for (asset, row) in catalog.assets.iter().zip(rows) {
        let delivered =
            row.fits.iter().filter(|each| matches!(each.fit, Fit::Delivered | Fit::DeliveredWithout { .. }));
        for each in delivered.filter(|_| !asset.front.is_on(MANUAL_FIELD)) {
            listed.entry(each.harness).or_default().push(asset);
        }
    }
    let cost = |(harness, assets): (Harness, Vec<&Asset>)| {
        let size = Size::of(&listing(store, harness, &assets, findings)?);
        (size.bytes > 0)
            .then_some((harness, CostPart { origin: Origin::Listing, layer: None, path: None, size }))
    };
    listed.into_iter().filter_map(cost).collect()
}

fn listing(store: &Store, harness: Harness, assets: &[&Asset], findings: &mut Findings) -> Option<String> {
    let driver = harness.driver().ok()?;
    let limits = driver.assets.listing;
    let title = driver.facts.title;
    let mut skills = String::new();
    let mut subagents = String::new();
    for asset in assets {
        let description = asset.description();
        match asset.kind {
            AssetKind::Subagent => subagents += &format!("- {}: {description}\n", asset.name),
            AssetKind::Skill if !limits.has_descriptions => {
                skills += &format!("- {0}: (file: r0/{0}/SKILL.md)\n", asset.name)
            }
            AssetKind::Command if !limits.has_commands => {}
            AssetKind::Skill | AssetKind::Command => {
                skills += &format!("- {}: {description}\n", asset.name);
                if let Some(limit) = limits.description.filter(|limit| description.chars().count() > *limit) {
                    let message = format!("{title} cuts this description after {limit} characters");
                    let finding =
                        Finding::new(FindingCode::ListingOverflow, message, "move the detail into the body");
                    findings.push(finding.at(&asset.file).about(harness));
                }
            }
            AssetKind::Instruction | AssetKind::Server => {}
        }
    }
    let length = skills.chars().count();
    if let Some(limit) = limits.total.filter(|limit| length > *limit) {
        let message = format!(
            "the list of skills has {length} characters, and past about {limit} {title} cuts descriptions or entries"
        );
        let fix = format!(
            "shorten descriptions, remove skills, or set `{MANUAL_FIELD}: true` on those that you start yourself"
        );
        findings
            .push(Finding::new(FindingCode::ListingOverflow, message, fix).at(store.root()).about(harness));
        skills = skills.chars().take(limit).collect();
    }
    Some(skills + &subagents)
}
