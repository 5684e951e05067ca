//! Fixwright repairs a failed browser script, proves the repair by running it, and delivers it.
//!
//! Start reading at `fixing/way.rs`. `docs/architecture.md` has the module map.

mod agent;
mod anthropic;
mod baseline;
mod binding;
mod change;
mod cli;
mod config;
mod controls;
mod delivery;
mod details;
mod error;
mod event;
mod evidence;
mod files;
mod fixing;
#[cfg(test)]
mod fuzz;
mod git;
mod github;
mod guard;
mod healer;
mod http;
mod lock;
mod mcp;
#[doc(hidden)]
pub mod measure;
mod page;
mod platform;
mod process;
mod redact;
mod runner;
mod script;
mod source;
mod text;
mod threads;
mod triage;
mod types;
mod workspace;
