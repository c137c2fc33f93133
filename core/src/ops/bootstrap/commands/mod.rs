//! A repository's build and test commands, as its manifests show them. No text of theirs is copied.

mod packages;
mod project;
mod python;
mod recipes;
mod tasks;

use std::path::Path;

use self::project::{Commands, JOBS, Project};
use crate::home::store::Store;

/// Tools whose commands follow from a file being there. The first match for a manifest wins.
const TOOLS: [(&str, Option<&str>, &[&str]); 11] = [
    ("Cargo.toml", None, &["cargo build", "cargo test", "cargo clippy"]),
    ("go.mod", None, &["go build ./...", "go test ./...", "go vet ./..."]),
    ("pom.xml", Some("mvnw"), &["./mvnw package", "./mvnw test"]),
    ("pom.xml", None, &["mvn package", "mvn test"]),
    ("build.gradle", Some("gradlew"), &["./gradlew build", "./gradlew test"]),
    ("build.gradle", None, &["gradle build", "gradle test"]),
    ("build.gradle.kts", Some("gradlew"), &["./gradlew build", "./gradlew test"]),
    ("build.gradle.kts", None, &["gradle build", "gradle test"]),
    ("CMakeLists.txt", None, &["cmake -B build && cmake --build build", "ctest --test-dir build"]),
    ("mix.exs", None, &["mix compile", "mix test"]),
    ("Package.swift", None, &["swift build", "swift test"]),
];

/// These belong to tools whose commands Mosaic does not know.
const OTHER_MANIFESTS: [&str; 9] = [
    "Gemfile",
    "deno.json",
    "deno.jsonc",
    "Taskfile.yml",
    "build.zig",
    "pubspec.yaml",
    "build.sbt",
    "meson.build",
    "MODULE.bazel",
];

/// Describes the commands as a Markdown list. A task runner's target is preferred, since it is the
/// repository's own way to do the job.
pub(super) fn describe(store: &Store, dir: &Path) -> String {
    let project = Project::at(store, dir);
    let runners = [recipes::just(&project), recipes::make(&project)];
    let others =
        [tools(&project), packages::node(&project), packages::composer(&project), python::commands(&project)]
            .concat();
    for name in OTHER_MANIFESTS.into_iter().filter(|name| project.has(name)) {
        project.notify(name, &format!("Mosaic does not know the commands that go with {name}"));
    }
    let line = |(job, _): &(&str, _)| {
        let found = runners
            .iter()
            .chain([&others])
            .find(|commands| commands.iter().any(|(known, _)| known == job))?;
        let quoted =
            found.iter().filter(|(known, _)| known == job).map(|(_, command)| format!("`{command}`"));
        Some(format!("- {job}: {}", quoted.collect::<Vec<_>>().join(", ")))
    };
    match JOBS.iter().filter_map(line).collect::<Vec<_>>() {
        lines if lines.is_empty() => {
            "None is recorded yet. When you find how to build and test, write it here.".to_owned()
        }
        lines => lines.join("\n"),
    }
}

fn tools(project: &Project) -> Commands {
    let mut found: Vec<_> = (TOOLS.iter().filter(|(manifest, ..)| project.has(manifest)))
        .filter_map(|(manifest, wrapper, commands)| {
            // A build of several modules has one wrapper, at its top.
            let steps_up =
                wrapper.map_or(Some(0), |name| project.and_above().position(|folder| folder.has(name)))?;
            Some((*manifest, steps_up, *commands))
        })
        .collect();
    found.dedup_by_key(|(manifest, ..)| *manifest);
    let by_job = found.into_iter().flat_map(|(manifest, steps_up, commands)| {
        let options =
            if manifest == "Cargo.toml" && is_package_and_workspace(project) { " --workspace" } else { "" };
        JOBS.iter().zip(commands).map(move |((job, _), command)| match command.strip_prefix("./") {
            Some(wrapped) if steps_up > 0 => (*job, format!("{}{wrapped}", "../".repeat(steps_up))),
            _ => (*job, format!("{command}{options}")),
        })
    });
    by_job.collect()
}

/// There, Cargo would leave the other members out.
fn is_package_and_workspace(project: &Project) -> bool {
    let manifest = project.toml("Cargo.toml");
    manifest["package"].is_object() && manifest["workspace"]["members"].is_array()
}
