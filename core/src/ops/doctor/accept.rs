//! Sets apart the findings that the user's settings, or the repository's, accept.

use std::path::Path;

use crate::base::text;
use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::home::layout;
use crate::home::settings::Settings;
use crate::home::store::Store;
use crate::ops::repository::accepted::{self, Accepted};
use crate::ops::repository::settings::RepositorySettings;

/// Returns the findings that stand, and then those that are accepted. Settings that cannot be read accept nothing,
/// and another check reports them.
pub(super) fn divide(store: &Store, found: Vec<Finding>, home_only: bool) -> (Vec<Finding>, Vec<Finding>) {
    let mut findings = Findings::default();
    let users = users(store, &mut findings);
    let repository = (!home_only).then(|| RepositorySettings::read(store, &store.context.cwd).ok()).flatten();
    let settings = store.context.display(&store.path(layout::SETTINGS));
    let mut set_apart = Vec::new();
    for mut finding in found {
        // A home may lie inside a repository of dotfiles, which has no say over it.
        let in_home = finding.path.as_ref().and_then(|path| path.strip_prefix(store.root()).ok());
        let in_home = in_home.map(|path| path.display().to_string());
        let repository = repository.as_ref().filter(|_| in_home.is_none());
        if users.covers(&finding) || repository.is_some_and(|repository| repository.accepts(&finding)) {
            set_apart.push(finding);
            continue;
        }
        if !repository.is_some_and(|repository| repository.offer(&mut finding))
            && let Some(path) = in_home.or_else(|| Some(store.context.display(finding.path.as_ref()?)))
        {
            accepted::offer(&mut finding, &path, &settings);
        }
        findings.push(finding);
    }
    (findings.finish(), set_apart)
}

fn users(store: &Store, findings: &mut Findings) -> Accepted {
    let mut accepted = Accepted::default();
    let Ok(settings) = Settings::read(store.fs, store.root()) else { return accepted };
    let locate = |path: &Path| {
        Ok(store.context.absolute(&if path.starts_with("~") { path.into() } else { store.root().join(path) }))
    };
    for (name, tables) in
        [(layout::SETTINGS, &settings.accept), (layout::LOCAL_SETTINGS, &settings.accept_locally)]
    {
        let path = store.path(name);
        let file = Text { text: text::read(store.fs, &path).ok().flatten().unwrap_or_default(), path };
        for table in tables {
            findings.unless_failed(FindingCode::SettingsInvalid, accepted.add(table, &file, locate));
        }
    }
    accepted
}
