//! The terms in which a harness's folder describes it.

pub(crate) mod access;
pub(crate) mod args;
pub(crate) mod assets;
pub(crate) mod blockers;
pub(crate) mod braced_prompt;
pub(crate) mod calls;
pub(crate) mod config_dir;
pub(crate) mod container;
pub(crate) mod extension;
pub(crate) mod fit;
pub(crate) mod own;
pub(crate) mod own_command;
pub(crate) mod own_folder;
pub(crate) mod own_server;
pub(crate) mod plugin;
pub(crate) mod probe;
pub(crate) mod protocol;
pub(crate) mod releases;
pub(crate) mod routes;
pub(crate) mod scene;
pub(crate) mod servers;
pub(crate) mod survey;
pub(crate) mod switches;
pub(crate) mod tools;
pub(crate) mod translation;
pub(crate) mod tree;

use std::path::PathBuf;

use self::access::AccessRoute;
use self::assets::AssetRoute;
use self::config_dir::ConfigDir;
use self::own::OwnFiles;
use self::probe::Probe;
use self::protocol::{GuardVoice, HookProtocol};
use self::releases::Releases;
use self::routes::Routes;
use self::servers::ServerRoute;
use self::survey::{Pointer, Survey};
use self::switches::Switch;
use self::tools::Tool;
use crate::base::context::Context;
use crate::{Code, Error, Result};

/// All that Mosaic knows of one harness. No part has a default, so none can be forgotten.
pub(crate) struct Driver {
    pub facts: Facts,
    pub releases: Releases,
    /// Finds the folder of the user's own configuration.
    pub config_dir: fn(&Context) -> Result<PathBuf>,
    /// The variable that moves that folder, for a harness that writes there even when asked for its version.
    pub scratch_variable: Option<&'static str>,
    pub routes: &'static dyn Routes,
    pub access: &'static AccessRoute,
    /// The plugin through which a link delivers. It can load other files in each folder, and so all of a scoped pack.
    pub plugin: Option<&'static plugin::Plugin>,
    pub assets: &'static AssetRoute,
    pub servers: &'static ServerRoute,
    pub own: &'static OwnFiles,
    /// Goes through the user's and the project's instruction files as the harness does when it starts.
    pub survey: fn(&ConfigDir, &mut Survey),
    /// Only a harness that does not always read a project's `AGENTS.md` has a pointer.
    pub pointer: Option<Pointer>,
    /// The other harnesses' pointers that it follows, though it reads `AGENTS.md` by itself.
    pub followed_importers: &'static [&'static str],
    /// The tools that the guard judges.
    pub tools: &'static [Tool],
    pub protocol: &'static dyn HookProtocol,
    pub voice: GuardVoice,
    /// Everything that can hide the contract or the guard.
    pub switches: &'static [Switch],
    pub probe: &'static Probe,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Facts {
    pub title: &'static str,
    /// One word for the harness, where there is no room for the title.
    pub label: &'static str,
    pub program: &'static str,
    /// The npm package that provides the program.
    pub package: &'static str,
    pub tested_version: &'static str,
}

impl Facts {
    pub fn install_hint(&self) -> String {
        format!("install it with `npm install -g {}`", self.package)
    }

    pub fn missing(&self) -> Error {
        let message = format!("{} is not installed: there is no `{}` on PATH", self.title, self.program);
        let hint =
            format!("{}; if you start it by a shell alias, put its folder on PATH", self.install_hint());
        Error::new(Code::HarnessMissing, message).hint(hint)
    }
}
