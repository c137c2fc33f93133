//! OpenCode, whose versions 1 and 2 share a name and a config folder but not their options, tools or plugin interface.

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

const PLUGIN: &str = "plugins/mosaic.js";
const PURE_VARIABLE: &str = "OPENCODE_PURE";

static RANGES: [VersionRange; 2] = [
    VersionRange::new(Version::new(1, 19, 5), Version::new(1, 19, 5)),
    VersionRange {
        least: Version::new(2, 2, 5),
        tested: Version::new(2, 2, 5),
        probe: Some(&probe::PROBE_2),
    },
];

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        title: "OpenCode",
        label: "OpenCode",
        program: "opencode",
        package: "opencode-ai",
        tested_version: "1.19.5",
    },
    releases: Releases {
        ranges: &RANGES,
        packages: &["opencode-ai", "opencode-darwin-*", "opencode-linux-*", "@opencode/cli*"],
        aliased_program: None,
    },
    config_dir,
    scratch_variable: None,
    routes: &routes::OpencodeRoutes,
    access: &access::ACCESS,
    plugin: Some(&routes::SCRIPT),
    assets: &assets::ASSETS,
    servers: &servers::SERVERS,
    own: &own::OWN,
    survey: instructions::survey,
    pointer: None,
    followed_importers: &[],
    tools: tools::TOOLS,
    protocol: &protocol::OpencodeProtocol,
    // With `--auto`, OpenCode would answer for the person.
    voice: GuardVoice { asks: |_| false, is_heard: true },
    switches: switches::SWITCHES,
    probe: &probe::PROBE,
};

/// Version 1 reads the variable's folder beside the usual one, and version 2 in its place.
fn config_dir(context: &Context) -> Result<PathBuf> {
    context.path_var("OPENCODE_CONFIG_DIR").map_or_else(|| Ok(context.config_dir()?.join("opencode")), Ok)
}
