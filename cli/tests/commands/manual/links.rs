//! The README leads to every page, and every link between pages leads somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

/// Gives the anchor that a forge makes of a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|character: char| !character.is_alphanumeric() && !"-_".contains(character), "")
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let (_, contents) = readme.split_once("\n## The manual\n").unwrap();
    for page in pages() {
        let path = page.strip_prefix(root()).unwrap().display();
        assert!(contents.contains(&format!("]({path})")), "the README's tables lack {path}");
    }
}

#[test]
fn every_link_leads_somewhere() {
    let link = Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let (mut checked, mut broken) = (0, Vec::new());
    for page in pages().chain(["README.md", "conformance/README.md"].map(|path| root().join(path))) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading = |wanted: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            if !target.exists() || !found.get(2).is_none_or(has_heading) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
            checked += 1;
        }
    }
    assert!(checked > 100 && broken.is_empty(), "{broken:#?}");
}
