//! Links over a file system in memory. The conformance fixtures hold the single cases; these are the sweeps.

#[path = "../reliability/disk.rs"]
#[allow(dead_code)]
mod disk;
mod faults;
mod history;
mod imports;
mod interruptions;
mod machine;
mod mixed_versions;
mod owners;
mod portability;
mod released;
mod round_trips;
#[path = "../reliability/sim.rs"]
#[allow(dead_code)]
mod sim;
mod status;
