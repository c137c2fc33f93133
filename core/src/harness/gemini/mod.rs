//! Gemini CLI.

mod access;
mod assets;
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

const TITLE: &str = "Gemini CLI";
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
const SETTINGS: &str = "settings.json";
const GUARD_HOOK: &str = "mosaic-guard";

static RANGES: [VersionRange; 1] = [VersionRange::new(Version::new(0, 72, 0), Version::new(0, 72, 0))];

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        title: TITLE,
        label: "Gemini",
        program: "gemini",
        package: "@google/gemini-cli",
        tested_version: "0.72.0",
    },
    releases: Releases { ranges: &RANGES, packages: &["@google/gemini-cli"], aliased_program: None },
    config_dir,
    scratch_variable: Some(HOME_VARIABLE),
    routes: &routes::GeminiRoutes,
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
    // Without a terminal, a question would hang Gemini CLI, and a hook cannot tell whether there is one.
    voice: GuardVoice::NONE,
    switches: switches::SWITCHES,
    probe: &probe::PROBE,
};

fn config_dir(context: &Context) -> Result<PathBuf> {
    Ok(context.path_var(HOME_VARIABLE).map_or_else(|| context.user_home(), Ok)?.join(".gemini"))
}
