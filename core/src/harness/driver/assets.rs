//! How skills, commands, subagents and scoped instructions are put into one harness's terms.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::{Map, Value};

use super::config_dir::ConfigDir;
use super::fit::Fit;
use super::own::OwnFiles;
use super::own_folder::FolderUsage;
use super::routes::Payload;
use super::tree::FileTree;
use crate::base::text::front_matter;
use crate::base::{fs, text};
use crate::home::catalog::template::{self, Segment};
use crate::home::catalog::tool_limits::ToolLimits;
use crate::home::catalog::{Asset, AssetKind, DESCRIBING_FIELDS, MANUAL_FIELD, SKILL_FILE};

/// A skill's fields that Claude Code alone acts on.
const CLAUDE_SKILL_FIELDS: [&str; 9] =
    ["agent", "allowed-tools", "arguments", "context", "effort", "hooks", "model", "paths", "user-invocable"];
pub(crate) const INLINE_SHELL: &str = "inline shell";
/// What a subagent loses where it may do only one of the two.
pub(crate) const EDITING_WITH_WRITING: &str = "editing, which is one tool with writing";

type Translate = fn(&Asset, &mut Shipment) -> Fit;

pub(crate) struct AssetRoute {
    pub own: &'static OwnFiles,
    pub skill: Translate,
    pub command: Translate,
    pub subagent: Translate,
    /// The most that one answer of the hook after a tool call may hold, where that is limited.
    pub hook_text_bytes: Option<usize>,
    pub listing: ListingLimits,
    /// Where a subagent's definition cannot take tools away, this tells the guard whether a call is within its limits.
    pub is_within_limits: Option<fn(&ToolLimits, tool: &str, input: &Value) -> bool>,
    /// Whether a bare start may read a link's assets before its start hook has refreshed them.
    pub is_read_before_refresh: bool,
}

/// Where a harness cuts the list of skills that each request holds, in characters.
#[derive(Clone, Copy)]
pub(crate) struct ListingLimits {
    pub description: Option<usize>,
    pub total: Option<usize>,
    pub has_descriptions: bool,
    pub has_commands: bool,
}

impl ListingLimits {
    pub(crate) const NONE: Self =
        Self { description: None, total: None, has_descriptions: true, has_commands: false };
}

/// What one harness gets of the catalog.
pub(crate) struct Shipment<'a> {
    pub config_dir: &'a ConfigDir<'a>,
    pub payload: &'a Payload,
    /// Whether the files go into a link.
    pub is_linked: bool,
    pub skills: FileTree,
    pub commands: FileTree,
    pub agents: FileTree,
    /// What goes into settings or to a plugin, by kind and name.
    pub entries: BTreeMap<AssetKind, Map<String, Value>>,
    pub fits: Vec<(Rc<Asset>, Fit)>,
}

impl AssetRoute {
    /// Translates the whole catalog.
    pub(crate) fn ship<'a>(
        &self,
        config_dir: &'a ConfigDir,
        payload: &'a Payload,
        is_linked: bool,
    ) -> Shipment<'a> {
        self.ship_some(config_dir, payload, is_linked, |_| true)
    }

    pub(crate) fn ship_some<'a>(
        &self,
        config_dir: &'a ConfigDir,
        payload: &'a Payload,
        is_linked: bool,
        is_wanted: impl Fn(&Asset) -> bool,
    ) -> Shipment<'a> {
        let mut shipment = Shipment {
            config_dir,
            payload,
            is_linked,
            skills: FileTree::default(),
            commands: FileTree::default(),
            agents: FileTree::default(),
            entries: BTreeMap::new(),
            fits: Vec::new(),
        };
        let mut own = BTreeMap::new();
        for asset in payload.catalog.assets.iter().filter(|asset| is_wanted(asset)) {
            let is_subagent = asset.kind == AssetKind::Subagent;
            let own =
                own.entry(is_subagent).or_insert_with(|| self.own_names(config_dir, payload, is_subagent));
            let fit = match (asset.kind, own.get(&asset.name)) {
                (AssetKind::Instruction | AssetKind::Server, _) => self.instruction(asset),
                (_, Some(path)) => Fit::Own { path: path.clone() },
                (AssetKind::Skill, None) => (self.skill)(asset, &mut shipment),
                (AssetKind::Command, None) => (self.command)(asset, &mut shipment),
                (AssetKind::Subagent, None) => (self.subagent)(asset, &mut shipment),
            };
            shipment.fits.push((Rc::clone(asset), fit));
        }
        shipment
    }

    /// Skills and commands share their names. Config folders that share one link have only what each of them has.
    fn own_names(
        &self,
        config_dir: &ConfigDir,
        payload: &Payload,
        of_subagents: bool,
    ) -> BTreeMap<String, PathBuf> {
        let names_in = |dir: &Path| -> BTreeMap<_, _> {
            let folders = (self.own.folders)(&ConfigDir { dir: dir.to_owned(), ..*config_dir });
            let folders = folders.iter().filter(|folder| {
                let takes_names =
                    folder.usage != FolderUsage::Retired && folder.kind != AssetKind::Instruction;
                takes_names && (folder.kind == AssetKind::Subagent) == of_subagents
            });
            folders.flat_map(|folder| folder.names(config_dir.fs)).collect()
        };
        let mut names = names_in(&config_dir.dir);
        for dir in payload.linked_folders.iter().filter(|dir| **dir != config_dir.dir) {
            let others = names_in(dir);
            names.retain(|name, _| others.contains_key(name));
        }
        names
    }

    fn instruction(&self, asset: &Asset) -> Fit {
        let limit = self.hook_text_bytes.filter(|limit| asset.as_message().len() > *limit);
        Fit::without(Vec::from_iter(
            limit.map(|limit| format!("its text, of over {limit} bytes; the agent is told to read it")),
        ))
    }
}

impl Shipment<'_> {
    pub(crate) fn add_entry(&mut self, kind: AssetKind, name: &str, entry: Value) {
        self.entries.entry(kind).or_default().insert(name.to_owned(), entry);
    }

    pub(crate) fn take_entries(&mut self, kind: AssetKind) -> Map<String, Value> {
        self.entries.remove(&kind).unwrap_or_default()
    }

    /// Adds a skill as one symlink, so that its files keep their bytes and modes, and an edit counts at once. Where
    /// its own `SKILL.md` will not do, `rewritten` stands in for that file alone.
    pub(crate) fn add_skill(&mut self, skill: &Asset, rewritten: Option<String>) {
        let Some(text) = rewritten else { return self.skills.add_symlink(&skill.name, skill.folder()) };
        for (name, _) in fs::list_if_present(self.config_dir.fs, skill.folder()).unwrap_or_default() {
            if text::is_visible(&name) {
                self.skills.add_symlink(format!("{}/{name}", skill.name), &skill.folder().join(name));
            }
        }
        self.skills.add_file(format!("{}/{SKILL_FILE}", skill.name), text);
    }

    /// Adds a skill for a harness that knows only the fields of the Agent Skills format.
    pub(crate) fn add_standard_skill(&mut self, skill: &Asset) -> Fit {
        self.add_standard_skill_without(skill, &[])
    }

    /// Does the same for a harness that must not see the `misread` fields, since it has a use of its own for them.
    pub(crate) fn add_standard_skill_without(&mut self, skill: &Asset, misread: &[&'static str]) -> Fit {
        let rewrite = || {
            let is_manual = skill.front.is_on(MANUAL_FIELD).then_some(true);
            let fields = [
                ("name", skill.name.as_str().into()),
                ("description", skill.description().into()),
                (MANUAL_FIELD, is_manual.into()),
            ];
            front_matter::written(fields, &skill.body_without_shell())
        };
        let has = |field: &&str| skill.front.fields.contains_key(*field);
        let is_misread = skill.other_fields(&[]).any(|field| misread.contains(&field));
        let is_unfit = !skill.is_well_formed() || skill.has_shell || is_misread;
        self.add_skill(skill, is_unfit.then(rewrite));
        let others = misread.iter().copied().filter(|field| !CLAUDE_SKILL_FIELDS.contains(field));
        let fields = CLAUDE_SKILL_FIELDS.into_iter().chain(others).filter(has);
        Fit::without(fields.chain(skill.has_shell.then_some(INLINE_SHELL)).map(Into::into).collect())
    }
}

/// A command for a harness other than Claude Code. Inline shell would run there past its prompts or past the guard, so
/// the model is asked to run it.
pub(crate) struct PlainCommand<'a> {
    pub segments: Vec<Segment<'a>>,
    /// What the harness goes without.
    pub lost: Vec<String>,
}

impl<'a> PlainCommand<'a> {
    /// A skill that only a person may start is a command too. `kept` are the fields that the harness has a use for.
    pub(crate) fn of(asset: &'a Asset, kept: &[&str]) -> Self {
        let mut segments = template::without_shell(asset.body());
        segments.extend(asset.folder_note().into_iter().map(Segment::Text));
        // Claude Code hands on arguments for which a command has no place.
        if segments.iter().all(|segment| matches!(segment, Segment::Text(_))) {
            segments.extend([Segment::Text("\n"), Segment::Arguments]);
        }
        let lost = asset
            .other_fields(&DESCRIBING_FIELDS)
            .filter(|field| !kept.contains(field) && *field != MANUAL_FIELD);
        Self { segments, lost: lost.chain(asset.has_shell.then_some(INLINE_SHELL)).map(Into::into).collect() }
    }
}

/// Lists what a subagent loses in a harness that has only a prompt, a description and the common tools.
pub(crate) fn lost_by_subagent(asset: &Asset, limits: &ToolLimits) -> Vec<String> {
    let is_kept = |field: &&str| match *field {
        "tools" | "disallowedTools" => true,
        "model" => asset.front.line(field).as_deref() == Some("inherit"),
        "permissionMode" => asset.front.line(field).as_deref() == Some("plan"),
        _ => false,
    };
    let fields = asset.other_fields(&DESCRIBING_FIELDS).filter(|field| !is_kept(field)).map(str::to_owned);
    fields.chain(limits.uncommon().map(|tool| format!("the tool {tool}"))).collect()
}

/// A subagent's own hooks often hold it back, so it does not go where they cannot.
pub(crate) fn refusal_for_hooks(asset: &Asset, reason: &str) -> Option<Fit> {
    asset
        .front
        .fields
        .contains_key("hooks")
        .then(|| Fit::unsupported(format!("it has hooks of its own, {reason}")))
}

pub(crate) const ONLY_CLAUDE_RUNS: &str = "which only Claude Code runs";
