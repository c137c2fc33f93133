//! The named tasks of a runner or a package manager, and which of them end. An agent would wait for ever on one
//! that watches files.

use std::collections::{BTreeMap, BTreeSet};

use super::project::{Commands, JOBS, Project};

/// These programs and options run until they are stopped.
const WATCHERS: [&str; 16] = [
    "watchexec",
    "cargo-watch",
    "bacon",
    "nodemon",
    "chokidar",
    "onchange",
    "entr",
    "fswatch",
    "inotifywait",
    "ptw",
    "pytest-watch",
    "--watch",
    "--watchAll",
    "--watch=true",
    "--looponfail",
    "--continuous",
];
/// These programs watch when they are given `watch` or `-w`.
const MAY_WATCH: [&str; 11] =
    ["cargo", "dotnet", "tsc", "tsx", "vitest", "vite", "mocha", "rollup", "webpack", "sass", "ava"];
/// These programs run other tasks, by name.
const RUNNERS: [&str; 12] = [
    "just",
    "make",
    "MAKE",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "composer",
    "run-s",
    "run-p",
    "npm-run-all",
    "concurrently",
];
/// A project whose usual task watches often has one with such an ending that does not.
const ONCE: [&str; 7] = ["", ":run", ":ci", ":once", "-run", "-ci", "-once"];

#[derive(Default)]
pub(super) struct Task {
    /// The names of the tasks that run before it.
    pub needs: Vec<String>,
    pub script: String,
    pub requires_a_value: bool,
}

#[derive(Default)]
pub(super) struct Tasks(pub BTreeMap<String, Task>);

impl Tasks {
    /// Picks a task for each job. `manifest` names the file that defines them, and `command` spells a call.
    pub(super) fn commands(
        &self,
        project: &Project,
        manifest: &str,
        command: impl Fn(&str) -> String,
    ) -> Commands {
        let pick = |(job, names): &(&'static str, &[&str])| {
            let usable = |name: &str| self.0.get(name).is_some_and(|task| !task.requires_a_value);
            let usual = names.iter().find(|name| usable(name))?;
            let mut variants = ONCE.iter().map(|end| format!("{usual}{end}"));
            let ending = variants.find(|name| usable(name) && !self.watches(name));
            if ending.is_none() {
                let cause =
                    format!("`{}` watches for changes and never ends, so it is left out", command(usual));
                project.notify(manifest, &cause);
            }
            Some((*job, command(&ending?)))
        };
        JOBS.iter().filter_map(pick).collect()
    }

    /// Whether the task, or any that it runs, watches.
    fn watches(&self, name: &str) -> bool {
        let mut seen = BTreeSet::from([name]);
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            let Some(task) = self.0.get(name) else { continue };
            let mut called: Vec<_> = task.needs.iter().map(String::as_str).collect();
            for words in simple_commands(&task.script) {
                if is_watching(&words) {
                    return true;
                }
                called.extend(words.into_iter().skip_while(|word| !RUNNERS.contains(word)).skip(1));
            }
            pending.extend(called.into_iter().filter(|name| seen.insert(name)));
        }
        false
    }
}

/// Splits a script roughly, since it is only searched for telling words.
fn simple_commands(script: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = script.lines().filter_map(|line| line.split('#').next());
    let commands = lines.flat_map(|line| line.split([';', '&', '|'])).map(|command| {
        let words = command.split(|c: char| c.is_whitespace() || "\"'$(){}@".contains(c));
        words.filter_map(|word| word.rsplit('/').next()).filter(|word| !word.is_empty()).collect::<Vec<_>>()
    });
    commands.filter(|words| !matches!(words.first(), Some(&("echo" | "printf"))))
}

fn is_watching(words: &[&str]) -> bool {
    let is_switched_off = words.windows(2).any(|pair| pair[0].starts_with("--watch") && pair[1] == "false");
    let mut arguments = words.iter().skip_while(|word| !MAY_WATCH.contains(word));
    (words.iter().any(|word| WATCHERS.contains(word)) && !is_switched_off)
        || matches!(words, ["watch", ..] | ["while", "true" | ":"])
        || arguments.any(|word| ["watch", "-w"].contains(word))
}
