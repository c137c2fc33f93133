//! The paths that an install would have, indexed so that a look-up does not grow with their number.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::tree::Tree;
use crate::base::text;
use crate::home::{item, layout};

/// A suggestion compares a path with every other, so only this many are made.
const MOST_SUGGESTIONS: usize = 50;
/// No file system has a longer name.
const LONGEST_NAME: usize = 255;

pub(super) struct KnownPaths<'a> {
    /// They are in the order in which a suggestion prefers them.
    listed: Vec<&'a str>,
    sorted: BTreeSet<&'a str>,
    lowercase: BTreeSet<String>,
    /// The files at the top of the home, under each of their [`shortenings`].
    at_top: OnceCell<BTreeMap<String, Vec<&'a str>>>,
    suggestions: Cell<usize>,
}

impl<'a> KnownPaths<'a> {
    pub(super) fn of(tree: &'a Tree) -> Self {
        let mut listed: Vec<_> = tree.files.iter().filter_map(|file| file.target.as_deref()).collect();
        for name in item::named_user_layers().chain([layout::SETTINGS]) {
            listed.push(name);
        }
        Self {
            sorted: listed.iter().copied().collect(),
            lowercase: listed.iter().map(|path| path.to_ascii_lowercase()).collect(),
            listed,
            at_top: OnceCell::new(),
            suggestions: Cell::new(0),
        }
    }

    /// Whether a file or a folder is there.
    pub(super) fn has(&self, path: &str) -> bool {
        let name = path.trim_end_matches('/');
        let folder = format!("{name}/");
        let next = self.sorted.range::<str, _>((Bound::Included(folder.as_str()), Bound::Unbounded)).next();
        self.sorted.contains(path)
            || next.is_some_and(|next| next.starts_with(&folder))
            || layout::DEPTH_FOLDERS.contains(&name)
    }

    pub(super) fn has_in_any_case(&self, path: &str) -> bool {
        self.lowercase.contains(&path.to_ascii_lowercase())
    }

    /// Whether a file at the top of the home has this name, but for letter case or a slip of the hand.
    pub(super) fn is_near_a_top_file(&self, name: &str) -> bool {
        let index = self.at_top.get_or_init(|| {
            let mut index = BTreeMap::<_, Vec<_>>::new();
            for path in self.listed.iter().filter(|path| !path.contains('/')) {
                shortenings(path).into_iter().for_each(|key| index.entry(key).or_default().push(*path));
            }
            index
        });
        let alike = || shortenings(name).into_iter().filter_map(|key| index.get(&key)).flatten();
        name.len() <= LONGEST_NAME && alike().any(|other| slips(name, other) <= 1)
    }

    /// Returns the path that was most likely meant.
    pub(super) fn suggest(&self, path: &str) -> Option<&'a str> {
        if path.len() > LONGEST_NAME
            || self.suggestions.replace(self.suggestions.get() + 1) >= MOST_SUGGESTIONS
        {
            return None;
        }
        let all = || self.listed.iter().copied();
        let alike = all().filter(|other| other.len().abs_diff(path.len()) <= 1 && slips(path, other) <= 1);
        let same_name = |other: &&str| other.rsplit('/').next() == path.rsplit('/').next();
        alike.min_by_key(|other| slips(path, other)).or_else(|| all().find(same_name)).or_else(|| {
            text::closest(path, all()).filter(|other| strsim::levenshtein(other, path) <= path.len() / 6)
        })
    }
}

fn slips(one: &str, other: &str) -> usize {
    strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase())
}

/// Gives a name in lower case, whole and without each of its characters. Two names that are one slip apart share one
/// of these.
fn shortenings(name: &str) -> BTreeSet<String> {
    let name = name.to_lowercase();
    let without = |(at, character): (usize, char)| [&name[..at], &name[at + character.len_utf8()..]].concat();
    name.char_indices().map(without).chain([name.clone()]).collect()
}
