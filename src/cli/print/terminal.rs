//! Printing text that a guest, a file or a server wrote, so that it cannot steer the terminal.

use std::io::{self, IsTerminal, Write};

use console::Style;
use serde_json::Value;

use crate::domain::harmless_lines;

/// To standard output, as it is. It is no error that `head` has seen enough.
pub fn raw(bytes: &[u8]) -> io::Result<()> {
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn print(text: impl AsRef<str>) -> io::Result<()> {
    styled(text, &Style::new())
}

/// The style shows only on a terminal.
pub fn styled(text: impl AsRef<str>, style: &Style) -> io::Result<()> {
    raw(format!("{}\n", style.apply_to(harmless_lines(text.as_ref()))).as_bytes())
}

pub fn json(value: &Value) -> io::Result<()> {
    print(format!("{value:#}"))
}

/// To standard error.
pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", harmless_lines(text.as_ref()));
}

/// The colour of a state.
pub fn tone(state: &str) -> Style {
    match state {
        "confirmed" | "ready" | "open" | "current" | "up" | "sent" => Style::new().green(),
        "unconfirmed" | "failed" | "partial" | "aborted" | "signed_out" | "challenged" | "node_down"
        | "down" | "needs_a_person" => Style::new().red(),
        "drafted" | "approved" | "attempted" | "unread" | "waiting" | "paused" | "requested" | "blocked" => {
            Style::new().yellow()
        }
        _ => Style::new(),
    }
}

/// Whether a person sees what is printed, and can answer.
pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub fn ask(question: &str) -> io::Result<String> {
    eprint!("{question} ");
    io::stdin().lines().next().unwrap_or(Ok(String::new()))
}
