//! Claude Code.

mod access;
mod assets;
mod instructions;
mod own;
mod probe;
mod routes;
mod servers;
mod settings;
mod switches;
mod tools;

use std::path::PathBuf;

use semver::Version;

use super::driver::protocol::{ExitStatusProtocol, GuardVoice};
use super::driver::releases::{Releases, VersionRange};
use super::driver::{Driver, Facts};
use crate::Result;
use crate::base::context::Context;

const RULE: &str = "rules/mosaic-contract.md";
const SETTINGS: &str = "settings.json";

static RANGES: [VersionRange; 1] = [VersionRange::new(Version::new(2, 1, 221), Version::new(2, 1, 358))];

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        title: "Claude Code",
        label: "Claude",
        program: "claude",
        package: "@anthropic-ai/claude-code",
        tested_version: "2.1.358",
    },
    releases: Releases {
        ranges: &RANGES,
        packages: &["@anthropic-ai/claude-code*"],
        aliased_program: Some("local/claude"),
    },
    config_dir,
    scratch_variable: None,
    routes: &routes::ClaudeRoutes,
    access: &access::ACCESS,
    plugin: None,
    assets: &assets::ASSETS,
    servers: &servers::SERVERS,
    own: &own::OWN,
    survey: instructions::survey,
    pointer: Some(instructions::POINTER),
    followed_importers: &[],
    tools: tools::TOOLS,
    protocol: &ExitStatusProtocol,
    // Without a terminal, Claude Code refuses a call that a hook asks about.
    voice: GuardVoice { asks: |_| true, is_heard: true },
    switches: switches::SWITCHES,
    probe: &probe::PROBE,
};

fn config_dir(context: &Context) -> Result<PathBuf> {
    context.path_var("CLAUDE_CONFIG_DIR").map_or_else(|| Ok(context.user_home()?.join(".claude")), Ok)
}
