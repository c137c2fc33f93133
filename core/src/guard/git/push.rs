//! Which refs a `git push` would update, and how.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::includes::is_true;
use super::{Repository, Setting};
use crate::guard::arguments::Arguments;
use crate::guard::budget::{Bounded, WORD_STEPS, WorkBudget};
use crate::guard::shell::is_known;

const TAGS: &str = "refs/tags/";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Force {
    None,
    Leased,
    Unleased,
}

#[derive(Debug, Clone)]
pub(crate) struct RefUpdate {
    /// The remote branch, or a pattern with `*`. It is `None` for a tag, and if it cannot be known.
    pub branch: Option<String>,
    pub is_tag: bool,
    pub force: Force,
    pub deletes: bool,
    /// The remote's default branch, where the repository records it.
    pub default_branch: Option<Rc<str>>,
}

struct Push<'a> {
    arguments: &'a Arguments,
    repository: &'a Repository<'a>,
    overrides: &'a [Setting],
    budget: &'a WorkBudget<'a>,
    current: Option<String>,
}

pub(crate) fn ref_updates(
    arguments: &Arguments,
    repository: &Repository,
    overrides: &[Setting],
    budget: &WorkBudget,
) -> Bounded<Vec<RefUpdate>> {
    if arguments.has("--dry-run") {
        return Ok(Vec::new());
    }
    let push = Push { arguments, repository, overrides, budget, current: repository.current_branch() };
    let remote = push.remote()?;
    let default_branch = repository.default_branch(&remote).map(Rc::from);
    let configured = push.config(&format!("remote.{remote}.mirror"))?;
    if arguments.has("--mirror") || configured.is_some_and(|value| is_true(&value)) {
        return Ok(vec![RefUpdate {
            branch: Some("*".into()),
            is_tag: false,
            force: Force::Unleased,
            deletes: true,
            default_branch,
        }]);
    }

    let leases = arguments.flags.iter().filter(|flag| flag.is("--force-with-lease"));
    let leases: BTreeSet<_> = leases
        .map(|lease| lease.value.as_deref().and_then(|value| branch_of(value.split(':').next()?)))
        .collect();
    let [forces, deletes, prunes] = ["--force", "--delete", "--prune"].map(|option| arguments.has(option));
    let follows_upstream = matches!(push.config("push.default")?.as_deref(), Some("upstream" | "tracking"));

    let mut updates = Vec::new();
    for refspec in push.refspecs(&remote)? {
        budget.spend(refspec.len() + WORD_STEPS)?;
        let refspec = if deletes { refspec } else { push.mapped(refspec, &remote)? };
        let unforced = refspec.strip_prefix('+');
        let (branch, from_nothing) = match unforced.unwrap_or(&refspec).rsplit_once(':') {
            Some(("", "")) => (Some("*".to_owned()), false),
            Some((source, destination)) => (push.branch(destination), source.is_empty()),
            None if follows_upstream && !deletes => {
                (push.upstream_or_own(unforced.unwrap_or(&refspec))?, false)
            }
            None => (push.branch(unforced.unwrap_or(&refspec)), false),
        };
        let is_pattern = branch.as_ref().is_some_and(|branch| branch.contains('*'));
        let deletes = deletes || from_nothing || (prunes && (is_pattern || refspec.contains('*')));
        let destination = refspec.rsplit([':', '+']).next().unwrap_or_default();
        // A short name is looked up only where the answer could matter.
        let is_tag =
            destination.starts_with(TAGS) || ((deletes || !leases.is_empty()) && push.is_tag(destination));
        let leased = leases.contains(&None) || leases.contains(&branch) || (is_pattern && !leases.is_empty());
        // `--force` and `+` both override a lease. They add nothing to a deletion.
        let force = match (forces || unforced.is_some(), leased) {
            _ if deletes && !is_pattern => Force::None,
            (true, _) => Force::Unleased,
            (false, true) => Force::Leased,
            (false, false) => Force::None,
        };
        updates.push(RefUpdate { branch, is_tag, force, deletes, default_branch: default_branch.clone() });
    }
    Ok(updates)
}

impl RefUpdate {
    /// An update, through a forge, of the ref with this full name.
    pub(crate) fn of_ref(name: &str, deletes: bool, default_branch: Option<Rc<str>>) -> Self {
        let force = if deletes { Force::None } else { Force::Unleased };
        Self { branch: branch_of(name), is_tag: name.starts_with(TAGS), force, deletes, default_branch }
    }
}

/// The branch that a ref's name stands for.
fn branch_of(name: &str) -> Option<String> {
    let branch = match name.strip_prefix("refs/heads/").or_else(|| name.strip_prefix("heads/")) {
        Some(branch) => branch,
        None if name == "refs/*" => "*",
        None if name.starts_with("refs/") || name.starts_with('^') => return None,
        None => name,
    };
    // `release/$VERSION` may still match a protected pattern; a name that is wholly unknown matches none.
    (is_known(branch) || branch.len() > 1).then(|| branch.to_owned())
}

impl Push<'_> {
    fn config(&self, key: &str) -> Bounded<Option<String>> {
        self.budget.spend(key.len() + self.overrides.len())?;
        let value = self.repository.value(key, self.overrides);
        self.budget.spend(value.as_ref().map_or(0, String::len))?;
        Ok(value)
    }

    fn remote(&self) -> Bounded<String> {
        let named = self.arguments.operands.get(1).map(|operand| operand.text.as_str());
        if let Some(remote) = named.or_else(|| self.arguments.value("--repo")) {
            return Ok(remote.to_owned());
        }
        let of_branch = |name| format!("branch.{}.{name}", self.current.as_deref().unwrap_or_default());
        for key in [of_branch("pushremote"), "remote.pushdefault".to_owned(), of_branch("remote")] {
            if let Some(remote) = self.config(&key)? {
                return Ok(remote);
            }
        }
        Ok("origin".to_owned())
    }

    /// The refspecs given, or else those that the options and the configuration imply.
    fn refspecs(&self, remote: &str) -> Bounded<Vec<String>> {
        let mut refspecs = Vec::new();
        let mut given = self.arguments.operands.iter().skip(2).map(|operand| operand.text.clone());
        while let Some(refspec) = given.next() {
            let tag = if refspec == "tag" { given.next() } else { None };
            refspecs.push(tag.map_or(refspec, |tag| format!("refs/tags/{tag}")));
        }
        for (option, refspec) in [("--all", "refs/heads/*"), ("--tags", "refs/tags/*")] {
            refspecs.extend(self.arguments.has(option).then(|| refspec.to_owned()));
        }
        if refspecs.is_empty() && !self.arguments.has("--delete") {
            refspecs = self.repository.values(&format!("remote.{remote}.push"), self.overrides);
            if refspecs.is_empty() {
                let matching = self.config("push.default")?.as_deref() == Some("matching");
                refspecs.push(if matching {
                    ":".to_owned()
                } else {
                    self.current.clone().unwrap_or("HEAD".into())
                });
            }
        }
        Ok(refspecs)
    }

    fn is_tag(&self, name: &str) -> bool {
        let exists = |folder: &str| self.repository.has_ref(&format!("{folder}{name}"));
        name.starts_with("tags/") || (exists(TAGS) && !exists("refs/heads/"))
    }

    /// Git sends a branch that is given with no destination where the remote's own refspecs say, and as forcefully.
    fn mapped(&self, refspec: String, remote: &str) -> Bounded<String> {
        let Some(branch) =
            branch_of(&refspec).filter(|_| !refspec.contains([':', '+', '*']) && refspec != "HEAD")
        else {
            return Ok(refspec);
        };
        let name = format!("refs/heads/{branch}");
        for configured in self.repository.values(&format!("remote.{remote}.push"), self.overrides) {
            self.budget.spend(configured.len() + name.len() + WORD_STEPS)?;
            let force = if configured.starts_with('+') { "+" } else { "" };
            let Some((source, destination)) = configured[force.len()..].split_once(':') else { continue };
            let starred = match source.split_once('*') {
                Some((before, after)) => name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)),
                None => (source == name).then_some(""),
            };
            if let Some(starred) = starred {
                return Ok(format!("{force}{name}:{}", destination.replacen('*', starred, 1)));
            }
        }
        Ok(refspec)
    }

    fn branch(&self, name: &str) -> Option<String> {
        if matches!(name, "HEAD" | "@") { self.current.clone() } else { branch_of(name) }
    }

    fn upstream_or_own(&self, name: &str) -> Bounded<Option<String>> {
        // Git maps a branch given by name to its upstream, but pushes `HEAD` under the branch's own name.
        let upstream = self.config(&format!("branch.{}.merge", branch_of(name).unwrap_or_default()))?;
        Ok(self.branch(upstream.as_deref().unwrap_or(name)))
    }
}
