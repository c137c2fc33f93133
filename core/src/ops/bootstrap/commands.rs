//! A repository's build and test commands, as its manifests show them. No text of theirs is copied.

use std::path::Path;

use serde_json::Value;

use crate::base::fs::{self, Fs};
use crate::base::text;

/// What a command is for, and the names that scripts and targets with that job usually have.
const JOBS: [(&str, &[&str]); 5] = [
    ("Build", &["build"]),
    ("Test", &["test", "tests"]),
    ("Lint", &["lint"]),
    ("Types", &["typecheck", "type-check"]),
    ("Check", &["check"]),
];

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

type Commands = Vec<(&'static str, String)>;

struct Project<'a> {
    fs: &'a dyn Fs,
    dir: &'a Path,
}

/// Describes the commands as a Markdown list. A task runner's target is preferred, since it is the
/// repository's own way to do the job.
pub(crate) fn describe(fs: &dyn Fs, dir: &Path) -> String {
    let project = Project { fs, dir };
    let runners = [
        project.targets("just", &["justfile", "Justfile"]),
        project.targets("make", &["Makefile", "makefile"]),
    ];
    let others = [project.tools(), project.node(), project.python()].concat();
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

fn named(has: impl Fn(&str) -> bool, command: impl Fn(&str) -> String) -> Commands {
    JOBS.iter()
        .filter_map(|(job, names)| Some((*job, command(names.iter().find(|name| has(name))?))))
        .collect()
}

impl Project<'_> {
    fn has(&self, name: &str) -> bool {
        fs::exists(self.fs, &self.dir.join(name)) == Ok(true)
    }

    /// A manifest that cannot be read shows no commands.
    fn text(&self, name: &str) -> String {
        text::read(self.fs, &self.dir.join(name)).ok().flatten().unwrap_or_default()
    }

    fn tools(&self) -> Commands {
        let mut found: Vec<_> = TOOLS
            .iter()
            .filter(|(manifest, wrapper, _)| self.has(manifest) && wrapper.is_none_or(|name| self.has(name)))
            .collect();
        found.dedup_by_key(|(manifest, ..)| *manifest);
        let by_job = found.into_iter().flat_map(|(.., commands)| JOBS.iter().zip(*commands));
        by_job.map(|((job, _), command)| (*job, (*command).to_owned())).collect()
    }

    fn targets(&self, runner: &str, files: &[&str]) -> Commands {
        let text: String = files.iter().map(|name| self.text(name)).collect();
        let defines = |line: &str, name: &str| {
            let Some((head, rest)) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t'])) else {
                return false;
            };
            // A `just` recipe may start with `@` and have parameters. One that requires a value is left out.
            let mut words = head.trim_start_matches('@').split_whitespace();
            let is_optional =
                |word: &str| runner == "just" && (word.starts_with('*') || word.find('=') > Some(0));
            words.next() == Some(name) && words.all(is_optional) && !rest.starts_with('=')
        };
        named(|name| text.lines().any(|line| defines(line, name)), |name| format!("{runner} {name}"))
    }

    fn node(&self) -> Commands {
        let manifest: Value = serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let declared = manifest["packageManager"].as_str().and_then(|tool| tool.split('@').next());
        let locks =
            [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("bun", "bun.lock"), ("bun", "bun.lockb")];
        let in_use = |(tool, lock): &(&str, &str)| {
            declared.map_or_else(|| self.has(lock), |declared| declared == *tool)
        };
        let tool = locks.into_iter().find(in_use).map_or("npm", |(tool, _)| tool);
        // `npm init` writes a test script that only fails.
        let has = |name: &str| {
            manifest["scripts"][name].as_str().is_some_and(|script| !script.contains("no test specified"))
        };
        // `bun test` is Bun's own runner, and not the script.
        named(has, |name| {
            if name == "test" && tool != "bun" {
                format!("{tool} test")
            } else {
                format!("{tool} run {name}")
            }
        })
    }

    fn python(&self) -> Commands {
        let manifests =
            ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
        let text: String = manifests.iter().map(|name| self.text(name)).collect();
        let locks = [("uv.lock", "uv run "), ("poetry.lock", "poetry run "), ("pdm.lock", "pdm run ")];
        let prefix = locks.into_iter().find(|(lock, _)| self.has(lock)).map_or("", |(_, prefix)| prefix);
        let tools = [
            ("Test", "pytest", "pytest.ini", ""),
            ("Lint", "ruff", "ruff.toml", " check"),
            ("Types", "mypy", "mypy.ini", " ."),
        ];
        let in_use = |tool: &str, own: &str| {
            self.has(own) || text.split(|c: char| !c.is_alphanumeric()).any(|word| word == tool)
        };
        let found = tools.into_iter().filter(|(_, tool, own, _)| in_use(tool, own));
        found.map(|(job, tool, _, arguments)| (job, format!("{prefix}{tool}{arguments}"))).collect()
    }
}
