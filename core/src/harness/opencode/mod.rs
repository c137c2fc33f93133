//! OpenCode.

mod instructions;
mod probe;
mod routes;
mod switches;
mod tools;

use std::path::PathBuf;

use super::driver::protocol::ExitStatusProtocol;
use super::driver::{Driver, Facts};
use crate::Result;
use crate::base::context::Context;

const PLUGIN: &str = "plugins/mosaic.js";
const PURE_VARIABLE: &str = "OPENCODE_PURE";

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        title: "OpenCode",
        label: "OpenCode",
        program: "opencode",
        package: "opencode-ai",
        tested_version: "1.19.5",
    },
    config_dir,
    scratch_variable: None,
    routes: &routes::OpencodeRoutes,
    survey: instructions::survey,
    pointer: None,
    tools: tools::TOOLS,
    protocol: &ExitStatusProtocol,
    switches: switches::SWITCHES,
    probe: &probe::PROBE,
};

fn config_dir(context: &Context) -> Result<PathBuf> {
    Ok(context.config_dir()?.join("opencode"))
}
