//! GitHub Copilot CLI.

mod access;
mod assets;
mod hooks;
mod instructions;
mod own;
mod probe;
mod protocol;
mod routes;
mod servers;
mod switches;
mod tools;

use std::path::PathBuf;

use semver::Version;

use super::driver::protocol::GuardVoice;
use super::driver::releases::{Releases, VersionRange};
use super::driver::{Driver, Facts};
use crate::Result;
use crate::base::context::Context;

const HOME_VARIABLE: &str = "COPILOT_HOME";
const SETTINGS: &str = "settings.json";
const INSTRUCTIONS: &str = "copilot-instructions.md";
/// It has no `applyTo`, so VS Code, which reads this folder and Claude Code's rules, does not add it by itself.
const CONTRACT: &str = "instructions/mosaic.instructions.md";
const HOOKS: &str = "hooks/mosaic";

static RANGES: [VersionRange; 1] = [VersionRange::new(Version::new(1, 0, 102), Version::new(1, 0, 102))];

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        title: "Copilot CLI",
        label: "Copilot",
        program: "copilot",
        package: "@github/copilot",
        tested_version: "1.0.102",
    },
    releases: Releases {
        ranges: &RANGES,
        packages: &["@github/copilot", "@github/copilot-linux*", "@github/copilot-darwin*"],
        aliased_program: None,
    },
    config_dir,
    scratch_variable: None,
    routes: &routes::CopilotRoutes,
    access: &access::ACCESS,
    plugin: None,
    assets: &assets::ASSETS,
    servers: &servers::SERVERS,
    own: &own::OWN,
    survey: instructions::survey,
    pointer: None,
    followed_importers: &[instructions::CLAUDES_FILE],
    tools: tools::TOOLS,
    protocol: &protocol::CopilotProtocol,
    // Without a terminal, Copilot CLI refuses a call that a hook asks about.
    voice: GuardVoice { asks: |_| true, is_heard: true },
    switches: switches::SWITCHES,
    probe: &probe::PROBE,
};

fn config_dir(context: &Context) -> Result<PathBuf> {
    context.path_var(HOME_VARIABLE).map_or_else(|| Ok(context.user_home()?.join(".copilot")), Ok)
}
