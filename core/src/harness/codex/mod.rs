//! Codex.

mod access;
mod assets;
mod config;
mod hooks;
mod instructions;
mod own;
mod probe;
mod routes;
mod servers;
mod switches;
mod tools;

use std::path::PathBuf;

use semver::Version;

use super::driver::protocol::{ExitStatusProtocol, GuardVoice};
use super::driver::releases::{Releases, VersionRange};
use super::driver::{Driver, Facts};
use crate::Result;
use crate::base::context::Context;

const HOME_VARIABLE: &str = "CODEX_HOME";
const INSTRUCTIONS: &str = "AGENTS.md";
const SHADOW: &str = "AGENTS.override.md";

static RANGES: [VersionRange; 1] = [VersionRange::new(Version::new(0, 172, 0), Version::new(0, 177, 3))];

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        title: "Codex",
        label: "Codex",
        program: "codex",
        package: "@openai/codex",
        tested_version: "0.177.3",
    },
    releases: Releases { ranges: &RANGES, packages: &["@openai/codex"], aliased_program: None },
    config_dir,
    scratch_variable: Some(HOME_VARIABLE),
    routes: &routes::CodexRoutes,
    access: &access::ACCESS,
    plugin: None,
    assets: &assets::ASSETS,
    servers: &servers::SERVERS,
    own: &own::OWN,
    survey: instructions::survey,
    pointer: None,
    followed_importers: &[],
    tools: tools::TOOLS,
    protocol: &ExitStatusProtocol,
    // Codex takes a question for a failed hook.
    voice: GuardVoice { asks: |_| false, is_heard: true },
    switches: switches::SWITCHES,
    probe: &probe::PROBE,
};

fn config_dir(context: &Context) -> Result<PathBuf> {
    context.path_var(HOME_VARIABLE).map_or_else(|| Ok(context.user_home()?.join(".codex")), Ok)
}
