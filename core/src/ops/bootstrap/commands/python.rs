//! The tools that a Python project names, run as its environment's manager runs them.

use super::project::{Commands, Project};

const PYPROJECT: &str = "pyproject.toml";
const MANIFESTS: [&str; 6] =
    [PYPROJECT, "setup.cfg", "tox.ini", "Pipfile", "requirements.txt", "requirements-dev.txt"];
/// Each manager, and a file that only it leaves. A lock file says more than a table in `pyproject.toml`.
const MANAGERS: [(&str, &str); 5] = [
    ("uv", "uv.lock"),
    ("poetry", "poetry.lock"),
    ("pdm", "pdm.lock"),
    ("pipenv", "Pipfile"),
    ("uv", "uv.toml"),
];
/// With one of these settings, mypy knows what to check, and a path on its command line would override that.
const MYPY_TARGETS: [&str; 3] = ["files", "packages", "modules"];

pub(super) fn commands(project: &Project) -> Commands {
    let text: String = MANIFESTS.iter().map(|name| project.text(name)).collect();
    let in_use = |tool: &str, own: &[&str]| {
        own.iter().any(|name| project.has(name))
            || text.split(|c: char| !c.is_alphanumeric()).any(|word| word == tool)
    };
    let tools: [(&str, &str, &[&str], &str); 3] = [
        ("Test", "pytest", &["pytest.ini"], ""),
        ("Lint", "ruff", &["ruff.toml", ".ruff.toml"], " check"),
        ("Types", "mypy", &["mypy.ini", ".mypy.ini"], if mypy_has_targets(project) { "" } else { " ." }),
    ];
    let found = tools.into_iter().filter(|(_, tool, own, _)| in_use(tool, own));
    found
        .map(|(job, tool, _, arguments)| match manager(project) {
            Some(manager) => (job, format!("{manager} run {tool}{arguments}")),
            None => (job, format!("{tool}{arguments}")),
        })
        .collect()
}

fn manager(project: &Project) -> Option<&'static str> {
    let by_file = MANAGERS.into_iter().find(|(_, sign)| project.has(sign)).map(|(manager, _)| manager);
    let tools = &project.toml(PYPROJECT)["tool"];
    // PDM's other tables only set up its build backend, which any manager may use.
    let tables =
        [("uv", &tools["uv"]), ("poetry", &tools["poetry"]), ("pdm", &tools["pdm"]["dev-dependencies"])];
    let by_table = || tables.into_iter().find(|(_, table)| table.is_object()).map(|(manager, _)| manager);
    let is_workspace = |above: Project| above.toml(PYPROJECT)["tool"]["uv"]["workspace"].is_object();
    by_file.or_else(by_table).or_else(|| project.and_above().any(is_workspace).then_some("uv"))
}

fn mypy_has_targets(project: &Project) -> bool {
    let in_ini = |name: &str| {
        let text = project.text(name);
        let section = text.lines().skip_while(|line| line.trim() != "[mypy]").skip(1);
        let mut keys = section
            .take_while(|line| !line.starts_with('['))
            .filter_map(|line| line.split(['=', ':']).next());
        keys.any(|key| MYPY_TARGETS.contains(&key.trim()))
    };
    let settings = &project.toml(PYPROJECT)["tool"]["mypy"];
    MYPY_TARGETS.iter().any(|key| !settings[key].is_null())
        || ["mypy.ini", ".mypy.ini", "setup.cfg"].into_iter().any(in_ini)
}
