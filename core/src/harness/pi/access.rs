//! Pi has no permissions, so there is nothing to grant.

use serde_json::json;

use crate::harness::driver::access::AccessRoute;
use crate::harness::driver::probe::ScriptedCall;

pub(super) static ACCESS: AccessRoute =
    AccessRoute::unrestricted(|path| ScriptedCall::new("read", json!({"path": path})));
