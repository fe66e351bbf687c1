//! What every command is given: its examples and its exit codes.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::{Cli, print::terminal, variables};

const NAME: &str = "airbnb-gateway";

const EXAMPLES: [(&str, &[&str]); 33] = [
    (NAME, &["demo", "account add home", "serve", "console", "inbox", "help block"]),
    (
        "serve",
        &[
            "serve --read-only",
            "serve --node north --listen 10.0.0.1:3201 --database-url postgres://gateway@db/gateway",
        ],
    ),
    ("node", &["node list"]),
    ("copy-store", &["copy-store --node north --database-url postgres://gateway@db/gateway"]),
    ("console", &["console", "console --as owner"]),
    (
        "account",
        &["account add home --timezone Europe/Lisbon", "account login home", "account move home south"],
    ),
    ("token", &["token create owner --scope read,propose,approve", "token create agent"]),
    ("today", &["today", "today tomorrow --max-age 600"]),
    ("search", &["search late checkout"]),
    ("done", &["done 2100000007"]),
    ("history", &["history --listing Upstairs --from today --to today+30"]),
    ("inbox", &["inbox --filter awaiting-reply"]),
    ("thread", &["thread 2100000007"]),
    (
        "send",
        &[
            "send 2100000007 'Check-in is from 15:00.'",
            "send 2100000007 --template check-in --approval APPROVED",
            "send 2100000007 'The heating is on.' --at 'tomorrow 15:00'",
        ],
    ),
    (
        "template",
        &[
            "template set check-in 'Hello {first_name}, see you on {check_in}.'",
            "template set door 'The code is 1234.' --account home",
        ],
    ),
    ("facts", &["facts", "facts 'Lake Cottage' door_code=4821 'parking=Behind the house'"]),
    (
        "schedule",
        &[
            "schedule set arrival --template door --anchor check-in --days -1 --time 15:00",
            "schedule set thanks --text 'Thank you, {first_name}!' --anchor booked --sends-itself --approval APPROVED",
        ],
    ),
    (
        "upcoming",
        &[
            "upcoming --days 7",
            "upcoming skip arrival HMSAMPLE01",
            "upcoming edit arrival HMSAMPLE01 --text 'Ring the bell, {first_name}.'",
            "upcoming send arrival HMSAMPLE01 --approval APPROVED",
        ],
    ),
    ("reservations", &["reservations --status confirmed --from 2027-06-01", "reservations --guest sam"]),
    ("calendar", &["calendar --listing 'Lake Cottage' --from 2027-06-01 --to 2027-06-30"]),
    ("block", &["block 'Lake Cottage' 2027-06-16 2027-06-18", "block 41730211 2027-06-16 --dry-run"]),
    ("open", &["open 'Lake Cottage' 2027-06-16 2027-06-18 --approval APPROVED"]),
    ("price", &["price 'Lake Cottage' 2027-06-16 2027-06-18 --price 245"]),
    ("apply", &["apply summer.csv --dry-run", "apply summer.csv --approval APPROVED"]),
    ("approve", &["approve op_ID", "approve op_ID --approval APPROVED"]),
    ("decline", &["decline op_ID"]),
    ("operations", &["operations who blocked this week", "operations --needs-a-person", "operations op_ID"]),
    ("undo", &["undo op_ID"]),
    ("resolve", &["resolve op_ID did-not-happen --note 'Not in the thread'"]),
    ("retry", &["retry op_ID --text 'Check-in is from 16:00.'"]),
    (
        "evidence",
        &[
            "evidence verify",
            "evidence report --from 2027-06-01 --to 2027-06-30",
            "evidence export csv --listing 'Lake Cottage'",
        ],
    ),
    ("mcp", &["mcp", "mcp --url http://host.docker.internal:3201 --token TOKEN"]),
    ("completions", &["completions bash", "completions zsh"]),
];

/// The first three have a dry run.
const WRITES: [&str; 7] = ["block", "open", "price", "send", "approve", "undo", "retry"];
const EXIT_CODES: &str = "Exits with 0 if it is confirmed, approved for a later time or only previewed, 1 if it is refused, \
    3 if it is a draft, and 4 if it is not confirmed or its outcome is unknown.";

pub fn command() -> Command {
    variables::given_to(with_help(Cli::command()).mut_subcommands(with_help))
}

fn with_help(command: Command) -> Command {
    let name = command.get_name();
    let mut notes = Vec::from_iter(command.get_after_help().map(ToString::to_string));
    notes.extend(WRITES.contains(&name).then(|| EXIT_CODES.to_owned()));
    if let Some((_, examples)) = EXAMPLES.iter().find(|(of, _)| *of == name) {
        notes.push(
            examples.iter().fold("Examples:".into(), |all, example| format!("{all}\n  {NAME} {example}")),
        );
    }
    let has_no_preview =
        WRITES[3..].contains(&name) && command.get_arguments().any(|flag| flag.get_id() == "dry_run");
    let command = if has_no_preview { command.mut_arg("dry_run", |flag| flag.hide(true)) } else { command };
    if notes.is_empty() { command } else { command.after_help(notes.join("\n\n")) }
}

pub fn print_completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), NAME, &mut script);
    Ok(terminal::raw(&script)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_a_valid_command() {
        command().debug_assert();
        for example in
            EXAMPLES.iter().flat_map(|(_, examples)| *examples).filter(|line| !line.starts_with("help"))
        {
            let parts = example.split('\'').enumerate();
            let words =
                parts.flat_map(
                    |(n, part)| if n % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
                );
            let parsed = command().try_get_matches_from([NAME].into_iter().chain(words));
            assert!(parsed.is_ok(), "{example}: {}", parsed.unwrap_err());
        }
    }
}
