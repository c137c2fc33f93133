//! Pi gets folders of skills and prompt templates from the extension. It has no subagents.

use crate::base::text::front_matter;
use crate::harness::driver::assets::{AssetRoute, ListingLimits, PlainCommand, Shipment};
use crate::harness::driver::fit::Fit;
use crate::home::catalog::Asset;
use crate::home::catalog::template::{self, Segment};

/// Pi has no escape. This is a dollar sign and then an empty range of arguments, which parts it from what follows.
const DOLLAR: &str = "$${@:9999}";
const HINT_FIELD: &str = "argument-hint";

pub(super) static ASSETS: AssetRoute = AssetRoute {
    own: &super::own::OWN,
    skill: |asset, shipment| shipment.add_standard_skill(asset),
    command,
    subagent: |_, _| Fit::unsupported("Pi has no subagents"),
    hook_text_bytes: None,
    listing: ListingLimits::NONE,
    is_within_limits: None,
    is_read_before_refresh: false,
};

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
