//! The switches that stand in a launch's way. It reads only the rows that a launch cannot simply outrank.

use super::fault::{Fault, is_refused};
use super::server_notices;
use crate::base::context::Context;
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::driver::Driver;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::routes::{Launch, Payload};
use crate::harness::driver::scene::Scene;
use crate::{Code, Error, Result};

/// Has the harness choose its route in view of the switches, and then says what the launch goes without.
pub(crate) fn route(
    driver: &Driver,
    config_dir: &ConfigDir,
    payload: &Payload,
    launch: &mut Launch,
) -> Result<()> {
    let scene = Scene::new(config_dir, &launch.args, launch.linked);
    let switches = driver.switches.iter().filter(|switch| switch.counts_in(launch.version.as_ref()));
    let blockers = scene.blockers(switches.filter(|switch| switch.launched.is_some()));
    let problems = scene.into_problems();
    launch.blockers = blockers;
    driver.routes.launch(config_dir, payload, launch)?;
    if !launch.converses {
        return Ok(());
    }
    if let Some(fault) = launch.blockers.iter().find(|blocker| is_refused(blocker)).map(Fault::of) {
        let hint = format!("remove the setting, or run `{}` itself to do without", driver.facts.program);
        let error =
            Error::new(Code::InvalidValue, format!("{}, and a launch cannot override that", fault.cause));
        return Err(Error { path: fault.path, ..error.hint(hint) });
    }
    launch.notices.extend(server_notices::left_out(driver.servers, payload));
    launch.notices.extend(server_notices::unset_variables(driver.servers, payload, config_dir.context));
    let faults = launch.blockers.iter().map(Fault::of).filter(|fault| fault.launched.any());
    launch.notices.extend(faults.map(|fault| going_without(fault, config_dir.context)));
    launch.notices.extend(problems.into_iter().map(|problem| Notice {
        code: NoticeCode::Delivery,
        message: format!("cannot tell whether a setting switches the guard off: {problem}"),
        path: problem.path,
    }));
    Ok(())
}

fn going_without(fault: Fault, context: &Context) -> Notice {
    let lost = match (fault.launched.contract, fault.launched.guard) {
        (true, true) => "the contract is not delivered and the guard is off",
        (true, false) => "the contract is not delivered",
        (false, _) => "the guard is off",
    };
    let message = format!("{lost} in this session: {}", fault.describe(context));
    Notice { code: NoticeCode::Delivery, message, path: fault.path }
}
