//! One operation, for people.

use std::io;

use console::Style;

use super::{
    run_report::{self, Names},
    table::{self, cell, moment},
    terminal,
};
use crate::{
    domain::{Direction, Quote, StepKind, Wording, harmless},
    wire::{CalendarPreview, DryRun, REST, ReadAnswer, Report},
};

pub const COMMANDS: Wording = Wording {
    resolve: " with `airbnb-gateway resolve {id} happened|did-not-happen`",
    retry: " with `airbnb-gateway retry {id}`",
    account: "--account",
    ..REST
};

/// For a table's row.
pub fn summary(operation: &Report) -> String {
    if let Some(summary) = &operation.calendar.summary {
        return summary.clone();
    }
    let guest = operation.guest.clone().unwrap_or_else(|| cell(&operation.thread_id));
    format!("reply to {guest}: {}", table::excerpt(operation.text.as_ref().map_or("", |text| text.as_str())))
}

/// All that an approver agrees to, and how it stands.
pub fn print(operation: &Report) -> io::Result<()> {
    if let Some(text) = &operation.text {
        operation.context.iter().try_for_each(print_quote)?;
        let guest = operation.guest.as_deref().unwrap_or("the guest");
        let time = operation.send_at.map(|at| format!(", to be sent at {}", moment(at))).unwrap_or_default();
        let to = format!("Reply to {guest} (thread {}){time}", cell(&operation.thread_id));
        print_said(&to, text.as_str(), &Style::new().bold().cyan())?;
    } else {
        let numbered = (1_usize..).zip(operation.changes.iter().flatten());
        run_report::changes(&operation.calendar, "#", numbered, &operation.listing_names);
    }
    print_end(operation)
}

pub fn print_quote(Quote { direction, sender, at, text, .. }: &Quote) -> io::Result<()> {
    let style = match direction {
        Direction::Inbound => Style::new().bold(),
        Direction::Outbound => Style::new().cyan(),
        Direction::System => Style::new().dim(),
    };
    let heading = format!("{}  {} ({direction})", moment(*at), cell(sender));
    print_said(&heading, text.as_deref().unwrap_or("(no text)"), &style)
}

/// Every line is marked, so that a guest's line cannot pass for one of ours.
fn print_said(heading: &str, said: &str, style: &Style) -> io::Result<()> {
    terminal::styled(harmless(heading), style)?;
    said.lines().try_for_each(|line| terminal::print(format!("  | {line}")))
}

/// A run's sentence comes last, where a long table leaves it in view.
fn print_warnings(run: &CalendarPreview, warnings: &[String], names: &Names) -> io::Result<()> {
    terminal::print("")?;
    run_report::skipped(&run.skipped, names).iter().try_for_each(terminal::print)?;
    let warnings = warnings.iter().map(|warning| format!("Warning: {warning}"));
    let mut lines = run_report::flags(&run.flags, names).into_iter().chain(warnings);
    lines.try_for_each(|line| terminal::styled(line, &Style::new().yellow()))?;
    run.summary.iter().try_for_each(|summary| terminal::styled(harmless(summary) + ".", &Style::new().bold()))
}

pub fn print_preview_end(answer: &ReadAnswer<DryRun>) -> io::Result<()> {
    print_warnings(&answer.result.preview, &answer.warnings, &answer.result.listing_names)?;
    terminal::print("This is a preview. Nothing was stored or changed.")
}

/// Its warnings, its state, and what a person should do.
pub fn print_end(operation: &Report) -> io::Result<()> {
    let Report { id, state, .. } = operation;
    print_warnings(&operation.calendar, &operation.warnings, &operation.listing_names)?;
    if let Some(reason) = &operation.reason {
        terminal::print(format!("Reason: {}", harmless(reason)))?;
    }
    if operation.duplicate {
        let made = moment(operation.created_at);
        let repeat =
            format!("Nothing new was made. This repeats operation {id} of {made}, which is {state}.");
        terminal::styled(repeat, &Style::new().yellow().bold())?;
    } else {
        terminal::styled(format!("Operation {id}: {state}"), &terminal::tone(&state.to_string()).bold())?;
    }
    for later in &operation.follow_ups {
        terminal::print(format!("Followed up: {}.", later.told()))?;
    }
    if let Some(resolution) = &operation.resolution {
        terminal::print(format!("Resolved by {}: {}", resolution.by, resolution.outcome))?;
    }
    if let Some(recheck) = operation.steps.iter().rfind(|step| step.step == StepKind::Rechecked) {
        terminal::print(format!("Checked again at {}: {}", moment(recheck.at), recheck.detail))?;
    }
    match &operation.escalation {
        Some(it) => [&it.what_happened, &it.do_not, &it.next_action.told(&COMMANDS)]
            .iter()
            .try_for_each(terminal::print),
        None => operation.error.iter().try_for_each(|error| terminal::print(&error.detail)),
    }
}

pub fn print_steps(operation: &Report) -> io::Result<()> {
    terminal::print("")?;
    let steps = operation.steps.iter().cloned();
    let rows = steps.map(|step| [moment(step.at), step.step.to_string(), step.actor, step.detail]);
    table::print(["WHEN", "STEP", "BY", "DETAIL"], rows);
    for shot in &operation.screenshots {
        let place = if shot.removed_at.is_none() { shot.path.as_str() } else { "removed by retention" };
        terminal::print(format!("{:13} {place}", shot.step))?;
    }
    Ok(())
}
