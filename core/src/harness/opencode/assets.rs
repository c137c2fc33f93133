//! OpenCode gets its assets from the plugin, as values. In a file or a variable it would expand `{env:X}`, and stop at
//! a field that it does not know.

use serde_json::{Map, Value, json};

use crate::harness::driver::assets::{
    AssetRoute, EDITING_WITH_WRITING, ListingLimits, ONLY_CLAUDE_RUNS, PlainCommand, Shipment,
    lost_by_subagent, refusal_for_hooks,
};
use crate::harness::driver::fit::Fit;
use crate::home::catalog::template::Segment;
use crate::home::catalog::tool_limits::ToolLimits;
use crate::home::catalog::{Asset, AssetKind, MANUAL_FIELD};

/// Each permission, in both versions' words, with the common tools that it covers.
const PERMISSIONS: [(&[&str], &[&str]); 10] = [
    (&["read", "lsp"], &["Read"]),
    (&["grep"], &["Grep"]),
    (&["glob", "list"], &["Glob"]),
    (&["edit"], &["Edit", "Write"]),
    (&["bash", "shell"], &["Bash"]),
    (&["webfetch"], &["WebFetch"]),
    (&["websearch", "codesearch"], &["WebSearch"]),
    (&["skill"], &["Skill"]),
    (&["task", "subagent"], &["Agent"]),
    (&["todowrite"], &["TodoWrite"]),
];
/// An MCP tool is named `SERVER_TOOL`.
const MCP_TOOLS: &str = "*_*";

pub(super) static ASSETS: AssetRoute = AssetRoute {
    own: &super::own::OWN,
    skill,
    command,
    subagent,
    hook_text_bytes: None,
    listing: ListingLimits::NONE,
    is_within_limits: None,
    is_read_before_refresh: false,
};

fn skill(asset: &Asset, shipment: &mut Shipment) -> Fit {
    if asset.front.is_on(MANUAL_FIELD) {
        return command(asset, shipment);
    }
    shipment.add_entry(AssetKind::Skill, &asset.name, asset.description().into());
    shipment.add_standard_skill(asset)
}

/// OpenCode's own templates have no way to keep `$5.00`, so the plugin joins these parts. A number stands for that
/// argument, and `null` for all of them.
fn command(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let PlainCommand { segments, lost } = PlainCommand::of(asset, &[]);
    let part = |segment| match segment {
        Segment::Text(text) | Segment::Shell(text) => Value::from(text),
        Segment::Argument(index) => index.into(),
        Segment::Arguments => Value::Null,
    };
    let parts: Value = segments.into_iter().map(part).collect();
    shipment.add_entry(
        AssetKind::Command,
        &asset.name,
        json!({ "description": asset.description(), "parts": parts }),
    );
    Fit::without(lost)
}

/// An agent's `allow` would outrank the user's own `deny`, so it only ever denies.
fn subagent(asset: &Asset, shipment: &mut Shipment) -> Fit {
    if let Some(refusal) = refusal_for_hooks(asset, ONLY_CLAUDE_RUNS) {
        return refusal;
    }
    let limits = ToolLimits::of(&asset.front);
    let denied = PERMISSIONS.iter().filter(|(_, tools)| !tools.iter().all(|tool| limits.allows(tool)));
    let denied = denied
        .flat_map(|(names, _)| names.iter().copied())
        .chain((!limits.allows_others()).then_some(MCP_TOOLS));
    let permission: Map<_, _> = denied.map(|name| (name.to_owned(), "deny".into())).collect();
    let agent = json!({ "description": asset.description(), "mode": "subagent", "permission": permission, "prompt": asset.body() });
    shipment.add_entry(AssetKind::Subagent, &asset.name, agent);
    let mut lost = lost_by_subagent(asset, &limits);
    lost.extend((limits.allows("Edit") != limits.allows("Write")).then(|| EDITING_WITH_WRITING.into()));
    Fit::without(lost)
}
