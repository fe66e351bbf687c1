//! The log, on standard error.

use std::io::IsTerminal;

use tracing_subscriber::{EnvFilter, filter::filter_fn, fmt, prelude::*};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn start(format: Format, is_serving: bool) {
    let level = if is_serving { "warn,airbnb_gateway=info" } else { "warn" };
    let wanted = EnvFilter::try_from_env("AIRBNB_GATEWAY_LOG").unwrap_or_else(|_| level.into());
    // Libraries log whole messages and pages, and with them what guests wrote.
    let only_ours = filter_fn(|line| line.target().starts_with(env!("CARGO_CRATE_NAME")));
    let lines = fmt::layer().with_target(false).with_writer(std::io::stderr);
    let lines = match format {
        Format::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        Format::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(wanted).with(only_ours).init();
}
