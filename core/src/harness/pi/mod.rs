//! Pi.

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

const EXTENSION: &str = "extensions/mosaic.js";
const SETTINGS: &str = "settings.json";

static RANGES: [VersionRange; 1] = [VersionRange::new(Version::new(0, 74, 2), Version::new(1, 10, 0))];

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        title: "Pi",
        label: "Pi",
        program: "pi",
        package: "@earendil-works/pi-coding-agent",
        tested_version: "1.10.0",
    },
    releases: Releases {
        ranges: &RANGES,
        packages: &["@earendil-works/pi-coding-agent"],
        aliased_program: None,
    },
    config_dir,
    scratch_variable: None,
    routes: &routes::PiRoutes,
    access: &access::ACCESS,
    plugin: Some(&routes::SCRIPT),
    assets: &assets::ASSETS,
    servers: &servers::SERVERS,
    own: &own::OWN,
    survey: instructions::survey,
    pointer: None,
    followed_importers: &[],
    tools: tools::TOOLS,
    protocol: &ExitStatusProtocol,
    voice: GuardVoice { asks: |call| call.can_ask, is_heard: true },
    switches: switches::SWITCHES,
    probe: &probe::PROBE,
};

fn config_dir(context: &Context) -> Result<PathBuf> {
    context.path_var("PI_CODING_AGENT_DIR").map_or_else(|| Ok(context.user_home()?.join(".pi/agent")), Ok)
}
