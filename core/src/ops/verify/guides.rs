//! The `guides` column: the model reads what the contract sends it to, the way its runtime note says.

use std::path::PathBuf;

use super::script::{Script, ScriptStep, Speaker};
use super::{Probe, ScriptedCall};
use crate::Result;
use crate::base::context::Context;
use crate::home::grant::Grant;
use crate::home::layout::{GUIDES, OVERLAY_SUFFIX, STANDARDS};
use crate::home::store::Store;

impl Probe {
    pub fn read_file(&self, path: &str) -> Result<ScriptedCall> {
        Ok((self.harness.driver()?.access.read)(path))
    }

    /// Returns the folder in which the model finds the guides of this home, and any call that has to open it first.
    pub fn guides_route(&self, context: &Context, home: PathBuf) -> Result<(PathBuf, Option<ScriptedCall>)> {
        Ok(match &self.harness.driver()?.access.copies {
            Some(copies) => (self.harness.config_dir(context)?.join(copies.folder), Some((copies.open)())),
            None => (home, None),
        })
    }
}

/// The calls that read the standards, a guide and an overlay, as far as the home has them.
pub(super) struct GuideCheck {
    opening: Option<ScriptedCall>,
    reads: Vec<GuideRead<ScriptedCall>>,
}

pub(super) struct GuideRead<Call> {
    pub path: String,
    /// Words of the file that no harness escapes or numbers.
    words: String,
    pub call: Call,
}

impl GuideCheck {
    pub(crate) fn of(mirrored: &Store, probe: &Probe) -> Result<Self> {
        let (folder, opening) = probe.guides_route(mirrored.context, mirrored.root().to_owned())?;
        let documents = Grant::in_home(mirrored.root()).documents(mirrored.fs);
        let is_guide =
            |path: &str, is_overlay| path.starts_with(GUIDES) && path.ends_with(OVERLAY_SUFFIX) == is_overlay;
        let kinds: [&dyn Fn(&str) -> bool; 3] =
            [&|path| is_guide(path, false), &|path| path == STANDARDS, &|path| is_guide(path, true)];
        let mut reads = Vec::new();
        for is_wanted in kinds {
            let mut wanted = documents.iter().filter(|(path, _)| is_wanted(path));
            if let Some((path, words)) = wanted.find_map(|(path, text)| Some((path, plain_words(text)?))) {
                let call = probe.read_file(&folder.join(path).to_string_lossy())?;
                reads.push(GuideRead { path: path.clone(), words, call });
            }
        }
        Ok(Self { opening, reads })
    }

    /// Ask these last, because a harness may end the run at a refusal.
    pub(crate) fn ask(&self, script: &mut Script) -> Vec<GuideRead<ScriptStep>> {
        if let Some(call) = &self.opening {
            script.ask(Speaker::Agent, call.clone());
        }
        let ask = |read: &GuideRead<ScriptedCall>| GuideRead {
            path: read.path.clone(),
            words: read.words.clone(),
            call: script.ask(Speaker::Agent, read.call.clone()),
        };
        self.reads.iter().map(ask).collect()
    }
}

/// Finds the longest run of plain words near the start, since a tool may cut a long file short.
fn plain_words(text: &str) -> Option<String> {
    let start: String = text.chars().take(1000).collect();
    let runs = start.split(|c: char| !c.is_alphanumeric() && c != ' ').map(str::trim);
    runs.max_by_key(|run| run.len()).filter(|run| !run.is_empty()).map(str::to_owned)
}

impl GuideRead<ScriptStep> {
    pub(crate) fn has_arrived(&self, script: &Script) -> bool {
        script.result(&self.call).is_some_and(|text| text.contains(&self.words))
    }
}
