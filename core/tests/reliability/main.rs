//! Nothing is ever lost: the store under failures, kills, power cuts, damage and random use.
//! `docs/reliability.md` states the fault model.
#![allow(clippy::disallowed_macros, reason = "the counts in the docs are printed here")]

mod crashes;
mod damage;
mod disk;
mod explore;
mod letter_case;
mod limits;
mod properties;
mod races;
mod ready;
mod scenarios;
mod sim;
mod world;
