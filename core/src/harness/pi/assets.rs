//! Pi gets folders of skills and prompt templates from the extension. It has no subagents.

use crate::base::text::front_matter;
use crate::harness::driver::assets::{AssetRoute, ListingLimits, PlainCommand, Shipment};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::fit::Fit;
use crate::harness::driver::own_names::OwnFolder;
use crate::home::catalog::template::{self, Segment};
use crate::home::catalog::{Asset, AssetKind};

/// Pi has no escape. This is a dollar sign and then an empty range of arguments, which parts it from what follows.
const DOLLAR: &str = "$${@:9999}";
const HINT_FIELD: &str = "argument-hint";

pub(super) static ASSETS: AssetRoute = AssetRoute {
    own_folders,
    skill: |asset, shipment| shipment.add_standard_skill(asset),
    command,
    subagent: |_, _| Fit::unsupported("Pi has no subagents"),
    hook_text_bytes: None,
    listing: ListingLimits::NONE,
    is_within_limits: None,
    is_read_before_refresh: false,
};

fn own_folders(config_dir: &ConfigDir) -> Vec<OwnFolder> {
    let shared =
        config_dir.context.user_home().map(|home| OwnFolder::skills(home.join(".agents/skills"), true));
    let prompts = OwnFolder {
        is_deep: false,
        ..OwnFolder::files(AssetKind::Command, config_dir.dir.join("prompts"), ".md")
    };
    [OwnFolder::skills(config_dir.dir.join("skills"), true), prompts].into_iter().chain(shared).collect()
}

fn command(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let PlainCommand { segments, lost } = PlainCommand::of(asset, &[HINT_FIELD]);
    let spell = |segment| match segment {
        Segment::Text(text) | Segment::Shell(text) => {
            template::breaking_marks(text, &["ARGUMENTS", "@", "{"], DOLLAR)
        }
        Segment::Arguments => "$ARGUMENTS".to_owned(),
        Segment::Argument(index) => format!("${{@:{}:1}}", index + 1),
    };
    let body: String = segments.into_iter().map(spell).collect();
    let fields =
        [("description", asset.description().into()), (HINT_FIELD, asset.front.line(HINT_FIELD).into())];
    shipment.commands.add_file(format!("{}.md", asset.name), front_matter::written(fields, &body));
    Fit::without(lost)
}
