//! Claude Code's is the format in which assets are written, so little changes.
//!
//! A plugin's command answers to `/name` only if its front matter has that name, and never from a subfolder. A plugin's subagent always has the
//! plugin's prefix, so a link puts subagents beside the user's own.

use std::path::Path;

use serde_json::Value;

use crate::base::text::front_matter;
use crate::harness::driver::assets::{AssetRoute, INLINE_SHELL, ListingLimits, Shipment, refusal_for_hooks};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::fit::Fit;
use crate::harness::driver::routes::{Launch, Link, Payload};
use crate::harness::driver::tree::FileTree;
use crate::home::catalog::template::{self, Segment};
use crate::home::catalog::tool_limits::{self, ToolLimits};
use crate::home::catalog::{Asset, AssetKind, DESCRIBING_FIELDS, MANUAL_FIELD, REVIEWED_FIELDS};

/// Claude Code replaces a hook's text of over 10,000 characters with a preview. This leaves room for a heading.
pub(super) const HOOK_TEXT_BYTES: usize = 9_800;

/// With these fields an asset runs nothing and approves nothing, so it needs no trust.
const HARMLESS_FIELDS: [&str; 15] = [
    "agent",
    "argument-hint",
    "arguments",
    "background",
    "context",
    MANUAL_FIELD,
    "disallowedTools",
    "effort",
    "maxTurns",
    "model",
    "paths",
    "skills",
    "tools",
    "user-invocable",
    "when_to_use",
];
const IGNORED_IN_PLUGINS: [&str; 2] = ["mcpServers", "permissionMode"];

pub(super) static ASSETS: AssetRoute = AssetRoute {
    own: &super::own::OWN,
    skill,
    command,
    subagent,
    hook_text_bytes: Some(HOOK_TEXT_BYTES),
    listing: ListingLimits {
        description: Some(1_536),
        total: Some(30_000),
        has_commands: true,
        ..ListingLimits::NONE
    },
    is_within_limits: None,
    is_read_before_refresh: true,
};

pub(super) fn launch(config_dir: &ConfigDir, payload: &Payload, plugin: &mut FileTree, launch: &mut Launch) {
    // Linked subagents lie outside the plugin, so they arrive beside this one.
    let is_in_link = |asset: &Asset| launch.linked && asset.kind == AssetKind::Subagent && !asset.is_scoped;
    let shipment = ASSETS.ship_some(config_dir, payload, false, |asset| !is_in_link(asset));
    for (name, tree) in
        [("agents", shipment.agents), ("commands", shipment.commands), ("skills", shipment.skills)]
    {
        if !tree.is_empty() {
            plugin.add_symlink(name, &launch.keep_tree(tree));
        }
    }
}

pub(super) fn link(config_dir: &ConfigDir, payload: &Payload, plugin: &Path, link: &mut Link) {
    let shipment = ASSETS.ship(config_dir, payload, true);
    link.place_tree(config_dir.dir.join("agents/mosaic"), "agents", shipment.agents);
    for (name, tree) in [("commands", shipment.commands), ("skills", shipment.skills)] {
        link.place_tree(plugin.join(name), name, tree);
    }
}

fn skill(asset: &Asset, shipment: &mut Shipment) -> Fit {
    // OpenCode reads the skills of a linked plugin, and would offer this one to the model.
    if shipment.is_linked && asset.front.is_on(MANUAL_FIELD) {
        return command(asset, shipment);
    }
    let withheld = withheld(asset);
    let needs_rewrite = !asset.is_well_formed() || !withheld.is_empty();
    shipment.add_skill(asset, needs_rewrite.then(|| rewritten(asset, Vec::new(), &prompt(asset))));
    Fit::without(withheld)
}

fn command(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let body = prompt(asset) + &asset.folder_note().concat();
    shipment
        .commands
        .add_file(format!("{}.md", asset.name.replace(':', "/")), rewritten(asset, Vec::new(), &body));
    let short_name =
        asset.name.contains(':').then(|| format!("its short name, so type /mosaic:{}", asset.name));
    Fit::without(withheld(asset).into_iter().chain(short_name).collect())
}

fn subagent(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let mut lost = withheld(asset);
    if asset.pack.is_some()
        && let Some(refusal) = refusal_for_hooks(asset, "which never run from a pack")
    {
        return refusal;
    }
    if !shipment.is_linked && asset.is_trusted {
        if let Some(refusal) = refusal_for_hooks(asset, "which Claude Code runs only once it is linked") {
            return refusal;
        }
        lost.extend(
            IGNORED_IN_PLUGINS
                .into_iter()
                .filter(|field| asset.front.fields.contains_key(*field))
                .map(Into::into),
        );
    }
    let limits = ToolLimits::of(&asset.front);
    let names = |list: &[String]| {
        list.iter().flat_map(|name| tool_names(name, shipment)).collect::<Vec<_>>().join(", ")
    };
    let allowed = limits.allowed.as_deref().map(names);
    if allowed.as_ref().is_some_and(String::is_empty) {
        return Fit::unsupported("it has no tools, and Claude Code takes an empty list for all of them");
    }
    let refused = Some(names(&limits.refused)).filter(|names| !names.is_empty());
    let fields = vec![("tools", allowed.into()), ("disallowedTools", refused.into())];
    shipment.agents.add_file(format!("{}.md", asset.name), rewritten(asset, fields, asset.body()));
    Fit::without(lost)
}

/// The home's servers come in a plugin, which gives their tools a longer name.
fn tool_names(name: &str, shipment: &Shipment) -> Vec<String> {
    let of_own_server = name.strip_prefix("mcp__").filter(|rest| {
        shipment.payload.servers.contains_key(rest.split_once("__").map_or(*rest, |(server, _)| server))
    });
    let common: Vec<_> = tool_limits::common_names(name).map(str::to_owned).collect();
    match of_own_server {
        Some(rest) => vec![name.to_owned(), format!("mcp__plugin_mosaic_{rest}")],
        None if common.is_empty() => vec![name.to_owned()],
        None => common,
    }
}

fn is_passed_on(asset: &Asset, field: &str) -> bool {
    let is_agreed = asset.is_trusted && (asset.pack.is_none() || REVIEWED_FIELDS.contains(&field));
    is_agreed || HARMLESS_FIELDS.contains(&field) || DESCRIBING_FIELDS.contains(&field)
}

/// Lists what a pack's asset goes without, for good or until the user trusts the pack.
fn withheld(asset: &Asset) -> Vec<String> {
    let fields = asset.other_fields(&[]).filter(|field| !is_passed_on(asset, field));
    let shell =
        (asset.has_shell && !asset.is_trusted && asset.kind != AssetKind::Subagent).then_some(INLINE_SHELL);
    let awaits_trust = |part: &str| part == INLINE_SHELL || REVIEWED_FIELDS.contains(&part);
    fields
        .chain(shell)
        .map(|part| {
            format!("{part} ({})", if awaits_trust(part) { "not trusted" } else { "never from a pack" })
        })
        .collect()
}

/// Writes the front matter afresh, with `fields` in place of the asset's own of those names.
fn rewritten<'a>(asset: &'a Asset, mut fields: Vec<(&'a str, Value)>, body: &str) -> String {
    fields.splice(
        0..0,
        [
            ("name", Some(asset.name.as_str()).filter(|name| !name.contains(':')).into()),
            ("description", asset.description().into()),
        ],
    );
    fields.push(("argument-hint", asset.front.line("argument-hint").into()));
    for (field, value) in &asset.front.fields {
        if is_passed_on(asset, field) && fields.iter().all(|(set, _)| set != field) {
            fields.push((field, value.clone()));
        }
    }
    front_matter::written(fields, body)
}

/// Claude Code would take the start of `$5.00` for an argument, given enough of them.
fn prompt(asset: &Asset) -> String {
    let segments = if asset.is_trusted {
        template::segments(asset.body())
    } else {
        template::without_shell(asset.body())
    };
    let spell = |segment| match segment {
        Segment::Text(text) => {
            let text = template::breaking_marks(text, &["ARGUMENTS"], r"\$");
            // Whatever else Claude Code may take for inline shell, it is none once the two marks stand apart.
            if asset.pack.is_none() { text } else { text.replace("!`", "! `").replace("```!", "``` !") }
        }
        Segment::Arguments => "$ARGUMENTS".to_owned(),
        Segment::Argument(index) => format!("$ARGUMENTS[{index}]"),
        Segment::Shell(command) if command.contains(['\n', '`']) => format!("```!\n{command}\n```"),
        Segment::Shell(command) => format!("!`{command}`"),
    };
    segments.into_iter().map(spell).collect()
}
