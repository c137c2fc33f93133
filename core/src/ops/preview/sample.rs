//! The two homes that the page offers to someone who has none: one in use, and an earlier installer's version 2.

use std::path::Path;

use super::copy::{HomeCopy, file_node};
use crate::Result;
use crate::base::context::Context;
use crate::base::fs::MemoryFs;
use crate::home::store::Store;
use crate::ops::init::InitRequest;
use crate::ops::operation::Operation;
use crate::ops::pack::PackAddRequest;
use crate::sources::builtin;

pub(crate) const HOME: &str = "/home/you/.config/mosaic";

const ADOPTED: [&str; 2] = ["policy/no-direct-push.md", "policy/no-direct-push.toml"];

const OVERLAY: &str = "\
# Working style

- Lead with the answer, then the reasons.
- When two designs are close, name both and pick one.
- Show the command that proves a fix.
";

const PROJECT: &str = "/home/you/project";

/// One item of each kind, and the source of a team's pack.
const IN_USE: [(&str, &str); 9] = [
    (
        "skills/bug-triage/SKILL.md",
        "---\nname: bug-triage\ndescription: Sort a new bug report. Use it when asked to triage an issue.\n---\n\n\
         1. Reproduce the fault from the report alone.\n2. Look for an earlier report of it.\n\
         3. Label it, and say what is still unknown.\n",
    ),
    (
        "commands/changes.md",
        "---\ndescription: Sum up what is not committed yet.\nallowed-tools: Bash(git diff:*)\n---\n\n\
         Sum up this change in three lines:\n\n!`git diff HEAD`\n",
    ),
    (
        "agents/reviewer.md",
        "---\nname: reviewer\ndescription: Reviews a change, and edits nothing.\ntools: Read, Grep, Glob\n---\n\n\
         Read the change, and report what could break, with the file and the line.\n",
    ),
    (
        "mosaic.toml",
        "[mcp.tracker]\nurl = \"https://mcp.example.com/mcp\"\n\
         headers = { Authorization = \"Bearer ${TRACKER_TOKEN}\" }\n",
    ),
    ("/acme/pack.toml", "name = \"acme\"\ndescription = \"A team's rules\"\ngates = [\"releases\"]\n"),
    ("/acme/policy/releases.md", "# Releases\n\n- **gate:releases** A person approves each release.\n"),
    (
        "/acme/policy/releases.toml",
        "[[rule]]\nid = \"ask-before-release\"\ngate = \"releases\"\naction = \"ask\"\n\
         reason = \"A person approves each release.\"\ninstead = \"Prepare the release, and say that it is ready.\"\n\
         match = [{ command = [\"npm publish\", \"cargo publish\"] }]\n",
    ),
    (
        "/acme/instructions/migrations.md",
        "---\npaths: [\"db/migrations/**\"]\n---\n\nNever edit a migration that has run. Add another.\n",
    ),
    (
        "/acme/skills/release-notes/SKILL.md",
        "---\nname: release-notes\ndescription: Write the notes for a release.\n---\n\n\
         List what changed for users since the last tag, with breaking changes first.\n",
    ),
];

const VERSION_2: [(&str, &str); 16] = [
    (".framework-version", "2\n"),
    (
        "AGENTS.md",
        "# Agent rules\n\nRead `SOUL.md`, `USER.md` and `STANDARDS.md` when a session starts.\n\n\
         - Open a pull request for every change.\n- Ask before you push or merge.\n\
         - Follow `guides/E2E-DELIVERY.md`.\n\n## Added by hand\n\n- Use pnpm, never npm.\n",
    ),
    ("STANDARDS.md", "# Standards\n\n- Write tests for new code.\n- Keep commits small.\n"),
    ("SOUL.md", "# Persona\n\n- Name: Assistant\n- Role: software engineering partner\n- Style: direct\n"),
    ("USER.md", "# Profile\n\n- Timezone: UTC\n\n## Background\n\nBuilds web services.\n"),
    ("TOOLS.md", "# Tools\n\nUse `gh` for pull requests.\n"),
    ("defaults/AGENTS.md", "# Agent rules\n\nA newer copy, which the earlier installer never put to use.\n"),
    ("guides/E2E-DELIVERY.md", "# Delivery\n\n1. Plan.\n2. Build and test.\n3. Open a pull request.\n"),
    ("guides/our-releases.md", "# Releases\n\nRelease on weekdays, from a tag.\n"),
    ("runtime/claude/RUNTIME.md", "# Claude\n\nUse the sequential-thinking server to plan.\n"),
    ("tools/qa-hook.sh", "#!/bin/sh\nexec npm test\n"),
    ("skills-local/triage/SKILL.md", "# Triage\n\nLabel each new issue.\n"),
    ("fleet/roster.yaml", "agents: []\n"),
    ("credentials.json", "{}\n"),
    ("memory/notes.md", "# Notes\n"),
    ("sources/README.md", "# Sources\n"),
];

pub(crate) fn context() -> Context {
    let env = [("HOME".to_owned(), "/home/you".to_owned())].into();
    Context { home: Some(HOME.into()), env, cwd: "/".into(), ..Context::default() }
}

fn holding<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> MemoryFs {
    let memory = MemoryFs::default();
    for (path, text) in files {
        memory.insert(Path::new(HOME).join(path), file_node(text.as_bytes()));
    }
    memory
}

/// Makes a home as `mosaic init` leaves it, and adds an overlay, an example policy, items and a scoped pack.
pub(crate) fn new_home() -> Result<HomeCopy> {
    let mut files = vec![("SOUL.local.md", OVERLAY)];
    for path in ADOPTED {
        files.push((path, builtin::embedded_text(&format!("examples/{path}"))?));
    }
    let memory = holding(files.into_iter().chain(IN_USE));
    let context = Context { cwd: PROJECT.into(), ..context() };
    let store = Store::open(&memory, &context, &|_| {})?;
    InitRequest { timezone: Some("UTC".to_owned()), ..InitRequest::default() }.run(&store)?;
    let when_dir = vec![PROJECT.to_owned()];
    PackAddRequest { source: "/acme".to_owned(), when_dir, ..PackAddRequest::default() }.run(&store)?;
    store.read(HomeCopy::of)
}

pub(crate) fn version_2() -> MemoryFs {
    holding(VERSION_2)
}
