//! Fixwright repairs a failed browser script, proves the repair by running it, and delivers it.
//!
//! Start reading at `pipeline/mod.rs`. `docs/architecture.md` has the module map.

// The future of a whole case nests deeper than the compiler follows by default.
#![recursion_limit = "256"]

mod agent;
mod anthropic;
mod app_diff;
mod baseline;
mod binding;
mod change;
mod cli;
mod config;
mod controls;
#[cfg(test)]
mod declarations;
mod delivery;
mod details;
mod error;
mod event;
mod evidence;
mod files;
#[cfg(test)]
mod fuzz;
mod git;
mod github;
mod guard;
mod history;
mod http;
#[cfg(test)]
mod layers;
mod lock;
mod matcher;
mod mcp;
#[doc(hidden)]
pub mod measure;
mod page;
mod pipeline;
mod platform;
mod playwright;
mod process;
mod race;
mod redact;
mod repair;
#[cfg(test)]
mod replay;
mod report;
mod runner;
mod scheduler;
mod script;
mod source;
mod text;
mod threads;
mod triage;
mod types;
mod verify;
mod workspace;
