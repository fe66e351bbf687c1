//! `demo`: the main job on the practice site, through the REST API as any client would do it.

use std::io::ErrorKind;

use anyhow::{Context, Result, bail, ensure};
use chrono::{Days, Utc};
use chrono_tz::Tz;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{Options, console_link, interrupted, serve};
use crate::{
    domain::{Caller, Scope},
    practice,
    runtime::Window,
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
    let client = Client {
        http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?,
        url: format!("http://{}", listener.local_addr()?),
        token,
    };
    println!("Practice site  {site_url}   (sample data; Airbnb is not contacted)");
    println!("Gateway        {}", client.url);
    println!("Data           {}", folder.display());

    let _serving = gateway.resume(listener.local_addr()?).await?;
    let _announced = gateway.address.announce(listener.local_addr()?)?;
    let show = async {
        client.main_job().await?;
        if !args.exit {
            client.leave_a_draft().await?;
            println!("\nStill serving; Ctrl-C ends it. A draft waits for you in the console:\n");
            println!("  {}", console_link::link(&gateway, None).await?);
            println!("\nOr try:\n");
            println!(
                "  curl -H 'Authorization: Bearer {}' {}/tools/airbnb/messages",
                client.token, client.url
            );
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

struct Client {
    http: reqwest::Client,
    url: String,
    token: String,
}

impl Client {
    async fn main_job(&self) -> Result<()> {
        let inbox = self.call("/tools/airbnb/messages", None).await?;
        let thread_id = inbox["needs_attention"][0].as_str().context("no sample guest is waiting")?;
        let thread =
            self.call(&format!("/tools/airbnb/messages?thread_id={thread_id}&screenshot=true"), None).await?;
        let title = format!(
            "1. Read the thread with {}, who wrote {}",
            text(&thread["guest"]),
            thread["last_inbound"]["text"]
        );
        print_result(&title, &thread);

        let reply = json!({ "thread_id": thread_id, "text": REPLY, "approval": "APPROVED" });
        self.write(&format!("2. Send the reply {}", reply["text"]), "/tools/airbnb/messages/send", reply)
            .await?;

        let listing = &self.call("/tools/airbnb/listings", None).await?["listings"][0];
        let (name, night) = (text(&listing["name"]), Utc::now().date_naive() + Days::new(120));
        let change = |night, field: &str, value: Value| {
            let change = json!({ "listing_id": listing["listing_id"], "first_night": night, "last_night": night, field: value });
            json!({ "changes": [change], "approval": "APPROVED" })
        };
        let route = "/tools/airbnb/calendar/changes";
        self.write(&format!("3. Block {night} at {name}"), route, change(night, "state", "blocked".into()))
            .await?;
        let night = night + Days::new(2);
        let title = format!("4. Price {night} at {name} at 245 {}", text(&listing["currency"]));
        self.write(&title, route, change(night, "price", 245.into())).await
    }

    async fn leave_a_draft(&self) -> Result<()> {
        let thread_id = &self.call("/tools/airbnb/messages", None).await?["needs_attention"][0];
        let template = "Hello {first_name}, thank you for your message. I will look into it today.";
        let draft = json!({ "thread_id": thread_id, "template": template });
        self.call("/tools/airbnb/messages/draft", Some(draft)).await.map(drop)
    }

    async fn write(&self, title: &str, route: &str, body: Value) -> Result<()> {
        let operation = self.call(&format!("{route}?wait=300"), Some(body)).await?;
        print_result(title, &operation);
        ensure!(operation["state"] == "confirmed", "the write was not confirmed: {}", operation["error"]);
        Ok(())
    }

    async fn call(&self, route: &str, body: Option<Value>) -> Result<Value> {
        let url = format!("{}{route}", self.url);
        let request = body.map_or_else(|| self.http.get(&url), |body| self.http.post(&url).json(&body));
        let response = request.bearer_auth(&self.token).send().await?;
        let succeeded = response.status().is_success();
        let answer: Value = response.json().await?;
        if !succeeded {
            bail!("{route} answered {}: {}", text(&answer["code"]), text(&answer["detail"]));
        }
        Ok(answer)
    }
}

fn print_result(title: &str, result: &Value) {
    println!("\n{title}\n   {}", text(&result["state"]));
    for screenshot in result["screenshots"].as_array().into_iter().flatten() {
        println!("   {:13} {}", text(&screenshot["step"]), text(&screenshot["path"]));
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
