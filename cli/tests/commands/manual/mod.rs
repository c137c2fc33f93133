//! The manual's task pages. The walkthrough and the page on dotfiles need real harnesses, and are in `live`.
#![cfg(target_os = "linux")]

mod adopting;
mod containers_and_ci;
mod links;
mod rescue;
mod teams;
