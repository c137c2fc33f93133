//! Starts the real harnesses, which `scripts/harnesses` installs, against the recorder of `mosaic verify`.
//!
//! A start costs up to several seconds, so each one here proves several things.

#![cfg(target_os = "linux")]

#[macro_use]
mod support;

mod access;
mod agreement;
mod assets;
mod bootstrap;
mod copilot;
mod delivery;
mod doctor;
mod dotfiles;
mod elsewhere;
mod guard;
mod import;
mod link;
mod mcp;
mod packs;
#[path = "../pages/mod.rs"]
mod pages;
mod qwen;
mod releases;
mod remote_mcp;
mod safeguards;
mod verify;
mod walkthrough;
