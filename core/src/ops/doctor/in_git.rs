//! Private files and secrets of the home that a repository holds, or that its next `git add -A` would take.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::fs;
use crate::base::host::Host;
use crate::base::text;
use crate::checks::{Finding, FindingCode};
use crate::harness::driver::config_dir::matches_stars;
use crate::home::layout;
use crate::home::settings::Settings;
use crate::home::store::Store;

/// Git is asked about names only, and no private file is opened. A host without git finds nothing.
pub(super) fn check(store: &Store, host: &dyn Host) -> Vec<Finding> {
    let mut by_repository: BTreeMap<PathBuf, Vec<Candidate>> = BTreeMap::new();
    for candidate in candidates(store) {
        let folder = candidate.real.parent().unwrap_or(&candidate.real);
        if let Ok(Some(root)) = fs::repository_root(store.fs, folder) {
            by_repository.entry(root.to_owned()).or_default().push(candidate);
        }
    }
    let mut findings = Vec::new();
    for (root, candidates) in &by_repository {
        let list = |options: &[&str]| listed(host, root, options, candidates);
        let (Some(tracked), Some(addable)) = (list(&["--cached"]), list(&["--others", "--exclude-standard"]))
        else {
            continue;
        };
        for candidate in candidates {
            // The release let a repository hold the manifest and the framework's pristine copies, which are not personal.
            let is_harmless = |path: &Path| {
                let inside = path.strip_prefix(candidate.real.parent().unwrap_or(root)).unwrap_or(path);
                [layout::MANIFEST, layout::PRISTINE, layout::STATE_IGNORE]
                    .iter()
                    .any(|name| inside.starts_with(name))
            };
            let is_among = |paths: &[PathBuf]| {
                paths.iter().any(|path| path.starts_with(&candidate.real) && !is_harmless(path))
            };
            if is_among(&tracked) || is_among(&addable) {
                findings.push(candidate.finding(store, root, is_among(&tracked)));
            }
        }
    }
    findings
}

struct Candidate {
    name: String,
    /// The path with every link followed, since a home is often stowed file by file.
    real: PathBuf,
    /// The key that holds a secret, in a file that could otherwise be shared.
    secret: Option<String>,
}

fn candidates(store: &Store) -> Vec<Candidate> {
    let names =
        fs::list_if_present(store.fs, store.root()).unwrap_or_default().into_iter().map(|(name, _)| name);
    let candidate = |name: String| {
        let secret = (name == layout::SETTINGS)
            .then(|| Settings::first_shared_secret(store.fs, store.root()))
            .flatten();
        let is_unshared = layout::UNSHARED.iter().any(|pattern| matches_stars(pattern, &name));
        let real =
            (is_unshared || secret.is_some()).then(|| fs::resolve(store.fs, &store.path(&name)).ok())??;
        Some(Candidate { name, real, secret })
    };
    names.filter_map(candidate).collect()
}

fn listed(host: &dyn Host, root: &Path, options: &[&str], candidates: &[Candidate]) -> Option<Vec<PathBuf>> {
    let paths: Vec<_> = candidates.iter().map(|candidate| candidate.real.to_string_lossy()).collect();
    let mut arguments = vec!["-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "-z"];
    arguments.extend(options.iter().copied().chain(["--"]).chain(paths.iter().map(AsRef::as_ref)));
    let output = host.git(root, &arguments).ok().filter(|output| output.succeeded)?;
    Some(text::lossy(&output.stdout).split_terminator('\0').map(|name| root.join(name)).collect())
}

impl Candidate {
    fn finding(&self, store: &Store, root: &Path, is_tracked: bool) -> Finding {
        let repository = store.context.display(root);
        let exposure = match is_tracked {
            true => format!("the repository in {repository} tracks it"),
            false => format!("`git add -A` in {repository} would commit it"),
        };
        let pushed = if is_tracked { "; if it was pushed, revoke any secret in it" } else { "" };
        let inside = self.real.strip_prefix(root).unwrap_or(&self.real).display();
        let (message, fix) = match &self.secret {
            Some(key) => (
                format!("`{key}` here looks like a secret, and {exposure}"),
                format!("move it to {}{pushed}", layout::LOCAL_SETTINGS),
            ),
            None => {
                let untrack = if is_tracked { ", and untrack it with `git rm -r --cached`" } else { "" };
                (
                    format!("this is private, and {exposure}"),
                    format!("add `/{inside}` to the repository's .gitignore{untrack}{pushed}"),
                )
            }
        };
        Finding::new(FindingCode::PrivateInGit, message, fix).at(store.path(&self.name))
    }
}
