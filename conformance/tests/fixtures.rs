//! Makes each fixture a test of its own, named `AREA/NAME`.

#[cfg(unix)]
fn main() -> anyhow::Result<std::process::ExitCode> {
    use std::sync::{Arc, OnceLock};

    use libtest_mimic::{Arguments, Trial};
    use mosaic_conformance::compare::{check, record};
    use mosaic_conformance::fixture::Fixture;
    use mosaic_conformance::setting;
    use mosaic_conformance::surfaces::Surface;

    let run = if setting("UPDATE").is_some() { record } else { check };
    let surfaces = Arc::new(OnceLock::<Vec<Surface>>::new());
    let trial = |name: String| {
        let surfaces = Arc::clone(&surfaces);
        Trial::test(name.clone(), move || {
            let outcome = Fixture::read(&name).and_then(|fixture| run(&fixture, surfaces.wait()));
            outcome.map_err(|error| format!("{error:#}").into())
        })
    };
    let trials: Vec<_> = Fixture::names()?.into_iter().map(trial).collect();

    // A surface that is not built is reported once, and only if some fixture is going to run.
    let arguments = Arguments::from_args();
    if !arguments.list && trials.iter().any(|trial| !arguments.is_filtered_out(trial)) {
        let chosen = Surface::chosen()?;
        surfaces.get_or_init(|| chosen);
    }
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}

#[cfg(not(unix))]
fn main() {}
