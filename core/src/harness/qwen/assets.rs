//! Qwen Code gets its assets in the extension. It calls a skill from there `mosaic:NAME`.

use serde_json::Value;

use super::tools::COMMON;
use crate::base::text::front_matter;
use crate::harness::driver::assets::{
    AssetRoute, ListingLimits, ONLY_CLAUDE_RUNS, PlainCommand, Shipment, lost_by_subagent, refusal_for_hooks,
};
use crate::harness::driver::braced_prompt;
use crate::harness::driver::fit::Fit;
use crate::home::catalog::tool_limits::ToolLimits;
use crate::home::catalog::{Asset, MANUAL_FIELD};

/// In a skill, Qwen Code would approve `allowedTools` unasked, switch to another provider's `model`, and drop the
/// whole skill for `paths` that are no list.
const MISREAD_SKILL_FIELDS: [&str; 4] = ["allowedTools", "model", "paths", "user-invocable"];
const RESERVED_NAMES: [&str; 8] = ["config", "default", "main", "model", "self", "system", "tool", "user"];
const SHORTEST_PROMPT: usize = 10;

pub(super) static ASSETS: AssetRoute = AssetRoute {
    own: &super::own::OWN,
    skill,
    command,
    subagent,
    hook_text_bytes: None,
    listing: ListingLimits { has_commands: true, ..ListingLimits::NONE },
    is_within_limits: None,
    is_read_before_refresh: true,
};

fn skill(asset: &Asset, shipment: &mut Shipment) -> Fit {
    match asset.front.is_on(MANUAL_FIELD) {
        true => command(asset, shipment),
        false => shipment.add_standard_skill_without(asset, &MISREAD_SKILL_FIELDS),
    }
}

fn command(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let (prompt, lost) = braced_prompt::of_command(PlainCommand::of(asset, &["argument-hint"]));
    let fields = [
        ("description", asset.description().into()),
        ("argument-hint", asset.front.line("argument-hint").into()),
        (MANUAL_FIELD, asset.front.is_on(MANUAL_FIELD).then_some(true).into()),
    ];
    let path = format!("{}.md", asset.name.replace(':', "/"));
    shipment.commands.add_file(path, front_matter::written(fields, &prompt));
    Fit::without(lost)
}

fn subagent(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let name = asset.name.as_str();
    let limits = ToolLimits::of(&asset.front);
    let tools = |is_allowed: bool| -> Vec<_> {
        let chosen = COMMON.iter().filter(|(tool, _)| limits.allows(tool) == is_allowed);
        chosen.flat_map(|(_, names)| names.iter().copied()).collect()
    };
    let (field, names) =
        if limits.allows_others() { ("disallowedTools", tools(false)) } else { ("tools", tools(true)) };
    if let Some(refusal) = refusal_for_hooks(asset, ONLY_CLAUDE_RUNS) {
        return refusal;
    } else if !is_subagents_name(name) {
        return Fit::unsupported("Qwen Code reserves its name, or takes no name of that length or shape");
    } else if asset.body().trim().chars().count() < SHORTEST_PROMPT {
        return Fit::unsupported(format!("Qwen Code takes no prompt of under {SHORTEST_PROMPT} characters"));
    } else if field == "tools" && names.is_empty() {
        return Fit::unsupported(
            "it has none of Qwen Code's tools, which takes an empty list for all of them",
        );
    }
    let mut lost = lost_by_subagent(asset, &limits);
    let fields = [
        ("name", name.into()),
        ("description", asset.description().into()),
        (field, Value::from((!names.is_empty()).then_some(names))),
    ];
    let text = front_matter::written(fields, &braced_prompt::of_subagent(asset.body(), &mut lost));
    shipment.agents.add_file(format!("{name}.md"), text);
    Fit::without(lost)
}

fn is_subagents_name(name: &str) -> bool {
    const JOINTS: [char; 2] = ['-', '_'];
    (2..=50).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || JOINTS.contains(&c))
        && name.trim_matches(JOINTS) == name
        && !RESERVED_NAMES.contains(&name.to_lowercase().as_str())
}
