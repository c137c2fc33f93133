//! Starting a harness with the contract: a plan as data, which the caller carries out.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::fs::{self, Lock};
use crate::base::host::Host;
use crate::base::text::secret_settings::mask_argument;
use crate::delivery::version::InstalledVersion;
use crate::delivery::{hindrance, launch_files, link};
use crate::harness::Harness;
use crate::harness::driver::args::LaunchArgs;
use crate::harness::driver::calls::Calls;
use crate::harness::driver::routes::{Launch, Payload};
use crate::home::layout;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::ops::pack;
use crate::sources::install;
use crate::{Code, Error, Result, harness};

/// Makes the home and its links ready, as every launch does, and plans the launch. It starts nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LaunchRequest {
    pub harness: Harness,
    /// The user's arguments for the harness.
    #[serde(default)]
    pub args: Vec<String>,
    /// Skip the harness's permission prompts. The guard stays.
    #[serde(default)]
    pub yolo: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LaunchPlan {
    pub harness: Harness,
    /// The name to look up on `PATH`, or the path of a program that only a shell alias leads to.
    pub program: String,
    pub args: Vec<String>,
    /// Variables to set, beside the inherited ones.
    pub env: BTreeMap<String, String>,
    /// The text of each file that has to exist first, private to the user, and to last as long as the harness runs.
    pub files: BTreeMap<PathBuf, String>,
    /// The target of each symlink that has to exist in the same way. Only a home with assets needs any.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<BTreeMap<PathBuf, PathBuf>>", optional))]
    pub symlinks: BTreeMap<PathBuf, PathBuf>,
}

impl LaunchPlan {
    /// Gives the same plan with its secrets masked, for people to read. It cannot be carried out.
    pub fn masked(&self) -> Self {
        let previous = std::iter::once(None).chain(self.args.iter().map(|word| Some(word.as_str())));
        let args = previous.zip(&self.args).map(|(previous, word)| mask_argument(previous, word)).collect();
        let env = self.env.iter().map(|(name, value)| (name.clone(), mask_argument(None, value))).collect();
        Self { args, env, ..self.clone() }
    }
}

impl Operation for LaunchRequest {
    const NAME: &str = "launchPlan";
    type Response = LaunchPlan;

    fn run(self, store: &Store) -> Result<LaunchPlan> {
        let known = |program: &Path| InstalledVersion::known(store, self.harness, program);
        self.plan(store, &self.ready(store)?, launch_files::root(store)?, &known)
    }
}

/// Locks on folders that outlast the process that took them, which only the operating system can give.
pub trait Leases {
    /// Takes a shared lease that the harness inherits, if the folder is there.
    fn hold(&mut self, folder: &Path);
    /// Takes the folder for removal, unless a session holds it.
    fn claim(&self, folder: &Path) -> Option<Lock>;
}

/// The host of a caller that brings only leases.
struct LeasesHost<'a>(RefCell<&'a mut dyn Leases>);

impl Host for LeasesHost<'_> {
    fn hold(&self, folder: &Path) -> Result<()> {
        self.0.borrow_mut().hold(folder);
        Ok(())
    }

    fn claim(&self, folder: &Path) -> Option<Lock> {
        self.0.borrow().claim(folder)
    }
}

impl LaunchRequest {
    /// Plans the launch and puts its files in place, each held by a lease. Only starting the program is left.
    pub fn prepare(&self, store: &Store, leases: &mut dyn Leases) -> Result<LaunchPlan> {
        self.prepare_with(store, &LeasesHost(RefCell::new(leases)))
    }

    /// Does the same with the leases of the store's host.
    #[doc(hidden)]
    pub fn prepare_on_host(&self, store: &Store) -> Result<LaunchPlan> {
        self.prepare_with(store, store.host)
    }

    fn prepare_with(&self, store: &Store, host: &dyn Host) -> Result<LaunchPlan> {
        let payload = self.ready(store)?;
        let prepare_in = |root: PathBuf| {
            let learn = |program: &Path| InstalledVersion::learn(store, self.harness, program, &root);
            let plan = self.plan(store, &payload, root.clone(), &learn)?;
            launch_files::provide(store, &root, &plan.files, &plan.symlinks, host).map(|()| plan)
        };
        match prepare_in(launch_files::root(store)?) {
            // Modes do not show that a file system is mounted read-only, or that the home is someone else's.
            Err(error) if error.code == Code::PermissionDenied => {
                log::debug!("launch files: using the cache, because {error}");
                prepare_in(harness::launch_cache(store.context)?)
            }
            Err(error)
                if error.code == Code::LinkRequired
                    && !self.harness.is_installed(store.fs, store.context) =>
            {
                Err(self.harness.facts()?.missing())
            }
            outcome => outcome,
        }
    }

    fn ready(&self, store: &Store) -> Result<Payload> {
        store.remembering(|| self.read_and_refresh(store))
    }

    fn read_and_refresh(&self, store: &Store) -> Result<Payload> {
        self.harness.driver()?;
        harness::require_posix(store.context)?;
        let payload = install::make_ready(store, |home| Payload::read(home, self.harness))?;
        if !store.is_initialized()? {
            return Err(Error::new(Code::NotInitialized, "this home has no persona yet")
                .at(store.path(layout::SOUL))
                .hint("run `mosaic init`"));
        }
        link::on_start(store);
        pack::expected::announce(store);
        Ok(payload)
    }

    fn plan(
        &self,
        store: &Store,
        payload: &Payload,
        root: PathBuf,
        version_of: &dyn Fn(&Path) -> Option<InstalledVersion>,
    ) -> Result<LaunchPlan> {
        let harness = self.harness;
        let driver = harness.driver()?;
        let config_dir = link::config_dir_of(store, harness)?;
        let on_path = harness.program_on_path(store.fs, store.context);
        let aliased = on_path.is_none().then(|| harness.aliased_program(store.fs, store.context)).flatten();
        let found = on_path.as_deref().or(aliased.as_deref());
        let installed = found.and_then(version_of);
        let calls = Calls::new(harness, &hook_program(store)?, store.root(), "Start this session again.");
        let mut launch = Launch {
            yolo: self.yolo,
            version: installed.as_ref().map(|installed| installed.version.clone()),
            linked: link::is_linked_in(store, harness, &config_dir.dir),
            args: LaunchArgs::new(self.args.clone()),
            ..Launch::new(calls, root)
        };
        if launch.linked && !payload.catalog.assets.is_empty() {
            launch.linked_trees = link::asset_trees(store, harness);
        }
        let state = if launch.linked { "linked" } else { "not linked" };
        log::debug!(
            "{harness} is {state} in {}, and the home is {}",
            config_dir.dir.display(),
            store.root().display()
        );
        if let Some((concern, remedy)) = installed.as_ref().and_then(|installed| installed.concern(harness)) {
            launch.note(&format!("{concern}; {remedy}"));
        } else if installed.is_none() && found.is_some() && driver.releases.ranges.len() > 1 {
            launch.note(&format!(
                "the version of {} is not known, so this launch is for {}, and a later major version may get neither \
                 the contract nor the guard; `mosaic {harness}` learns it from `{} --version`",
                driver.facts.title, driver.facts.tested_version, driver.facts.program
            ));
        }
        if (driver.access.needs_memory_folder)(&launch.args) {
            // In a read-only home the launch goes on without notes.
            fs::create_dirs(store.fs, &payload.grant.memory(), fs::PRIVATE_DIR).ok();
        }
        for problem in &payload.catalog.problems {
            launch.note(&format!("left out: {problem}"));
        }
        hindrance::route(driver, &config_dir, payload, &mut launch)?;
        for notice in launch.notices {
            store.notify(notice);
        }
        let program =
            aliased.map_or_else(|| driver.facts.program.to_owned(), |path| path.display().to_string());
        Ok(LaunchPlan {
            harness,
            program,
            args: launch.args.into_vec(),
            env: launch.env,
            files: launch.files,
            symlinks: launch.symlinks,
        })
    }
}

/// Hooks call the running binary, which needs no copy in a home that may be read-only, or else a link's copy.
fn hook_program(store: &Store) -> Result<PathBuf> {
    match &store.context.program {
        Some(program) => Ok(program.clone()),
        None if fs::exists(store.fs, &store.path(layout::PROGRAM))? => Ok(store.path(layout::PROGRAM)),
        None => Err(link::no_program()),
    }
}
