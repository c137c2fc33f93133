//! Starting a harness with the contract: a plan as data, which the caller carries out.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::fs;
use crate::delivery::launch_files::{self, Leases};
use crate::delivery::link;
use crate::harness::{Calls, ConfigDir, Harness, Launch, LaunchArgs, Payload};
use crate::home::layout;
use crate::home::store::Store;
use crate::ops::operation::Operation;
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
    /// To be looked up on `PATH`.
    pub program: String,
    pub args: Vec<String>,
    /// Variables to set, beside the inherited ones.
    pub env: BTreeMap<String, String>,
    /// The text of each file that has to exist first, private to the user, and to last as long as the harness runs.
    pub files: BTreeMap<PathBuf, String>,
}

impl Operation for LaunchRequest {
    const NAME: &str = "launchPlan";
    type Response = LaunchPlan;

    fn run(self, store: &Store) -> Result<LaunchPlan> {
        self.plan(store, &self.ready(store)?, launch_files::root(store)?)
    }
}

impl LaunchRequest {
    /// Plans the launch and puts its files in place, each held by a lease. Only starting the program is left.
    pub fn prepare(&self, store: &Store, leases: &mut dyn Leases) -> Result<LaunchPlan> {
        let payload = self.ready(store)?;
        let mut prepare_in = |root: PathBuf| {
            let plan = self.plan(store, &payload, root.clone())?;
            launch_files::provide(store, &root, &plan.files, leases).map(|()| plan)
        };
        match prepare_in(launch_files::root(store)?) {
            // Modes do not show that a file system is mounted read-only, or that the home is someone else's.
            Err(error) if error.code == Code::PermissionDenied => {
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
        self.harness.driver()?;
        let payload = install::make_ready(store, |home| Payload::read(home, self.harness))?;
        if !store.is_initialized()? {
            return Err(Error::new(Code::NotInitialized, "this home has no persona yet")
                .at(store.path(layout::SOUL))
                .hint("run `mosaic init`"));
        }
        link::on_start(store);
        Ok(payload)
    }

    fn plan(&self, store: &Store, payload: &Payload, root: PathBuf) -> Result<LaunchPlan> {
        let (harness, driver) = (self.harness, self.harness.driver()?);
        let config_dir =
            ConfigDir { fs: store.fs, context: store.context, dir: driver.config_dir(store.context)? };
        let mut launch = Launch {
            calls: Calls::new(harness, &hook_program(store)?, store.root(), "Start this session again."),
            yolo: self.yolo,
            linked: link::covers(store, harness, &config_dir.dir),
            root,
            args: LaunchArgs::new(self.args.clone()),
            env: BTreeMap::new(),
            files: BTreeMap::new(),
            notices: Vec::new(),
        };
        driver.launch(&config_dir, payload, &mut launch)?;
        launch.notices.into_iter().for_each(|notice| store.notify(notice));
        let program = driver.facts().program.to_owned();
        Ok(LaunchPlan {
            harness,
            program,
            args: launch.args.into_vec(),
            env: launch.env,
            files: launch.files,
        })
    }
}

/// The running binary, which needs no copy in a home that may be read-only; failing that, a link's copy.
fn hook_program(store: &Store) -> Result<PathBuf> {
    match &store.context.program {
        Some(program) => Ok(program.clone()),
        None if fs::exists(store.fs, &store.path(link::PROGRAM))? => Ok(store.path(link::PROGRAM)),
        None => Err(link::no_program()),
    }
}
