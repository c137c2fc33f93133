//! Gemini CLI gets its assets in the extension: commands as TOML, and subagents with only the keys that it knows.

use serde_json::Value;

use crate::base::text::front_matter;
use crate::harness::driver::assets::{
    AssetRoute, ListingLimits, ONLY_CLAUDE_RUNS, PlainCommand, Shipment, lost_by_subagent, refusal_for_hooks,
};
use crate::harness::driver::braced_prompt;
use crate::harness::driver::fit::Fit;
use crate::harness::edit::toml::inline;
use crate::home::catalog::tool_limits::ToolLimits;
use crate::home::catalog::{Asset, AssetKind, MANUAL_FIELD, SKILL_FILE};

const TOOLS: [(&str, &[&str]); 10] = [
    ("Read", &["read_file"]),
    ("Grep", &["grep_search"]),
    ("Glob", &["glob", "list_directory"]),
    ("Edit", &["replace"]),
    ("Write", &["write_file"]),
    ("Bash", &["run_shell_command"]),
    ("WebFetch", &["web_fetch"]),
    ("WebSearch", &["google_web_search"]),
    ("Skill", &["activate_skill"]),
    ("TodoWrite", &["write_todos"]),
];

pub(super) static ASSETS: AssetRoute = AssetRoute {
    own: &super::own::OWN,
    skill,
    command,
    subagent,
    hook_text_bytes: None,
    listing: ListingLimits::NONE,
    is_within_limits: None,
    is_read_before_refresh: true,
};

fn skill(asset: &Asset, shipment: &mut Shipment) -> Fit {
    if asset.front.is_on(MANUAL_FIELD) {
        return command(asset, shipment);
    }
    shipment.add_entry(AssetKind::Skill, &asset.name, Value::Null);
    let fit = shipment.add_standard_skill(asset);
    // Gemini CLI follows a symlink to a whole skill, but none that leads out of one.
    let file = format!("{}/{SKILL_FILE}", asset.name);
    if let Some(rewritten) = shipment.skills.leaves.remove(&file) {
        let prefix = format!("{}/", asset.name);
        shipment.skills.leaves.retain(|path, _| !path.starts_with(&prefix));
        shipment.skills.add_copies(shipment.config_dir.fs, &asset.name, asset.folder());
        shipment.skills.leaves.insert(file, rewritten);
    }
    fit
}

fn command(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let (prompt, lost) = braced_prompt::of_command(PlainCommand::of(asset, &[]));
    match [asset.description(), prompt].map(|text| inline(&text.into())) {
        [Ok(description), Ok(prompt)] => {
            let text = format!("description = {description}\nprompt = {prompt}\n");
            shipment.commands.add_file(format!("{}.toml", asset.name.replace(':', "/")), text);
            Fit::without(lost)
        }
        [Err(error), _] | [_, Err(error)] => Fit::unsupported(error.message),
    }
}

fn subagent(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let name = asset.name.to_lowercase();
    if let Some(refusal) = refusal_for_hooks(asset, ONLY_CLAUDE_RUNS) {
        return refusal;
    }
    if !name.is_ascii() {
        return Fit::unsupported("Gemini CLI takes only ASCII in a subagent's name");
    }
    let limits = ToolLimits::of(&asset.front);
    let mut lost = lost_by_subagent(asset, &limits);
    let allowed =
        TOOLS.iter().filter(|(tool, _)| limits.allows(tool)).flat_map(|(_, names)| names.iter().copied());
    let tools = (!limits.is_unlimited())
        .then(|| allowed.chain(limits.allows_others().then_some("mcp_*")).collect::<Value>());
    let fields = [
        ("name", name.as_str().into()),
        ("description", asset.description().into()),
        ("tools", tools.into()),
    ];
    let text = front_matter::written(fields, &braced_prompt::of_subagent(asset.body(), &mut lost));
    shipment.agents.add_file(format!("{name}.md"), text);
    Fit::without(lost)
}
