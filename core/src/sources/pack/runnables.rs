//! What in a pack would run a program or send something, and so stays off until the user agrees.

use std::path::Path;

use super::manifests::PACK_FILE;
use super::parts::NO_HOOKS;
use super::selection::PackContent;
use crate::base::text::Document;
use crate::base::text::front_matter::FrontMatter;
use crate::home::catalog::template::{self, Segment};
use crate::home::catalog::walk::is_markdown;
use crate::home::catalog::{REVIEWED_FIELDS, SKILL_FILE};
use crate::home::layout::{AGENTS, COMMANDS, GUIDES, INSTRUCTIONS, POLICY};
use crate::home::mcp_server::McpServer;
use crate::home::packs::receipt::{LeftOut, Runnable, RunnableKind};

/// Returns them in order, with the hooks that front matter declares, which never run.
pub(super) fn find(content: &PackContent) -> (Vec<Runnable>, Vec<LeftOut>) {
    let runnable = |kind, name: &str, detail: String| Runnable { kind, name: name.to_owned(), detail };
    let mut runs: Vec<_> = content
        .servers
        .iter()
        .map(|(name, server)| runnable(RunnableKind::Server, name, describe(server)))
        .collect();
    let mut hooks = Vec::new();
    let mut scripts = Vec::new();
    for (path, file) in &content.files {
        let top = path.as_str().split('/').next().unwrap_or_default();
        if !is_markdown(path.as_str()) {
            let is_inert = [POLICY, GUIDES, INSTRUCTIONS, PACK_FILE].contains(&top) || top.starts_with('.');
            scripts.extend((!is_inert).then_some((path, file)));
        } else if [COMMANDS, AGENTS].contains(&top) || path.name() == SKILL_FILE {
            let text = Document::decode_lossy(file.bytes()).into_text();
            let front = FrontMatter::of(&text, Path::new("")).unwrap_or_default();
            for segment in template::segments(&text[front.body_start..]).into_iter().filter(|_| top != AGENTS)
            {
                if let Segment::Shell(command) = segment {
                    runs.push(runnable(RunnableKind::InlineShell, path.as_str(), command.to_owned()));
                }
            }
            for (field, value) in front
                .fields
                .iter()
                .filter(|(field, value)| REVIEWED_FIELDS.contains(&field.as_str()) && !value.is_null())
            {
                let kind =
                    if field == "mcpServers" { RunnableKind::Server } else { RunnableKind::ApprovedTools };
                let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                runs.push(runnable(kind, path.as_str(), format!("{field}: {value}")));
            }
            if front.fields.get("hooks").is_some_and(|hooks| !hooks.is_null()) {
                hooks.push(LeftOut { path: format!("{path} (hooks)"), reason: NO_HOOKS.to_owned() });
            }
        }
    }
    // A command that stays the same may start a script that has changed.
    if !runs.is_empty() {
        runs.extend(
            scripts
                .iter()
                .map(|(path, file)| runnable(RunnableKind::Script, path.as_str(), file.digest().to_string())),
        );
    }
    runs.sort();
    runs.dedup();
    (runs, hooks)
}

/// Says all that a server does: a variable that a header names is sent to its URL.
fn describe(server: &McpServer) -> String {
    match &server.url {
        Some(url) => {
            let headers = server.headers.iter().map(|(name, value)| format!(", sending {name}: {value}"));
            format!("{url}{}", headers.collect::<String>())
        }
        None => {
            let variables =
                server.env.iter().map(|(name, value)| format!("{name}={} ", shell_words::quote(value)));
            variables.collect::<String>()
                + &shell_words::join([&server.command].into_iter().chain(&server.args))
        }
    }
}
