//! The agents that Mosaic delivers to. All that Mosaic knows of one is in its module, behind [`Driver`].
//!
//! An adapter reads files but writes none: it describes a launch or a link, and `launch` and `link` do the rest.

mod arguments;
mod calls;
mod claude;
mod codex;
mod driver;
pub(crate) mod edit;
mod gemini;
mod id;
mod opencode;
mod pi;
mod plugin;
mod survey;
mod wiring;

use std::path::PathBuf;

pub(crate) use arguments::LaunchArgs;
pub(crate) use calls::{Calls, MARK};
pub use calls::{HookEvent, shell_line};
pub(crate) use driver::{Blocker, ConfigDir, Driver, Payload};
pub use id::Harness;
pub use survey::PROJECT_FILE;
pub(crate) use survey::{Instruction, InstructionScope, Loading, Pointer, Survey, other_reader};
pub(crate) use wiring::{Launch, Link, LinkContent, LinkItem};

use crate::base::context::Context;
use crate::base::fs::{self, Fs, Kind};
use crate::{Code, Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Facts {
    pub title: &'static str,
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
        Error::new(Code::HarnessMissing, message).hint(self.install_hint())
    }
}

impl Harness {
    pub(crate) fn driver(self) -> Result<&'static dyn Driver> {
        Ok(match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Opencode => &opencode::Opencode,
            Self::Pi => &pi::Pi,
            Self::Gemini => &gemini::Gemini,
            Self::Generic => {
                return Err(Error::new(Code::UnknownHarness, "`generic` is no program to launch or link")
                    .hint("give your tool the output of `mosaic compose-contract generic`"));
            }
        })
    }

    /// The harnesses that Mosaic launches and links.
    pub fn supported() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|harness| *harness != Self::Generic)
    }

    /// The harnesses that are named, once each. With none named, they are those that `by_default` accepts.
    pub(crate) fn chosen(named: &[Self], by_default: impl Fn(Self) -> bool) -> Result<Vec<Self>> {
        named.iter().try_for_each(|harness| harness.driver().map(drop))?;
        let is_chosen =
            |harness: &Self| if named.is_empty() { by_default(*harness) } else { named.contains(harness) };
        Ok(Self::supported().filter(is_chosen).collect())
    }

    pub fn facts(self) -> Result<Facts> {
        Ok(self.driver()?.facts())
    }

    /// The folder of the user's own configuration, wherever the harness's variables move it.
    pub fn config_dir(self, context: &Context) -> Result<PathBuf> {
        self.driver()?.config_dir(context)
    }

    /// The files and folders that a link adds whole to the configuration folder.
    pub fn own_paths(self, context: &Context) -> Result<Vec<PathBuf>> {
        let dir = self.config_dir(context)?;
        Ok(self.driver()?.own_paths().iter().map(|path| dir.join(path)).collect())
    }

    /// Where `PATH` leads to the harness's program.
    pub fn find_program(self, fs: &dyn Fs, context: &Context) -> Option<PathBuf> {
        let program = self.facts().ok()?.program;
        let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
        let runs = |path: &PathBuf| {
            let stat = fs::resolve(fs, path).and_then(|real| fs.stat(&real));
            matches!(stat, Ok(Some(stat)) if stat.kind == Kind::File && (cfg!(windows) || fs::is_executable(stat.mode)))
        };
        let dirs = context.var("PATH")?.split(if cfg!(windows) { ';' } else { ':' });
        dirs.flat_map(|dir| {
            suffixes.iter().map(move |end| context.cwd.join(dir).join(format!("{program}{end}")))
        })
        .find(runs)
    }

    pub fn is_installed(self, fs: &dyn Fs, context: &Context) -> bool {
        self.find_program(fs, context).is_some()
    }
}

/// Where launch files go when the home is read-only.
pub(crate) fn launch_cache(context: &Context) -> Result<PathBuf> {
    Ok(context.cache_dir()?.join("mosaic/launch"))
}

/// Every file and folder outside the home that carries the guard or can switch it off.
pub fn wiring_paths(context: &Context) -> Vec<PathBuf> {
    let of = |harness: Harness| -> Result<Vec<PathBuf>> {
        let (driver, dir) = (harness.driver()?, harness.config_dir(context)?);
        Ok(driver.own_paths().iter().chain(driver.switches()).map(|path| dir.join(path)).collect())
    };
    Harness::supported().flat_map(of).flatten().chain(launch_cache(context)).collect()
}
