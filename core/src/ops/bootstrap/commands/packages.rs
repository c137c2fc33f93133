//! The scripts in `package.json` and `composer.json`.

use serde_json::Value;

use super::project::{Commands, Project};
use super::tasks::{Task, Tasks};

/// Each package manager, and a file that only it leaves.
const SIGNS: [(&str, &str); 7] = [
    ("pnpm", "pnpm-lock.yaml"),
    ("pnpm", "pnpm-workspace.yaml"),
    ("yarn", "yarn.lock"),
    ("yarn", ".yarnrc.yml"),
    ("bun", "bun.lock"),
    ("bun", "bun.lockb"),
    ("npm", "package-lock.json"),
];

/// A job, the package that does it in a PHP project without a script for it, and its command.
const PHP_TOOLS: [(&str, &str, &str); 4] = [
    ("Test", "pestphp/pest", "vendor/bin/pest"),
    ("Test", "phpunit/phpunit", "vendor/bin/phpunit"),
    ("Lint", "squizlabs/php_codesniffer", "vendor/bin/phpcs"),
    ("Types", "phpstan/phpstan", "vendor/bin/phpstan analyse"),
];

pub(super) fn node(project: &Project) -> Commands {
    let mut tasks = scripts(&project.json("package.json"));
    // `npm init` writes a test script that only fails.
    tasks.0.retain(|_, task| !task.script.contains("no test specified"));
    if tasks.0.is_empty() {
        return Commands::new();
    }
    // A member of a workspace has no lock file of its own, and goes by the one at the top.
    let tops = project.and_above().skip(1).filter(|above| {
        above.has("pnpm-workspace.yaml") || !above.json("package.json")["workspaces"].is_null()
    });
    let tool = [*project].into_iter().chain(tops).find_map(|folder| manager(&folder)).unwrap_or("npm");
    // `bun test` is Bun's own runner, and not the script.
    tasks.commands(project, "package.json", |name| match name {
        "test" if tool != "bun" => format!("{tool} test"),
        _ => format!("{tool} run {name}"),
    })
}

fn manager(folder: &Project) -> Option<&'static str> {
    let manifest = folder.json("package.json");
    let declared = manifest["packageManager"].as_str().and_then(|tool| tool.split('@').next());
    let in_use =
        |(tool, sign): &(&str, &str)| declared.map_or_else(|| folder.has(sign), |name| name == *tool);
    SIGNS.into_iter().find(in_use).map(|(tool, _)| tool)
}

pub(super) fn composer(project: &Project) -> Commands {
    let manifest = project.json("composer.json");
    let mut commands =
        scripts(&manifest).commands(project, "composer.json", |name| format!("composer {name}"));
    for (job, package, command) in PHP_TOOLS {
        if manifest["require-dev"][package].is_string() && commands.iter().all(|(known, _)| *known != job) {
            commands.push((job, command.to_owned()));
        }
    }
    if commands.is_empty() && manifest.is_object() {
        project.notify("composer.json", "composer.json shows no command to build or test with");
    }
    commands
}

/// Composer also takes a list of commands, of which `@name` runs another script.
fn scripts(manifest: &Value) -> Tasks {
    let task = |script: &Value| {
        let lines = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
        let lines: Vec<_> = lines.iter().filter_map(Value::as_str).collect();
        let needs =
            lines.iter().filter_map(|line| Some(line.strip_prefix('@')?.split(' ').next()?.to_owned()));
        Task { needs: needs.collect(), script: lines.join("\n"), requires_a_value: false }
    };
    let all = manifest["scripts"].as_object().into_iter().flatten();
    Tasks(all.map(|(name, script)| (name.clone(), task(script))).collect())
}
