//! airbnb-gateway: runs a host's own Airbnb account through a real Chrome, and proves every write.
//!
//! `docs/architecture.md` maps the modules. The public surface is the command line, the REST API and MCP.

mod api;
mod browser;
mod cli;
mod console;
mod domain;
mod evidence;
mod mcp;
mod operations;
mod pages;
mod practice;
mod runtime;
mod selectors;
mod store;
#[cfg(test)]
mod tests;
mod wire;

fn main() -> std::process::ExitCode {
    cli::main()
}
