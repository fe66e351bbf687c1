//! One operation, for people.

use std::io;

use console::Style;
use serde::Deserialize;
use serde_json::Value;

use super::{
    client::{cell, items, moment, text},
    messages, run_report, table, terminal,
};
use crate::domain::{Change, FollowUp, ListingId};

fn changes(operation: &Value) -> Vec<Change> {
    Vec::deserialize(&operation["changes"]).unwrap_or_default()
}

pub fn follow_ups(operation: &Value) -> Vec<FollowUp> {
    Vec::deserialize(&operation["follow_ups"]).unwrap_or_default()
}

fn name(operation: &Value, listing: &ListingId) -> Option<String> {
    operation["listing_names"][listing.as_str()].as_str().map(str::to_owned)
}

/// For a table's row.
pub fn summary(operation: &Value) -> String {
    let changes = changes(operation);
    let Some(first) = changes.first() else {
        let guest = operation["guest"].as_str().unwrap_or(text(&operation["thread_id"]));
        return format!("reply to {guest}: {}", table::excerpt(text(&operation["text"])));
    };
    let count = operation["abridged"]["changes"].as_u64().unwrap_or(changes.len() as u64);
    let settings = [
        operation["changes"][0]["state"].as_str().map(str::to_owned),
        first.price.map(|price| price.to_string()),
    ];
    format!(
        "{}, {}: {}{}",
        name(operation, &first.listing_id).unwrap_or(first.listing_id.to_string()),
        first.nights().map(|nights| nights.to_string()).unwrap_or_default(),
        settings.into_iter().flatten().collect::<Vec<_>>().join(", "),
        if count > 1 { format!("; and {} more", count - 1) } else { String::new() },
    )
}

/// All that an approver agrees to, and how it stands.
pub fn print(operation: &Value) -> io::Result<()> {
    if operation["text"].is_string() {
        items(&operation["context"]).iter().try_for_each(messages::print_message)?;
        let to = format!(
            "Reply to {} (thread {})",
            operation["guest"].as_str().unwrap_or("the guest"),
            text(&operation["thread_id"])
        );
        messages::print_said(&to, text(&operation["text"]), &Style::new().bold().cyan())?;
    } else {
        let changes = changes(operation);
        let numbered = changes.iter().enumerate().map(|(index, change)| ((index + 1).to_string(), change));
        run_report::changes(operation, "#", numbered, |listing| name(operation, listing));
    }
    print_end(operation)
}

/// Its warnings, its state, and what a person should do.
pub fn print_end(operation: &Value) -> io::Result<()> {
    terminal::print("")?;
    let warnings = items(&operation["warnings"]).iter().map(|warning| format!("Warning: {}", text(warning)));
    for line in run_report::flags(operation).into_iter().chain(warnings) {
        terminal::styled(line, &Style::new().yellow())?;
    }
    let Some(id) = operation["id"].as_str() else {
        return terminal::print("This is a preview. Nothing was stored or changed.");
    };
    let state = text(&operation["state"]);
    if operation["duplicate"] == true {
        let made = moment(&operation["created_at"]);
        let repeat =
            format!("Nothing new was made. This repeats operation {id} of {made}, which is {state}.");
        terminal::styled(repeat, &Style::new().yellow().bold())?;
    } else {
        terminal::styled(format!("Operation {id}: {state}"), &terminal::tone(state).bold())?;
    }
    for later in follow_ups(operation) {
        terminal::print(format!("Followed up: {}.", later.told()))?;
    }
    if let Some(outcome) = operation["resolution"]["outcome"].as_str() {
        terminal::print(format!("Resolved by {}: {outcome}", text(&operation["resolution"]["by"])))?;
    }
    if let Some(recheck) = items(&operation["steps"]).iter().rfind(|step| step["step"] == "rechecked") {
        terminal::print(format!(
            "Checked again at {}: {}",
            moment(&recheck["at"]),
            text(&recheck["detail"])
        ))?;
    }
    let escalation = &operation["escalation"];
    let cause = escalation["what_happened"].as_str().or(operation["error"]["detail"].as_str());
    for line in
        [cause, escalation["do_not"].as_str(), escalation["human_action"].as_str()].into_iter().flatten()
    {
        let command = format!("`airbnb-gateway resolve {id} happened|did-not-happen`");
        let line = line.replace(&format!("POST /operations/{id}/resolve"), &command);
        terminal::print(
            line.replace(&format!("POST /operations/{id}/retry"), &format!("`airbnb-gateway retry {id}`")),
        )?;
    }
    Ok(())
}

pub fn print_steps(operation: &Value) -> io::Result<()> {
    terminal::print("")?;
    let step = |step: &Value| {
        [moment(&step["at"]), cell(&step["step"]), cell(&step["actor"]), cell(&step["detail"])]
    };
    table::print(["WHEN", "STEP", "BY", "DETAIL"], items(&operation["steps"]).iter().map(step));
    for shot in items(&operation["screenshots"]) {
        let place = if shot["removed_at"].is_null() { text(&shot["path"]) } else { "removed by retention" };
        terminal::print(format!("{:13} {place}", text(&shot["step"])))?;
    }
    Ok(())
}
