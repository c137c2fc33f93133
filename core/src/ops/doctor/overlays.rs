//! Where the user's text belongs, and files that look as if they were read and are not.

use super::{files_under, read_text};
use crate::base::fs::{self, Kind};
use crate::base::text;
use crate::checks::{Finding, FindingCode, Findings};
use crate::home::item;
use crate::home::layout::{self, OVERLAY_SUFFIX, Role};
use crate::home::store::{Home, Store};

/// Returns the overlay of a file in the home, if it can have one.
pub(crate) fn overlay_of(path: &str) -> Option<String> {
    let overlay = format!("{}{OVERLAY_SUFFIX}", path.strip_suffix(".md")?);
    item::kind_of_users_file(&overlay).map(|_| overlay)
}

/// Says where the user's own version of a file's text belongs, in words.
pub(crate) fn place_for(path: &str) -> String {
    match overlay_of(path) {
        _ if layout::role(path) == Role::User => path.to_owned(),
        Some(overlay) => overlay,
        None if item::is_framework_layer(path) => {
            format!("{}/*.md or STANDARDS.local.md (rules), or SOUL.local.md (manner)", layout::POLICY)
        }
        None => "a file of your own beside it".to_owned(),
    }
}

pub(crate) fn check(home: &Home, findings: &mut Findings) {
    let store = home.store;
    let mut files = Vec::new();
    for (name, kind) in findings.read(fs::list_if_present(store.fs, store.root())) {
        let lowercase = name.to_lowercase();
        let holds_layers = layout::DEPTH_FOLDERS.contains(&name.as_str())
            || [layout::POLICY, "policies", layout::GUIDES].contains(&lowercase.as_str());
        if holds_layers && kind != Kind::File && !store.is_private(&store.path(&name)) {
            files.extend(files_under(store, &name, findings));
        } else if kind != Kind::Dir && matches!(layout::role(&name), Role::User | Role::Shippable) {
            files.push(name);
        }
    }
    let is_shipped = |path: &str| home.installed().is_ok_and(|manifest| manifest.files.contains_key(path));
    let is_visible = |path: &str| path.split('/').all(text::is_visible);
    for path in files.iter().filter(|path| is_visible(path) && !is_shipped(path)) {
        let real_kind =
            || fs::resolve(store.fs, &store.path(path)).and_then(|real| fs::kind_of(store.fs, &real));
        if path.starts_with("policy/") && real_kind() == Ok(Some(Kind::Dir)) {
            let message = "this links to a folder, and only the files directly in policy/ are in force";
            let fix = "link each of its files into policy/";
            findings.push(Finding::new(FindingCode::OverlayUnused, message, fix).at(store.path(path)));
        }
        if let Some((message, fix)) = misplaced(path, &files).filter(|_| !is_blank(store, path)) {
            findings.push(Finding::new(FindingCode::OverlayUnused, message, fix).at(store.path(path)));
        }
    }
}

fn is_blank(store: &Store, path: &str) -> bool {
    read_text(store, &store.path(path)).is_ok_and(|file| file.is_none_or(|file| file.text.trim().is_empty()))
}

/// Says why a file that seems meant for the contract is not in it, and the fix.
fn misplaced(path: &str, files: &[String]) -> Option<(String, String)> {
    let rename = |meant: &str| {
        let verb = if files.iter().any(|file| file == meant) { "move its text to" } else { "rename it to" };
        Some(("no agent reads a file of this name".to_owned(), format!("{verb} {meant}")))
    };
    let lowercase = path.to_lowercase();
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    if lowercase.starts_with("policy/") || lowercase.starts_with("policies/") {
        let (stem, extension) = name.rsplit_once('.')?;
        let extension = match extension.to_lowercase().as_str() {
            "md" | "markdown" | "txt" => "md",
            "toml" => "toml",
            _ => return None,
        };
        let meant = format!("{}/{}.{extension}", layout::POLICY, stem.strip_suffix(".md").unwrap_or(stem));
        let is_paperwork = ["license", "licence", "readme", "notice"].contains(&stem.to_lowercase().as_str());
        let (message, fix) = rename(&meant).filter(|_| meant != path && !is_paperwork)?;
        return Some((message, format!("{fix} to put it in force, or else move it out of this folder")));
    }
    let Some(stem) = overlay_stem(name) else {
        let fixed = [layout::SOUL, layout::USER, layout::TOOLS, layout::SETTINGS];
        let is_meant = |meant: &&str| {
            *meant != path
                && [*meant, &format!("{meant}.txt")].iter().any(|name| name.eq_ignore_ascii_case(path))
        };
        return rename(fixed.into_iter().find(is_meant)?);
    };

    let beside = if folder.is_empty() { format!("{stem}.md") } else { format!("{folder}/{stem}.md") };
    let bases: Vec<&str> = [
        layout::SOUL,
        layout::USER,
        layout::TOOLS,
        layout::STANDARDS,
        layout::CONSTITUTION,
        layout::DISPATCHER,
    ]
    .into_iter()
    .chain(files.iter().map(String::as_str).filter(|file| file.ends_with(".md") && file.contains('/')))
    .filter(|file| overlay_stem(file).is_none())
    .collect();
    let in_guides = format!("{}/{stem}.md", layout::GUIDES);
    let named = |wanted: &str| bases.iter().copied().find(|base| base.eq_ignore_ascii_case(wanted));
    let mistyped = || {
        let distance =
            |base: &&str| strsim::damerau_levenshtein(&base.to_lowercase(), &beside.to_lowercase());
        // Two slips would turn any short name into another.
        let most = if stem.len() < 8 { 1 } else { 2 };
        bases.iter().copied().filter(|base| distance(base) <= most).min_by_key(distance)
    };
    let exact = bases.iter().copied().find(|base| *base == beside);
    let base = exact
        .or_else(|| named(&beside))
        .or_else(|| named(&in_guides))
        .or_else(|| named(&format!("{stem}.md")));
    match base.or_else(mistyped).map(|base| (base, overlay_of(base))) {
        Some((_, Some(meant))) => rename(&meant).filter(|_| meant != path),
        Some((base, None)) => {
            let place =
                if item::is_framework_layer(base) || item::named_user_layers().any(|name| name == base) {
                    place_for(base)
                } else {
                    place_for(layout::DISPATCHER)
                };
            Some((
                format!("{base} has no overlay, so no agent reads this"),
                format!("move its text to {place}"),
            ))
        }
        None if !lowercase.ends_with(OVERLAY_SUFFIX) => None,
        None => Some((
            format!("there is no {beside} for this to be read with"),
            format!("move its text to another overlay or to {}/, or delete it", layout::POLICY),
        )),
    }
}

/// Returns what an overlay's name is made from, however its `.local.md` was spelled.
fn overlay_stem(name: &str) -> Option<&str> {
    const SPELLINGS: [&str; 9] = [
        ".md.local.md",
        ".local.md.txt",
        ".local.md.md",
        OVERLAY_SUFFIX,
        "-local.md",
        "_local.md",
        ".md.local",
        ".local.txt",
        ".local",
    ];
    let lowercase = name.to_ascii_lowercase();
    SPELLINGS.iter().find_map(|suffix| lowercase.strip_suffix(suffix)).map(|stem| &name[..stem.len()])
}
