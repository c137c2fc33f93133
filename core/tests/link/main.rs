//! Links over a file system in memory. The conformance fixtures hold the single cases; these are the sweeps.

#[path = "../reliability/disk.rs"]
#[allow(dead_code)]
mod disk;
mod interruptions;
mod machine;
mod mixed_versions;
mod round_trips;
#[path = "../reliability/sim.rs"]
#[allow(dead_code)]
mod sim;
mod status;
