//! Choosing among a source's plugins and parts, and gathering the files of those that are chosen.
//!
//! The digests in `mosaic.lock` are of the result, so a change to which files it has needs a new format of the lock.

use std::collections::{BTreeMap, BTreeSet};

use super::manifests::{Bundle, Marketplace, PACK_FILE, PackFile};
use super::parts::{PackPart, PartFinder, SERVERS};
use super::tree::{SourceTree, TreeNode, join, over_limit};
use crate::base::path::{self, RelPath};
use crate::base::{limits, text};
use crate::home::entry::File;
use crate::home::layout::{self, GUIDES, POLICY};
use crate::home::mcp_server::McpServer;
use crate::home::packs::ROOT_VARIABLES;
use crate::home::packs::receipt::LeftOut;
use crate::{Code, Error, Result};

/// A message names at most this many plugins.
const MOST_LISTED: usize = 100;

/// A pack's content, laid out like a home.
#[derive(Default)]
pub(crate) struct PackContent {
    /// The name that the source gives itself.
    pub name: Option<String>,
    pub description: Option<String>,
    pub gates: Vec<String>,
    pub files: BTreeMap<RelPath, File>,
    /// Each file's path in the source, by its path in the pack.
    pub origins: BTreeMap<RelPath, String>,
    pub servers: BTreeMap<String, McpServer>,
    pub left_out: Vec<LeftOut>,
}

struct Gatherer<'a> {
    tree: &'a SourceTree<'a>,
    /// Each part's path in the source, by its path in the pack.
    taken: BTreeMap<String, String>,
    content: PackContent,
}

pub(super) fn select(tree: &SourceTree, only: &[String], source_name: &str) -> Result<PackContent> {
    let mut gatherer = Gatherer { tree, taken: BTreeMap::new(), content: PackContent::default() };
    let own = PackFile::read(tree)?;
    let market = if own.is_some() { Marketplace::default() } else { Marketplace::read(tree)? };
    if market.plugins.len() > 1 && only.is_empty() {
        return Err(several_plugins(tree, &market));
    }
    let mut bundles: Vec<_> = market.plugins.iter().collect();
    let whole = if bundles.is_empty() { Bundle::at(tree, "")? } else { Bundle::default() };
    // Some marketplaces keep more parts at their top than their plugins list.
    bundles.extend((bundles.len() != 1).then_some(&whole));

    let patterns: Vec<_> =
        only.iter().map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/')).collect();
    let mut unmatched: BTreeSet<_> = patterns.iter().copied().collect();
    let mut offered = BTreeSet::new();
    let mut chosen = Vec::new();
    for bundle in bundles {
        let mut finder = PartFinder::search(tree, bundle, source_name)?;
        for (name, server) in own.iter().flat_map(|own| &own.mcp) {
            finder.add_server(PACK_FILE, name, server.clone());
        }
        offered.extend(finder.parts.iter().map(|part| part.to.clone()).chain(bundle.name.clone()));
        finder.parts.retain(|part| {
            let matching: Vec<_> = patterns.iter().filter(|pattern| selects(pattern, bundle, part)).collect();
            unmatched.retain(|pattern| !matching.contains(&pattern));
            only.is_empty() || !matching.is_empty()
        });
        if !finder.parts.is_empty() {
            gatherer.content.left_out.extend(finder.left_out);
            finder.parts.into_iter().try_for_each(|part| gatherer.add(part))?;
            chosen.push(bundle);
        }
    }
    if let Some(pattern) = unmatched.first() {
        return Err(no_match(tree, pattern, &offered, &market));
    }
    let is_taken_whole = |bundle: &&&Bundle| {
        market.plugins.len() < 2 || patterns.iter().any(|pattern| Some(*pattern) == bundle.name.as_deref())
    };
    if let Some(first) = chosen.first().filter(is_taken_whole).filter(|_| chosen.len() == 1) {
        gatherer.content.name = first.name.clone();
        gatherer.content.description = first.text("description");
    }
    if let Some(own) = own {
        gatherer.add_file(PACK_FILE, PACK_FILE)?;
        gatherer.content.name = own.name.or(gatherer.content.name);
        gatherer.content.description = own.description.or(gatherer.content.description);
        gatherer.content.gates = own.gates;
    }
    gatherer.read()?;
    chosen.iter().try_for_each(|bundle| gatherer.add_what_is_named(&bundle.base))?;
    gatherer.read()?;
    gatherer.finish(&market)
}

/// A pattern may name a plugin, a part's path in the source or in the pack, or a part by its last name alone.
fn selects(pattern: &str, bundle: &Bundle, part: &PackPart) -> bool {
    let stem = part.to.strip_suffix(".md").or(part.to.strip_suffix(".toml")).unwrap_or(&part.to);
    let names = [&part.to, &part.from, stem, stem.rsplit('/').next().unwrap_or(stem)];
    names.into_iter().chain(bundle.name.as_deref()).any(|name| text::matches_or_is_below(pattern, name))
}

impl Gatherer<'_> {
    fn add(&mut self, PackPart { from, to, server }: PackPart) -> Result<()> {
        match self.taken.insert(to.clone(), from.clone()) {
            Some(other) if other == from => return Ok(()),
            Some(other) => {
                let message = format!("both {other} and {from} would be installed as {to}");
                let hint = "leave one out with `--only`, or add them as two packs";
                return Err(Error::new(Code::PathCollision, message).at(&self.tree.place).hint(hint));
            }
            None => {}
        }
        if let Some(server) = server {
            let name = &to[SERVERS.len() + 1..];
            self.content.servers.insert(name.to_owned(), server);
            // The file comes along so that the pack's digest covers the server.
            return if from == PACK_FILE {
                Ok(())
            } else {
                self.add_file(&from, &format!(".{SERVERS}/{name}.json"))
            };
        }
        self.add_file(&from, &to)?;
        // At a source's top, the hidden files are the repository's and not the skill's.
        let inside = self.tree.below(&from).filter(|(path, _)| !(from.is_empty() && path.starts_with('.')));
        inside.into_iter().try_for_each(|(path, _)| self.add_file(&join(&from, path), &join(&to, path)))
    }

    fn add_file(&mut self, from: &str, to: &str) -> Result<()> {
        let reason = match self.tree.nodes.get(from) {
            None => return Ok(()),
            Some(TreeNode::Unusable(reason)) => (*reason).to_owned(),
            Some(_) => match RelPath::portable(to) {
                Ok(to) => {
                    self.content.origins.entry(to).or_insert_with(|| from.to_owned());
                    return Ok(());
                }
                Err(error) => error.message,
            },
        };
        self.content.left_out.push(LeftOut { path: from.to_owned(), reason });
        Ok(())
    }

    /// Adds a plugin's other files that its parts reach through a variable for its folder.
    fn add_what_is_named(&mut self, base: &str) -> Result<()> {
        let is_named_in = |text: &str| ROOT_VARIABLES.iter().any(|variable| text.contains(variable));
        // A server is a program, which may load any file beside it.
        let takes_all = self.content.servers.values().any(|server| {
            server
                .args
                .iter()
                .chain(server.env.values())
                .chain([&server.command])
                .any(|word| is_named_in(word))
        });
        let prose = self.content.files.iter().filter(|(path, _)| path.as_str().ends_with(".md"));
        let mut named = BTreeSet::new();
        for text in prose.filter_map(|(_, file)| str::from_utf8(file.bytes()).ok()) {
            let paths = ROOT_VARIABLES.iter().flat_map(|variable| text.split(variable).skip(1));
            let is_end = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
            named.extend(
                paths.filter_map(|rest| Some(rest.strip_prefix('/')?.split(is_end).next()?.to_owned())),
            );
        }
        let has_meaning = |top: &str| {
            layout::ASSET_FOLDERS
                .iter()
                .chain(&[POLICY, GUIDES, "hooks"])
                .any(|name| top.eq_ignore_ascii_case(name))
        };
        for (path, _) in self.tree.below(base).filter(|_| takes_all || !named.is_empty()) {
            let top = path.split('/').next().unwrap_or(path);
            if (takes_all || named.contains(top)) && text::is_visible(top) && !has_meaning(top) {
                self.add_file(&join(base, path), path)?;
            }
        }
        Ok(())
    }

    /// Reads the files that were added since the last call.
    fn read(&mut self) -> Result<()> {
        if self.content.origins.len() > limits::SOURCE_FILES {
            return Err(over_limit(&self.tree.place, &format!("{} files", limits::SOURCE_FILES)));
        }
        let files = &mut self.content.files;
        let (targets, sources): (Vec<_>, Vec<_>) = self
            .content
            .origins
            .iter()
            .filter(|(to, _)| !files.contains_key(*to))
            .map(|(to, from)| (to.clone(), from.as_str()))
            .unzip();
        let held: u64 = files.values().map(|file| file.bytes().len() as u64).sum();
        if held + self.tree.size_of(&sources) > limits::SOURCE_BYTES {
            return Err(over_limit(&self.tree.place, &limits::describe(limits::SOURCE_BYTES)));
        }
        files.extend(targets.into_iter().zip(self.tree.read(&sources)?));
        Ok(())
    }

    fn finish(self, market: &Marketplace) -> Result<PackContent> {
        let mut content = self.content;
        content.left_out.sort();
        content.left_out.dedup();
        path::check_collisions(content.files.keys()).map_err(|error| error.at(&self.tree.place))?;
        if content.servers.is_empty() && content.files.keys().all(|path| path.as_str() == PACK_FILE) {
            let cause = match (content.left_out.first(), market.elsewhere.first()) {
                (Some(LeftOut { path, reason }), _) => format!("{path} is {reason}"),
                (None, Some(_)) => {
                    format!("its plugins are in other repositories: {}", listed(&market.elsewhere))
                }
                (None, None) => {
                    "it has no policy/, instructions/, guides/, skills/, commands/ or agents/".to_owned()
                }
            };
            return Err(Error::new(
                Code::SourceInvalid,
                format!("there is nothing to install here, because {cause}"),
            )
            .at(&self.tree.place)
            .hint(
                "name the pack's folder with `--path`; `mosaic pack new DIR` writes a pack to start from",
            ));
        }
        Ok(content)
    }
}

fn listed(names: &[String]) -> String {
    let more = if names.len() > MOST_LISTED {
        format!(" and {} more", names.len() - MOST_LISTED)
    } else {
        String::new()
    };
    names[..names.len().min(MOST_LISTED)].join(", ") + &more
}

fn several_plugins(tree: &SourceTree, market: &Marketplace) -> Error {
    let names: Vec<_> = market.plugins.iter().filter_map(|plugin| plugin.name.clone()).collect();
    let folder = market.plugins.iter().map(|plugin| &plugin.base).find(|base| !base.is_empty());
    let by_path =
        folder.map(|base| format!(", or one by its folder, as in `--path {base}`")).unwrap_or_default();
    Error::new(Code::SeveralPlugins, format!("this source has {} plugins: {}", names.len(), listed(&names)))
        .at(&tree.place)
        .hint(format!("choose by name, as in `--only {}`{by_path}", names[0]))
}

fn no_match(tree: &SourceTree, pattern: &str, offered: &BTreeSet<String>, market: &Marketplace) -> Error {
    let hint = match text::closest(pattern, offered.iter().map(String::as_str)) {
        _ if market.elsewhere.iter().any(|name| name == pattern) => {
            "that plugin is in another repository, which Mosaic does not follow; add it as a pack of its own"
                .to_owned()
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("it has {}", listed(&offered.iter().cloned().collect::<Vec<_>>())),
    };
    Error::new(Code::SourceInvalid, format!("nothing here matches the `only` pattern {pattern:?}"))
        .at(&tree.place)
        .hint(hint)
}
