//! Saying which MCP servers a start goes without.

use crate::base::context::Context;
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::driver::fit::Fit;
use crate::harness::driver::routes::Payload;
use crate::harness::driver::servers::ServerRoute;

/// Names each faulty server, and each header that the harness cannot send.
pub(super) fn left_out(route: &ServerRoute, payload: &Payload) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (name, fault) in &payload.server_faults {
        let hint = fault.hint.as_deref().map(|hint| format!("; {hint}")).unwrap_or_default();
        let message = format!("the MCP server {name:?} is left out: {}{hint}", fault.message);
        notices.push(Notice { code: NoticeCode::Skipped, message, path: fault.path.clone() });
    }
    for (name, server) in route.among(payload) {
        if let Fit::DeliveredWithout { parts } = route.fit(server) {
            let message = format!("the MCP server {name:?} goes without {}", parts.join(", "));
            notices.push(Notice::new(NoticeCode::Skipped, message));
        }
    }
    notices
}

/// The server is still declared, since a harness's own settings may set the variable.
pub(super) fn unset_variables(route: &ServerRoute, payload: &Payload, context: &Context) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (name, server) in route.among(payload) {
        for variable in server.variables().iter().filter(|variable| context.var(variable).is_none()) {
            let message = format!("the MCP server {name:?} needs the variable {variable}, which is not set");
            notices.push(Notice::new(NoticeCode::Delivery, message));
        }
    }
    notices
}
