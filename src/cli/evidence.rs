//! `evidence`.

use std::pin::pin;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use futures_util::TryStreamExt;

use super::{operations::id, stays::Days, terminal};
use crate::{
    console::{Subject, report},
    domain::{AccountName, Caller, Dates, Invalid, Nights, Search, period, word},
    operations::{Gateway, LedgerFormat, SearchRequest},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Follow the ledger's chain and check every screenshot's hash. Safe beside `serve`
    Verify,
    /// Print one self-contained HTML report, of an operation or of those made in a period
    Report {
        #[arg(value_parser = id)]
        id: Option<String>,
        #[command(flatten)]
        part: Part,
    },
    /// Print the ledger
    Export {
        /// csv or jsonl
        #[arg(value_parser = |text: &str| word::<LedgerFormat>("format", text))]
        format: LedgerFormat,
        #[command(flatten)]
        part: Part,
    },
    /// Remove old calls of the fallback tools, and the screenshots that `[retention]` in config.toml lets go, as `serve` does every hour
    Prune,
}

#[derive(clap::Args)]
pub struct Part {
    #[command(flatten)]
    days: Days,
    /// [default: every account]
    #[arg(long, value_name = "NAME")]
    account: Option<AccountName>,
}

impl Part {
    fn period(&self) -> Result<Option<Nights>, Invalid> {
        period(self.days.from.map(|day| day.0), self.days.to.map(|day| day.0))
    }
}

pub async fn run(command: Command, gateway: &Gateway) -> Result<()> {
    let caller = &Caller::local();
    match command {
        Command::Verify => verify(gateway).await?,
        Command::Report { id, part } => {
            let search = Search {
                period: part.period()?,
                dates: Dates::Made,
                account: part.account,
                ..Search::default()
            };
            let many = Subject::Many(Box::new(SearchRequest { search, ..SearchRequest::default() }));
            terminal::raw(report(gateway, caller, id.map_or(many, Subject::One)).await?.as_bytes())?;
        }
        Command::Export { format, part } => {
            let mut pieces =
                pin!(gateway.export_ledger(caller, part.account.as_ref(), part.period()?, format).await?);
            while let Some(piece) = pieces.try_next().await? {
                terminal::raw(&piece)?;
            }
        }
        Command::Prune => {
            if let calls @ 1.. = gateway.prune_browser_calls().await? {
                terminal::note(format!("Removed {calls} old calls of the fallback tools."));
            }
            ensure!(
                gateway.settings().retention.is_set(),
                "config.toml sets no `max_age` or `max_size` under [retention], so every screenshot is kept"
            );
            let pruned = gateway.prune().await?;
            println!(
                "Removed {} screenshots, and spared {} that an operation still needs. The rest take {}.",
                pruned.removed,
                pruned.spared,
                ByteSize(pruned.bytes_left).display().si()
            );
        }
    }
    Ok(())
}

async fn verify(gateway: &Gateway) -> Result<()> {
    let (audit, unchecked) = gateway.verify_evidence().await?;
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
