//! Qwen Code. Its extensions and commands descend from Gemini CLI's, and its hooks and rules follow Claude Code's.

mod access;
mod assets;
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

const TITLE: &str = "Qwen Code";
const HOME_VARIABLE: &str = "QWEN_HOME";
const SETTINGS: &str = "settings.json";
const RULES: &str = "rules";

static RANGES: [VersionRange; 1] = [VersionRange::new(Version::new(0, 24, 4), Version::new(0, 24, 4))];

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        title: TITLE,
        label: "Qwen",
        program: "qwen",
        package: "@qwen-code/qwen-code",
        tested_version: "0.24.4",
    },
    releases: Releases { ranges: &RANGES, packages: &["@qwen-code/qwen-code"], aliased_program: None },
    config_dir,
    scratch_variable: None,
    routes: &routes::QwenRoutes,
    access: &access::ACCESS,
    plugin: None,
    assets: &assets::ASSETS,
    servers: &servers::SERVERS,
    own: &own::OWN,
    survey: instructions::survey,
    pointer: None,
    followed_importers: &[],
    tools: tools::TOOLS,
    protocol: &protocol::QwenProtocol,
    // Without a terminal, Qwen Code refuses a call that a hook asks about. It drops what a hook adds before a call.
    voice: GuardVoice { asks: |_| true, is_heard: false },
    switches: switches::SWITCHES,
    probe: &probe::PROBE,
};

fn config_dir(context: &Context) -> Result<PathBuf> {
    context.path_var(HOME_VARIABLE).map_or_else(|| Ok(context.user_home()?.join(".qwen")), Ok)
}
