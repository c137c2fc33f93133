//! Which tools a subagent may use. A harness that cannot say exactly that says less, never more.

use crate::base::text::front_matter::FrontMatter;

/// Each tool that harnesses have in common, by Claude Code's name, with the names that Copilot's agents use for it.
const COMMON: [(&str, &[&str]); 11] = [
    ("Read", &["view", "codebase", "search/codebase", "readFile", "read/readFile"]),
    ("Grep", &["search", "codebase", "search/codebase"]),
    ("Glob", &["search", "codebase", "search/codebase"]),
    ("Edit", &["MultiEdit", "editFiles", "edit/editFiles"]),
    ("Write", &["editFiles", "edit/editFiles", "createFile", "edit/createFile"]),
    ("Bash", &["shell", "execute", "runCommands", "runInTerminal", "execute/runInTerminal"]),
    ("WebFetch", &["web", "fetch", "web/fetch"]),
    ("WebSearch", &["web"]),
    ("Skill", &[]),
    ("Agent", &["Task"]),
    ("TodoWrite", &["todo", "todos"]),
];

pub(crate) struct ToolLimits {
    /// Without a list, every tool that is not refused is allowed.
    pub allowed: Option<Vec<String>>,
    pub refused: Vec<String>,
}

impl ToolLimits {
    pub(crate) fn of(front: &FrontMatter) -> Self {
        let separators = [',', ' '];
        let mut allowed = front.list("tools", &separators).filter(|names| names != &["*"]);
        let mut refused = front.list("disallowedTools", &separators).unwrap_or_default();
        // OpenCode's agents switch single tools on and off.
        if let Some(switches) = front.fields.get("tools").and_then(|tools| tools.as_object()) {
            let named = |on: bool| {
                switches.iter().filter(move |(_, value)| **value == on).map(|(name, _)| name.clone())
            };
            refused.extend(named(false).filter(|name| name != "*"));
            allowed = switches.get("*").is_some_and(|all| all == false).then(|| named(true).collect());
        }
        if front.line("permissionMode").as_deref() == Some("plan") {
            refused.extend(["Edit", "Write"].map(String::from));
        }
        Self { allowed, refused }
    }

    pub(crate) fn is_unlimited(&self) -> bool {
        self.allowed.is_none() && self.refused.is_empty()
    }

    /// Whether all uses of a common tool are allowed. `Bash(git *)` allows only some, and refuses some.
    pub(crate) fn allows(&self, tool: &str) -> bool {
        let whole = |name: &String| name.split('(').next().is_some_and(|name| is_name_of(tool, name));
        self.allowed.as_ref().is_none_or(|names| names.iter().any(|name| is_name_of(tool, name)))
            && !self.refused.iter().any(whole)
    }

    /// Whether every tool beyond the common ones is allowed, such as those of MCP servers.
    pub(crate) fn allows_others(&self) -> bool {
        let is_common =
            |name: &String| name.split('(').next().is_some_and(|name| common_names(name).next().is_some());
        self.allowed.is_none() && self.refused.iter().all(|name| is_common(name) || name == "NotebookEdit")
    }

    /// Lists the allowed names that mean no common tool, and so something to Claude Code alone.
    pub(crate) fn uncommon(&self) -> impl Iterator<Item = &str> {
        self.allowed.iter().flatten().map(String::as_str).filter(|name| common_names(name).next().is_none())
    }
}

/// Lists the common tools that a name stands for.
pub(crate) fn common_names(name: &str) -> impl Iterator<Item = &'static str> {
    COMMON.iter().map(|(tool, _)| *tool).filter(move |tool| is_name_of(tool, name))
}

fn is_name_of(tool: &str, name: &str) -> bool {
    tool.eq_ignore_ascii_case(name)
        || COMMON.iter().any(|(common, others)| *common == tool && others.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_never_read_as_more_than_it_says() {
        for (yaml, expected, allows_others) in [
            ("tools:", "Read Edit Bash", true),
            ("tools: []", "", false),
            ("tools: Read, Bash(git log *)", "Read", false),
            ("tools: ['codebase', 'edit/editFiles']", "Read Edit", false),
            ("tools:\n  bash: false", "Read Edit", true),
            ("disallowedTools: Bash(rm *), mcp__db", "Read Edit", false),
            ("permissionMode: plan", "Read Bash", true),
        ] {
            let limits =
                ToolLimits::of(&FrontMatter::of(&format!("---\n{yaml}\n---\n"), "/a.md".as_ref()).unwrap());
            let allowed: Vec<_> =
                ["Read", "Edit", "Bash"].into_iter().filter(|tool| limits.allows(tool)).collect();
            assert_eq!(
                (allowed.join(" ").as_str(), limits.allows_others()),
                (expected, allows_others),
                "{yaml}"
            );
        }
    }
}
