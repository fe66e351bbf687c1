//! The environment's variable for each flag. One stays exported long after it was meant, so none may
//! consent to a write or change what an approval covers.

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::{Arg, ArgAction, ArgMatches, Command, builder::BoolishValueParser, parser::ValueSource};

/// The flags that approve something, or accept another person on an account.
const CONSENTS: [&str; 2] = ["approval", "new-person"];
/// In a command that has one of those, only these flags have a variable. A new flag has none until it is listed.
const HARMLESS: [&str; 5] = ["url", "token", "account", "json", "dry-run"];
/// It keeps mends unasked. Its command writes nothing, so the flags beside it have their variables.
const ACCEPT: &str = "accept";

pub fn given_to(command: Command) -> Command {
    let consents = command.get_arguments().filter_map(Arg::get_long).any(|long| CONSENTS.contains(&long));
    let with_variable = |flag: Arg| {
        let Some(long) =
            flag.get_long().filter(|long| !consents && *long != ACCEPT || HARMLESS.contains(long))
        else {
            return flag;
        };
        let variable = name(long);
        match flag.get_action() {
            ArgAction::SetTrue => flag.env(variable).value_parser(BoolishValueParser::new()),
            _ => flag.env(variable),
        }
    };
    command.mut_args(with_variable).mut_subcommands(given_to)
}

/// A warning for each consent that is set in the environment and has no effect. Fails for any other
/// such variable, since the write would then differ from the one that was meant.
pub fn unread(
    mut command: &Command,
    mut matches: &ArgMatches,
    variable: impl Fn(&str) -> Option<OsString>,
) -> Result<Vec<String>> {
    while let Some((name, inner)) = matches.subcommand()
        && let Some(subcommand) = command.find_subcommand(name)
    {
        (command, matches) = (subcommand, inner);
    }
    let mut warnings = Vec::new();
    for flag in command.get_arguments().filter(|flag| flag.get_env().is_none()) {
        let Some(long) = flag.get_long() else { continue };
        let name = name(long);
        if variable(&name).is_none_or(|value| value.is_empty())
            || matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        {
            continue;
        }
        if long != "approval" && !matches!(flag.get_action(), ArgAction::SetTrue) {
            bail!("{name} is set, but no variable may change a write; unset it, or give --{long}");
        }
        warnings.push(format!("warning: {name} has no effect; only --{long} on the command line counts"));
    }
    Ok(warnings)
}

fn name(flag: &str) -> String {
    format!("AIRBNB_GATEWAY_{}", flag.replace('-', "_").to_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::flags;

    fn with_variables(command: &Command) -> Vec<&str> {
        let own = command.get_arguments().filter(|flag| flag.get_env().is_some()).filter_map(Arg::get_long);
        own.chain(command.get_subcommands().flat_map(with_variables)).collect()
    }

    #[test]
    fn no_command_takes_a_consent_from_a_variable() {
        let command = flags::command();
        let flags = with_variables(&command);
        assert!(flags.contains(&"data-dir") && flags.contains(&"dry-run"));
        for consent in
            ["approval", "accept", "send-again", "replace-draft", "also", "new-person", "last-message-id"]
        {
            assert!(!flags.contains(&consent), "{consent}");
        }
    }

    #[test]
    fn no_variable_gives_what_an_approved_write_holds() {
        let command = flags::command();
        let mut checked = Vec::new();
        for write in command.get_subcommands() {
            let longs = Vec::from_iter(write.get_arguments().filter_map(Arg::get_long));
            for content in ["template", "price", "currency", "locale"] {
                if longs.contains(&"approval") && longs.contains(&content) {
                    assert!(!with_variables(write).contains(&content), "{} --{content}", write.get_name());
                    checked.push(content);
                }
            }
        }
        assert!(checked.len() >= 4, "{checked:?}");
        let matches = flags::command().get_matches_from(["_", "apply", "prices.csv"]);
        assert!(
            unread(&command, &matches, |variable| (variable == name("locale")).then(|| "de".into())).is_err()
        );
    }

    #[test]
    fn an_exported_consent_is_named_and_an_exported_text_stops_the_command() {
        let run = |line: &str, exported: &str| {
            let matches = flags::command().get_matches_from(line.split(' '));
            unread(&flags::command(), &matches, |variable| (variable == name(exported)).then(|| "1".into()))
        };
        assert!(
            run("_ retry op_1", "approval").unwrap()[0].contains("AIRBNB_GATEWAY_APPROVAL has no effect")
        );
        assert_eq!(run("_ account login home", "new-person").unwrap().len(), 1);
        assert!(run("_ retry op_1 --approval APPROVED", "approval").unwrap().is_empty());
        assert!(run("_ inbox", "approval").unwrap().is_empty());
        assert!(run("_ retry op_1 --approval APPROVED", "text").is_err());
    }
}
