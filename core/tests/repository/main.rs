//! Sweeps over `bootstrap`, and the limits and cost of the checks. The conformance fixtures hold the single cases.

mod bootstrap;
mod cost;
#[path = "../reliability/disk.rs"]
#[allow(dead_code)]
mod disk;
mod limits;
mod machine;
#[path = "../reliability/sim.rs"]
#[allow(dead_code)]
mod sim;
