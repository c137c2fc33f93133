//! Finding the parts of one plugin or pack, in whatever layout it has, and the place of each in an installed pack.

use std::collections::BTreeSet;

use serde_json::Value;

use super::manifests::{Bundle, json_of, server_of};
use super::tree::{SourceTree, follow, join};
use crate::Result;
use crate::base::text;
use crate::home::catalog::SKILL_FILE;
use crate::home::catalog::walk::is_markdown;
use crate::home::layout::{AGENTS, COMMANDS, GUIDES, INSTRUCTIONS, POLICY, SKILLS};
use crate::home::mcp_server::McpServer;
use crate::home::packs::receipt::LeftOut;

/// `only` selects a server as `mcp/NAME`.
pub(super) const SERVERS: &str = "mcp";
pub(super) const NO_HOOKS: &str = "a pack's hooks are never installed";

/// Copilot tells a file's kind by its ending.
const ENDINGS: [(&str, &str); 3] =
    [(".instructions.md", INSTRUCTIONS), (".agent.md", AGENTS), (".prompt.md", COMMANDS)];
/// A repository's own agents read these, so they count only where it offers nothing else.
const PROJECT_FOLDERS: [&str; 3] = [".github", ".claude", ".agents"];
const NEVER_INSTALLED: [(&str, &str); 3] = [
    ("hooks", NO_HOOKS),
    (".lsp.json", "Mosaic delivers no language servers"),
    ("output-styles", "Mosaic delivers no output styles"),
];

/// What `only` can select.
pub(super) struct PackPart {
    /// Its file or folder in the source. For a server, this is the file that declares it.
    pub from: String,
    /// Its path in the installed pack.
    pub to: String,
    pub server: Option<McpServer>,
}

pub(super) struct PartFinder<'a> {
    tree: &'a SourceTree<'a>,
    /// The name for a skill that is the whole source, and so has no folder's name.
    source_name: &'a str,
    pub parts: Vec<PackPart>,
    pub left_out: Vec<LeftOut>,
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl<'a> PartFinder<'a> {
    pub(super) fn search(tree: &'a SourceTree<'a>, bundle: &Bundle, source_name: &'a str) -> Result<Self> {
        let mut finder = Self { tree, source_name, parts: Vec::new(), left_out: Vec::new() };
        let base = &bundle.base;
        if tree.has_file(&join(base, SKILL_FILE)) && tree.below(&join(base, SKILLS)).next().is_none() {
            finder.add_skills(base);
            return Ok(finder);
        }
        finder.add_listed(bundle);
        // The plugins of one marketplace may share a folder, and then only their lists tell them apart.
        let is_listed_whole =
            bundle.manifests.iter().any(|(_, json)| json["strict"] == false) && !finder.parts.is_empty();
        if !is_listed_whole {
            finder.add_usual(base);
        }
        if finder.parts.is_empty() {
            PROJECT_FOLDERS.iter().for_each(|folder| finder.add_usual(&join(base, folder)));
        }
        if finder.parts.is_empty() {
            finder.add_loose_skills(base);
        }
        finder.add_servers(bundle)?;
        for (name, reason) in NEVER_INSTALLED {
            let path = join(base, name);
            if tree.has_file(&path) || tree.below(&path).next().is_some() {
                finder.leave_out(path, reason);
            }
        }
        for (path, _) in bundle.manifests.iter().filter(|(_, json)| json["hooks"].is_object()) {
            finder.leave_out(format!("{path} (hooks)"), NO_HOOKS);
        }
        Ok(finder)
    }

    fn leave_out(&mut self, path: String, reason: &str) {
        self.left_out.push(LeftOut { path, reason: reason.to_owned() });
    }

    fn add(&mut self, from: String, folder: &str, name: &str) {
        self.parts.push(PackPart { from, to: join(folder, name), server: None });
    }

    fn add_listed(&mut self, bundle: &Bundle) {
        for kind in [SKILLS, COMMANDS, AGENTS] {
            for written in bundle.paths(kind) {
                let before = self.parts.len();
                match follow(&bundle.base, written) {
                    Some(path) if kind == SKILLS => {
                        self.add_skills(path.trim_end_matches(SKILL_FILE).trim_end_matches('/'))
                    }
                    Some(path) if self.tree.has_file(&path) => {
                        self.add_prose(path.clone(), kind, last_name(&path))
                    }
                    Some(path) => self.add_prose_in(&path, kind),
                    None => {}
                }
                if self.parts.len() == before {
                    self.leave_out(written.to_owned(), "the plugin lists it, and it is not in the pack");
                }
            }
        }
    }

    fn add_usual(&mut self, base: &str) {
        let tree = self.tree;
        let policy = join(base, POLICY);
        for (name, _) in tree.below(&policy).filter(|(name, _)| text::is_visible(name)) {
            if name.contains('/') || !(name.ends_with(".md") || name.ends_with(".toml")) {
                self.leave_out(
                    join(&policy, name),
                    "only the `.md` and `.toml` files directly in policy/ count",
                );
            } else if !name.eq_ignore_ascii_case("readme.md") {
                self.add(join(&policy, name), POLICY, name);
            }
        }
        let guides = join(base, GUIDES);
        for (name, _) in tree.below(&guides).filter(|(name, _)| name.split('/').all(text::is_visible)) {
            self.add(join(&guides, name), GUIDES, name);
        }
        for kind in [INSTRUCTIONS, COMMANDS, AGENTS] {
            self.add_prose_in(&join(base, kind), kind);
        }
        self.add_skills(&join(base, SKILLS));
        for (path, _) in tree.below(base) {
            let name = path.strip_prefix("prompts/").unwrap_or(path);
            let kind = ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, kind)| *kind);
            if let Some(kind) = kind
                .or((path == "copilot-instructions.md").then_some(INSTRUCTIONS))
                .filter(|_| !name.contains('/'))
            {
                self.add_prose(join(base, path), kind, name);
            }
        }
        // A folder of the pack's that is a submodule, or a link to elsewhere, is named when its files are gathered.
        for kind in [POLICY, GUIDES, INSTRUCTIONS, COMMANDS, AGENTS, SKILLS] {
            if tree.nodes.contains_key(&join(base, kind)) && !tree.has_file(&join(base, kind)) {
                self.add(join(base, kind), kind, "");
            }
        }
    }

    fn add_prose_in(&mut self, folder: &str, kind: &str) {
        for (name, _) in self.tree.below(folder).filter(|(name, _)| name.split('/').all(text::is_visible)) {
            if is_markdown(name) || !self.tree.has_file(&join(folder, name)) {
                self.add_prose(join(folder, name), kind, name);
            }
        }
    }

    fn add_prose(&mut self, from: String, kind: &str, name: &str) {
        if !last_name(name).eq_ignore_ascii_case("readme.md") {
            let stem = ENDINGS.iter().find_map(|(ending, _)| name.strip_suffix(ending));
            self.add(from, kind, &stem.map_or_else(|| name.to_owned(), |stem| format!("{stem}.md")));
        }
    }

    /// Adds the skills at or below a folder. Nothing inside a skill is a part of its own.
    fn add_skills(&mut self, folder: &str) {
        let tree = self.tree;
        let folders = tree.below(folder).filter(|(path, _)| last_name(path) == SKILL_FILE);
        let skills: BTreeSet<_> =
            folders.map(|(path, _)| path.trim_end_matches(SKILL_FILE).trim_end_matches('/')).collect();
        let is_in_skill = |path: &str| {
            !path.is_empty()
                && (skills.contains("")
                    || path.match_indices('/').any(|(end, _)| skills.contains(&path[..end])))
        };
        for path in skills.iter().filter(|path| !is_in_skill(path)) {
            let from = join(folder, path);
            let name = if from.is_empty() { self.source_name } else { last_name(&from) }.to_owned();
            self.add(from, SKILLS, &name);
        }
        for (path, _) in tree.below(folder).filter(|(path, _)| !is_in_skill(path)) {
            if !tree.has_file(&join(folder, path)) {
                self.add(join(folder, path), SKILLS, last_name(path));
            } else if last_name(path).eq_ignore_ascii_case(SKILL_FILE) {
                self.leave_out(join(folder, path), "a skill's file has to be named SKILL.md");
            }
        }
    }

    /// Some repositories have a folder for each skill at their top.
    fn add_loose_skills(&mut self, base: &str) {
        let skills = self.tree.below(base).filter(|(path, _)| last_name(path) == SKILL_FILE);
        let tops: BTreeSet<_> = skills.filter_map(|(path, _)| Some(path.split_once('/')?.0)).collect();
        for top in tops.into_iter().filter(|top| text::is_visible(top)) {
            self.add_skills(&join(base, top));
        }
    }

    fn add_servers(&mut self, bundle: &Bundle) -> Result<()> {
        let mut files: BTreeSet<_> =
            bundle.paths("mcpServers").into_iter().filter_map(|path| follow(&bundle.base, path)).collect();
        // Without a manifest, this file is the repository's own setting.
        files.extend((!bundle.manifests.is_empty()).then(|| join(&bundle.base, ".mcp.json")));
        let mut tables: Vec<_> =
            bundle.manifests.iter().map(|(path, json)| (path.clone(), json["mcpServers"].clone())).collect();
        for path in files {
            let json = json_of(self.tree, &path)?.unwrap_or_default();
            tables.push((path, json.get("mcpServers").cloned().unwrap_or(json)));
        }
        for (path, table) in tables {
            for (name, json) in
                table.as_object().into_iter().flatten().filter(|(_, json)| matches!(json, Value::Object(_)))
            {
                match server_of(name, json) {
                    Ok(server) => self.add_server(&path, name, server),
                    Err(reason) => self.leave_out(join(SERVERS, name), &reason),
                }
            }
        }
        Ok(())
    }

    pub(super) fn add_server(&mut self, file: &str, name: &str, server: McpServer) {
        self.parts.push(PackPart { from: file.to_owned(), to: join(SERVERS, name), server: Some(server) });
    }
}
