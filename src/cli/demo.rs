//! `demo`: the main job on the practice site, through the REST API as any client would do it.

use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use chrono::{Days, Utc};
use chrono_tz::Tz;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{
    local::console_link,
    options::{Options, interrupted},
    print::cell,
    remote::{change::CHANGES, client::Client, messages::MESSAGES},
    serve,
};
use crate::{
    domain::{Caller, Scope, State, ThreadId},
    practice,
    runtime::Window,
    wire::{InboxResult, ReadAnswer, Report, Screenshot, ThreadResult},
};

const ANY_PORT: &str = "127.0.0.1:0";
const REPLY: &str =
    "Thank you for writing! Check-in is from 15:00, and I will send the directions the day before. 🙂";

#[derive(clap::Args)]
pub struct Args {
    /// End after the last step instead of going on serving
    #[arg(long)]
    exit: bool,
}

pub async fn run(args: Args, options: Options) -> Result<()> {
    let interrupted = interrupted()?;
    // Always a new folder, so that the demo never meets real data. It is kept for its screenshots.
    let parent = options.data_dir.clone().unwrap_or_else(std::env::temp_dir);
    std::fs::create_dir_all(&parent)?;
    let folder = tempfile::Builder::new().prefix("airbnb-gateway-demo-").tempdir_in(parent)?;
    let options = Options { data_dir: Some(folder.path().to_owned()), database_url: None, ..options };
    let gateway = options.open(|settings| settings.window = Window::Headless).await?;
    gateway.check_chrome()?;
    let folder = folder.keep();

    let site = TcpListener::bind(ANY_PORT).await?;
    let site_url = format!("http://{}", site.local_addr()?);
    tokio::spawn(practice::serve(site, practice::Options { signed_in: true, ..Default::default() }));
    gateway.admin.add("practice".parse()?, site_url.parse()?, Tz::UTC, None).await?;
    let owner = Caller::new("demo".parse()?, vec![Scope::Read, Scope::Propose, Scope::Approve], None);
    let token = gateway.access.create_token(owner).await?;
    let listener = match TcpListener::bind(gateway.settings.listen).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse => TcpListener::bind(ANY_PORT).await?,
        bound => bound?,
    };
    let url = format!("http://{}", listener.local_addr()?);
    let client = Client::at(url.parse()?, &token, None)?;
    println!("Practice site  {site_url}   (sample data; Airbnb is not contacted)");
    println!("Gateway        {url}");
    println!("Data           {}", folder.display());

    let _serving = gateway.resume(listener.local_addr()?).await?;
    let _announced = gateway.address.announce(listener.local_addr()?)?;
    let show = async {
        main_job(&client).await?;
        if !args.exit {
            leave_a_draft(&client).await?;
            println!("\nStill serving; Ctrl-C ends it. A draft waits for you in the console:\n");
            println!("  {}", console_link::link(&gateway, None).await?);
            println!("\nOr try:\n");
            println!("  curl -H 'Authorization: Bearer {token}' {url}{MESSAGES}");
            std::future::pending::<()>().await;
        }
        Ok(())
    };
    let done = async {
        tokio::select! {
            outcome = show => outcome,
            () = interrupted => Ok(()),
        }
    };
    serve::until(&gateway, listener, done).await?
}

async fn main_job(client: &Client) -> Result<()> {
    let thread_id = waiting_thread(client).await?;
    let route = format!("{MESSAGES}?thread_id={thread_id}&screenshot=true");
    let read = client.get::<ReadAnswer<ThreadResult>>(&route).await?.value;
    let (guest, said) =
        (cell(&read.result.guest), json!(read.result.last_inbound.and_then(|last| last.text)));
    print_result(
        &format!("1. Read the thread with {guest}, who wrote {said}"),
        &read.state,
        &read.screenshots,
    );

    let reply = json!({ "thread_id": thread_id, "text": REPLY, "approval": "APPROVED" });
    write(client, &format!("2. Send the reply {}", json!(REPLY)), &format!("{MESSAGES}/send"), reply).await?;

    let listing = client.listings().await?.into_iter().next().context("there is no sample listing")?;
    let (name, night) = (&listing.name, Utc::now().date_naive() + Days::new(120));
    let change = |night, field: &str, value: Value| {
        let change = json!({ "listing_id": listing.listing_id, "first_night": night, "last_night": night, field: value });
        json!({ "changes": [change], "approval": "APPROVED" })
    };
    write(client, &format!("3. Block {night} at {name}"), CHANGES, change(night, "state", "blocked".into()))
        .await?;
    let night = night + Days::new(2);
    let title = format!("4. Price {night} at {name} at 245 {}", cell(&listing.currency));
    write(client, &title, CHANGES, change(night, "price", 245.into())).await
}

async fn waiting_thread(client: &Client) -> Result<ThreadId> {
    let inbox = client.get::<InboxResult>(MESSAGES).await?.value;
    inbox.needs_attention.into_iter().next().context("no sample guest is waiting")
}

async fn leave_a_draft(client: &Client) -> Result<()> {
    let template = "Hello {first_name}, thank you for your message. I will look into it today.";
    let draft = json!({ "thread_id": waiting_thread(client).await?, "template": template });
    Ok(client.post::<Report>(&format!("{MESSAGES}/draft"), &draft).await.map(drop)?)
}

async fn write(client: &Client, title: &str, route: &str, body: Value) -> Result<()> {
    let operation = client.follow(client.post(route, &body).await?, |_| ()).await?;
    print_result(title, &operation.state.to_string(), &operation.screenshots);
    ensure!(operation.state == State::Confirmed, "the write was not confirmed: {}", json!(operation.error));
    Ok(())
}

fn print_result(title: &str, state: &str, screenshots: &[Screenshot]) {
    println!("\n{title}\n   {state}");
    screenshots.iter().for_each(|shot| println!("   {:13} {}", shot.step, shot.path));
}
