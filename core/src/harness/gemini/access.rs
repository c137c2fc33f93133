//! Gemini CLI refuses a path outside its workspace before any hook hears of it.
//!
//! Activating a skill adds the skill's folder to the workspace. That folder holds copies: a workspace folder is
//! writable, `STANDARDS.md` lies beside the credentials, and a link out of the folder would be refused.

use std::path::Path;

use serde_json::json;

use crate::base::fs;
use crate::harness::driver::access::{AccessRoute, GuideCopies};
use crate::harness::driver::args::LaunchArgs;
use crate::harness::driver::assets::Shipment;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::probe::ScriptedCall;
use crate::harness::driver::routes::{Launch, Link, LinkContent};
use crate::harness::edit::MARK;
use crate::home::catalog::AssetKind;
use crate::home::grant::{FileUse, Grant};

/// Among rules of equal priority the file that sorts first wins, so the user's do.
pub(super) const POLICY: &str = "policies/zz-mosaic.toml";
const SKILL: &str = "mosaic-guides";
/// This keeps each pattern short, however long the names are.
const NAMES_IN_A_RULE: usize = 25;
const SKILL_FOLDER: &str = "extensions/mosaic/skills/mosaic-guides";

pub(super) static ACCESS: AccessRoute = AccessRoute {
    copies: Some(GuideCopies {
        folder: SKILL_FOLDER,
        open: || ScriptedCall::new("activate_skill", json!({"name": SKILL})),
    }),
    needs_memory_folder: is_headless,
    ..AccessRoute::unrestricted(|path| ScriptedCall::new("read_file", json!({"file_path": path})))
};

pub(super) fn link(grant: &Grant, shipment: &mut Shipment, link: &mut Link) {
    let config_dir = shipment.config_dir;
    let skill = format!(
        "---\nname: {SKILL}\ndescription: Opens the guides and STANDARDS.md that the Mosaic contract names.\n---\n\n\
         This folder has current copies of `STANDARDS.md`, `guides/` and their overlays. Read them here with \
         `read_file`, in place of the same paths in the Mosaic home. Never edit them.\n"
    );
    // Overlays are personal text, so the copies stay in the home.
    let folder = link.state.join(SKILL);
    for (path, text) in grant.documents(config_dir.fs).into_iter().chain([("SKILL.md".to_owned(), skill)]) {
        link.place(folder.join(path), LinkContent::File(text));
    }
    shipment.skills.add_symlink(SKILL, &folder);
    let skills = shipment.take_entries(AssetKind::Skill);
    // Gemini CLI takes no `allow` from an extension, and skips a policy file that is a link.
    link.place(config_dir.dir.join(POLICY), LinkContent::File(policy(grant, skills.keys())));
}

/// The terminal interface would ask at every start whether to trust the folder, so only a headless run gets it.
fn is_headless(args: &LaunchArgs) -> bool {
    args.has(&["-p", "--prompt"])
}

pub(super) fn include_memory(config_dir: &ConfigDir, grant: &Grant, launch: &mut Launch) {
    let memory = grant.memory();
    let exists = |path: &Path| fs::exists(config_dir.fs, path) == Ok(true);
    // The option splits its value at commas. Gemini CLI would obey a GEMINI.md there, and notes carry no authority.
    if is_headless(&launch.args)
        && let Some(folder) = memory.to_str().filter(|folder| !folder.contains(','))
        && grant.covers(config_dir.fs, &memory, FileUse::Write)
        && exists(&memory.join("."))
        && !exists(&memory.join("GEMINI.md"))
    {
        launch.args.add([format!("--include-directories={folder}")]);
    }
}

/// A headless run can open only the skills that a rule names.
fn policy<'a>(grant: &Grant, skills: impl Iterator<Item = &'a String>) -> String {
    // A pattern is matched against the arguments as JSON, in which a NUL stands around each one at the top.
    let rule = |tools: &[&str], argument: &str, value: &str| {
        let pattern = json!(format!(r#"\x00"{argument}":"{value}"\x00"#));
        format!(
            "\n[[rule]]\ntoolName = {}\nargsPattern = {pattern}\ndecision = \"allow\"\npriority = 0\n",
            json!(tools)
        )
    };
    let names: Vec<_> = [SKILL].into_iter().chain(skills.map(String::as_str)).collect();
    let skill_rule = |names: &[&str]| rule(&["activate_skill"], "name", &format!("(?:{})", names.join("|")));
    let quoted = json!(grant.memory().to_string_lossy()).to_string();
    let memory = literal(&quoted[1..quoted.len() - 1]);
    let name = r#"/[^"./\\][^"/\\]*"#;
    format!(
        "#{MARK} Mosaic writes this file. Your own rules outrank it.\n{}{}",
        names.chunks(NAMES_IN_A_RULE).map(skill_rule).collect::<String>(),
        rule(&["write_file", "replace"], "file_path", &format!("{memory}(?:{name}|{name}{name})")),
    )
}

/// Makes a text match only itself in a regular expression.
fn literal(text: &str) -> String {
    let escape = |c: char| match c.is_ascii_punctuation() && !"/-_".contains(c) {
        true => format!("\\x{:02x}", u32::from(c)),
        false => c.to_string(),
    };
    text.chars().map(escape).collect()
}
