//! Copilot CLI has no commands of the user's, so each is a skill that only a person can call up.
//!
//! A plugin's subagent has the plugin's prefix, so a link puts skills and subagents beside the user's own.

use serde_json::Value;

use super::servers::SERVERS;
use super::tools::SUBAGENT_TOOLS;
use crate::base::text::front_matter;
use crate::harness::driver::assets::{
    AssetRoute, EDITING_WITH_WRITING, ListingLimits, ONLY_CLAUDE_RUNS, PlainCommand, Shipment,
    lost_by_subagent, refusal_for_hooks,
};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::fit::Fit;
use crate::harness::driver::routes::{Launch, Link, Payload};
use crate::harness::driver::tree::FileTree;
use crate::home::catalog::template::{self, Segment};
use crate::home::catalog::tool_limits::ToolLimits;
use crate::home::catalog::{Asset, MANUAL_FIELD, SKILL_FILE};

/// Copilot CLI cuts what hooks add to a tool's result at 10 KB.
const HOOK_TEXT_BYTES: usize = 9_800;
/// Copilot CLI drops a skill whose description is longer.
const DESCRIPTION_LENGTH: usize = 1_024;
const HINT_FIELD: &str = "argument-hint";

pub(super) static ASSETS: AssetRoute = AssetRoute {
    own: &super::own::OWN,
    skill,
    command,
    subagent,
    hook_text_bytes: Some(HOOK_TEXT_BYTES),
    listing: ListingLimits {
        description: Some(DESCRIPTION_LENGTH),
        total: Some(15_000),
        ..ListingLimits::NONE
    },
    is_within_limits: None,
    is_read_before_refresh: true,
};

pub(super) fn launch(
    config_dir: &ConfigDir,
    payload: &Payload,
    link_serves: bool,
    plugin: &mut FileTree,
    launch: &mut Launch,
) {
    let shipment = ASSETS.ship_some(config_dir, payload, false, |asset| !link_serves || asset.is_scoped);
    for (name, tree) in [("agents", shipment.agents), ("skills", shipment.skills)] {
        if !tree.is_empty() {
            plugin.add_symlink(name, &launch.keep_tree(tree));
        }
    }
}

pub(super) fn link(config_dir: &ConfigDir, payload: &Payload, link: &mut Link) {
    let shipment = ASSETS.ship(config_dir, payload, true);
    for (name, tree) in [("agents", shipment.agents), ("skills", shipment.skills)] {
        link.place_tree(config_dir.dir.join(name).join("mosaic"), name, tree);
    }
}

fn skill(asset: &Asset, shipment: &mut Shipment) -> Fit {
    if asset.front.is_on(MANUAL_FIELD) {
        return command(asset, shipment);
    }
    let description = short_description(asset);
    let shortened = (description != asset.description()).then(|| {
        let mut skill = Asset { is_verbatim: false, ..asset.clone() };
        skill.front.fields.insert("description".into(), description.into());
        skill
    });
    // Copilot CLI would approve these tools by rules of its own.
    shipment.add_standard_skill_without(shortened.as_ref().unwrap_or(asset), &["allowed-tools"])
}

fn short_description(asset: &Asset) -> String {
    let description = asset.description();
    description[..description.floor_char_boundary(DESCRIPTION_LENGTH)].to_owned()
}

fn command(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let PlainCommand { segments, lost } = PlainCommand::of(asset, &[HINT_FIELD]);
    let name = asset.name.replace(':', "-");
    let spell = |segment| match segment {
        Segment::Text(text) | Segment::Shell(text) => template::breaking_marks(text, &["ARGUMENTS"], r"\$"),
        Segment::Arguments => "$ARGUMENTS".to_owned(),
        Segment::Argument(index) => format!("$ARGUMENTS[{index}]"),
    };
    let fields = [
        ("name", name.as_str().into()),
        ("description", short_description(asset).into()),
        (HINT_FIELD, asset.front.line(HINT_FIELD).into()),
        (MANUAL_FIELD, true.into()),
    ];
    let body: String = segments.into_iter().map(spell).collect();
    shipment.skills.add_file(format!("{name}/{SKILL_FILE}"), front_matter::written(fields, &body));
    Fit::without(lost)
}

fn subagent(asset: &Asset, shipment: &mut Shipment) -> Fit {
    if let Some(refusal) = refusal_for_hooks(asset, ONLY_CLAUDE_RUNS) {
        return refusal;
    }
    let limits = ToolLimits::of(&asset.front);
    let mut lost = lost_by_subagent(asset, &limits);
    let allowed = SUBAGENT_TOOLS.iter().filter(|(_, needed)| needed.iter().all(|tool| limits.allows(tool)));
    let mut tools: Vec<_> = allowed.map(|(name, _)| name.to_string()).collect();
    if limits.allows("Edit") && !limits.allows("Write") {
        lost.push(EDITING_WITH_WRITING.into());
    }
    if limits.allows_others() && !limits.is_unlimited() {
        tools.extend(SERVERS.among(shipment.payload).map(|(name, _)| format!("{name}/*")));
        lost.push("the tools of any MCP server that is not the home's".into());
    }
    // Copilot CLI fills in `{{cwd}}` and its like, and has no escape.
    if asset.body().contains("{{") {
        lost.push("an exact `{{`, which gets an invisible joiner".into());
    }
    let fields = [
        ("name", asset.name.as_str().into()),
        ("description", asset.description().into()),
        ("tools", if limits.is_unlimited() { Value::Null } else { tools.into() }),
    ];
    let text = front_matter::written(fields, &asset.body().replace("{{", "{\u{2060}{"));
    shipment.agents.add_file(format!("{}.agent.md", asset.name), text);
    Fit::without(lost)
}
