#![cfg(unix)]

mod fixtures;
