//! `evidence`.

use std::{env::temp_dir, pin::pin};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use futures_util::TryStreamExt;

use crate::{
    cli::{
        Options,
        options::{Days, operation_id},
        print::terminal,
    },
    console::{Subject, report},
    domain::{AccountName, Action, Caller, Dates, Search, State, period, word},
    operations::{Gateway, LedgerFormat, SearchRequest},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Follow the ledger's chain and check every screenshot's hash. Safe beside `serve`
    Verify,
    /// Print one self-contained HTML report, of an operation or of those that a search finds
    Report {
        #[command(flatten)]
        search: SearchArgs,
        /// Include the screenshots also in a search for a listing or a name. They show other listings and guests
        #[arg(long)]
        screenshots: bool,
    },
    /// Print the ledger, or its rows for the operations that a search finds
    Export {
        /// csv or jsonl
        #[arg(value_parser = |text: &str| word::<LedgerFormat>("format", text))]
        format: LedgerFormat,
        #[command(flatten)]
        search: SearchArgs,
    },
    /// Remove old calls of the fallback tools, and the screenshots that `[retention]` in config.toml lets go, as `serve` does every hour
    Prune,
}

#[derive(clap::Args)]
pub struct SearchArgs {
    /// An operation's id, or a question in words, such as a guest's name
    question: Vec<String>,
    /// Its id or its name. Of a change to several listings, only this one's part is given
    #[arg(long)]
    listing: Option<String>,
    /// Such as drafted, confirmed or unconfirmed
    #[arg(long, value_parser = |text: &str| word::<State>("state", text))]
    state: Option<State>,
    /// reply, block, open or price
    #[arg(long, value_parser = |text: &str| word::<Action>("action", text))]
    action: Option<Action>,
    /// A token that took any of its steps
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    #[command(flatten)]
    days: Days,
    /// What the days are compared with: made, nights or either [default: either]
    #[arg(long, value_parser = |text: &str| word::<Dates>("dates", text))]
    dates: Option<Dates>,
    /// [default: every account]
    #[arg(long, value_name = "NAME")]
    account: Option<AccountName>,
}

impl SearchArgs {
    async fn request(self, gateway: &Gateway) -> Result<SearchRequest> {
        let listing = match &self.listing {
            Some(given) => Some(gateway.listing_names.find(self.account.as_ref(), given).await?),
            None => None,
        };
        let today = gateway.history.today(&Caller::local(), self.account.as_ref()).await?;
        let period =
            period(self.days.from.map(|day| day.given(today)), self.days.to.map(|day| day.given(today)))?;
        let search = Search {
            account: self.account,
            state: self.state,
            listing,
            actor: self.actor,
            action: self.action,
            period,
            dates: self.dates.unwrap_or_default(),
            ..Search::default()
        };
        Ok(SearchRequest { search, question: self.question.join(" "), limit: None })
    }
}

pub async fn run(command: Command, options: &Options) -> Result<()> {
    match command {
        Command::Verify => options.inspect(&temp_dir(), verify).await,
        Command::Report { search, screenshots } => {
            options
                .inspect(&temp_dir(), async |gateway| print_report(search, screenshots, gateway).await)
                .await
        }
        Command::Export { format, search } => {
            options.inspect(&temp_dir(), async |gateway| export(format, search, gateway).await).await
        }
        Command::Prune => options.with_gateway((), async |(), gateway| prune(gateway).await).await,
    }
}

async fn print_report(search: SearchArgs, screenshots: bool, gateway: &Gateway) -> Result<()> {
    let request = Box::new(search.request(gateway).await?);
    let subject = match operation_id(&request.question) {
        Ok(id) if request.search.listing.is_none() => Subject::One(id),
        _ => Subject::Many { request, screenshots },
    };
    Ok(terminal::raw(report(gateway, &Caller::local(), subject).await?.as_bytes())?)
}

async fn export(format: LedgerFormat, search: SearchArgs, gateway: &Gateway) -> Result<()> {
    let request = search.request(gateway).await?;
    let mut pieces = pin!(gateway.history.export(&Caller::local(), request, format).await?);
    while let Some(piece) = pieces.try_next().await? {
        terminal::raw(&piece)?;
    }
    Ok(())
}

async fn prune(gateway: &Gateway) -> Result<()> {
    if let calls @ 1.. = gateway.pruner.prune_browser_calls().await? {
        terminal::note(format!("Removed {calls} old calls of the fallback tools."));
    }
    ensure!(
        gateway.settings.retention.is_set(),
        "config.toml sets no `max_age` or `max_size` under [retention], so every screenshot is kept"
    );
    let pruned = gateway.pruner.prune().await?;
    println!(
        "Removed {} screenshots, and spared {} that an operation still needs. The rest take {}.",
        pruned.removed,
        pruned.spared,
        ByteSize(pruned.bytes_left).display().si()
    );
    Ok(())
}

async fn verify(gateway: &Gateway) -> Result<()> {
    let (audit, unchecked) = gateway.screenshots.verify_evidence().await?;
    for damage in &audit.damage {
        terminal::print(format!("{}: {}", damage.operation_id.escape_debug(), damage.what))?;
    }
    ensure!(audit.damage.is_empty(), "the evidence is damaged");
    let removed = audit.screenshots.iter().filter(|(_, shot)| shot.removed_at.is_some()).count();
    let checked = audit.screenshots.len() - removed - unchecked.values().sum::<usize>();
    println!("Intact: {} ledger rows and {checked} screenshots.", audit.rows);
    for (node, count) in unchecked {
        println!("Not checked: {count} screenshots on node `{node}`, which does not answer.");
    }
    if removed > 0 {
        println!("Retention has removed {removed} more, as the ledger records.");
    }
    if audit.rows > 0 {
        println!("The last row's hash is {}.", audit.head);
    } else {
        terminal::note("The ledger is empty. If you expected operations, check --data-dir.");
    }
    Ok(())
}
