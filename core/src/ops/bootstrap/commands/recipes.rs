//! The recipes of `just` and the targets of `make`.

use super::project::{Commands, Project};
use super::tasks::Tasks;

pub(super) fn just(project: &Project) -> Commands {
    commands(project, "just", &["justfile", "Justfile", ".justfile"])
}

pub(super) fn make(project: &Project) -> Commands {
    commands(project, "make", &["GNUmakefile", "makefile", "Makefile"])
}

/// The runner reads the first of `files` that is there.
fn commands(project: &Project, runner: &str, files: &[&str]) -> Commands {
    let Some(file) = files.iter().find(|name| project.has(name)) else { return Commands::new() };
    tasks(&project.text(file), runner == "just").commands(project, file, |name| format!("{runner} {name}"))
}

fn tasks(text: &str, is_just: bool) -> Tasks {
    let mut tasks = Tasks::default();
    let mut current = None;
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        if line.starts_with([' ', '\t']) {
            if let Some(task) = current.and_then(|name| tasks.0.get_mut(name)) {
                task.script.extend([line, "\n"]);
            }
            continue;
        }
        let head = line.split_once(':').filter(|(_, rest)| !rest.trim_start_matches(':').starts_with('='));
        let Some((head, rest)) = head else { continue };
        // A `just` recipe may start with `@` and have parameters. A rule of `make` may name several targets.
        let mut words = head.trim_start_matches('@').split_whitespace();
        current = words.next().filter(|_| is_just || !head.contains('='));
        let Some(name) = current else { continue };
        let (needs, script) = rest.split_once(';').unwrap_or((rest, ""));
        let task = tasks.0.entry(name.to_owned()).or_default();
        let needs = needs.split('#').next().unwrap_or_default();
        task.needs
            .extend(needs.split([' ', '\t', '(', ')']).filter(|name| !name.is_empty()).map(str::to_owned));
        task.script.extend([script, "\n"]);
        if is_just {
            task.requires_a_value = !words.all(|word| word.starts_with('*') || word.find('=') > Some(0));
        } else {
            words.for_each(|other| tasks.0.entry(other.to_owned()).or_default().needs.push(name.to_owned()));
        }
    }
    tasks
}
