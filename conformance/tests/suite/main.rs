#![cfg(unix)]

mod differential;
mod findings;
mod fixtures;
mod language;
