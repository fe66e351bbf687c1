//! `/tools/browser` and `/tools/devtools`: the fallback tools.

use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use crate::{
    api::{
        extract::{Bearer, Body, Driver, Params, ReadParams, Reading, switch},
        problem::{Problems, Result},
    },
    domain::{AccountName, Invalid},
    operations::{BrowserCall, BrowserStatus, FallbackTab, Gateway, SnapshotQuery, Tool, ToolResult},
    wire::ReadAnswer,
};

const BROWSER: &str = "agent-browser";
const DEVTOOLS: &str = "devtools";

type Answer = Result<ReadAnswer<ToolAnswer>>;

#[derive(Serialize, ToSchema)]
pub struct ToolAnswer {
    #[serde(flatten)]
    result: ToolResult,
    /// The picture's path on the serving machine.
    screenshot: Option<String>,
    screenshot_url: Option<String>,
}

async fn answer(
    gateway: &Gateway,
    driver: Driver,
    (op, path_used): (&'static str, &'static str),
    tool: Tool,
    raw: &Value,
) -> Answer {
    let read =
        gateway.fallback.use_tool(&driver.caller, &driver.account, tool, raw, driver.screenshot).await?;
    let (state, shot) = (read.value.state(), read.screenshots.first().cloned());
    let (screenshot, screenshot_url) = shot.map(|shot| (shot.path, shot.url)).unzip();
    let answer = ReadAnswer::of(
        op,
        driver.account.name,
        read.map(|result| ToolAnswer { result, screenshot, screenshot_url }),
    );
    Ok(ReadAnswer { state: state.into(), human_action_needed: false, ..answer.by_way_of(path_used) })
}

/// Whether Chrome is alive and who is signed in, by a page load.
#[utoipa::path(get, path = "/tools/browser/status", params(ReadParams),
    responses((status = 200, description = "How it stands", body = ReadAnswer<BrowserStatus>), Problems))]
pub async fn status(State(gateway): State<Gateway>, reading: Reading) -> Result<ReadAnswer<BrowserStatus>> {
    let read = gateway.fallback.status(&reading.reader).await?;
    Ok(ReadAnswer::of("browser_status", reading.account(), read).by_way_of(BROWSER))
}

#[derive(Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SnapshotParams {
    /// Only the lines that hold this text, letter case aside.
    find: Option<String>,
    /// Only what lies within this ref or CSS selector.
    scope: Option<String>,
    /// Only controls and links.
    #[serde(default, deserialize_with = "switch")]
    interactive: bool,
    /// Cuts the text after a whole line, and says so. At least 100.
    max_bytes: Option<usize>,
}

/// The page's accessibility tree, a node a line.
#[utoipa::path(get, path = "/tools/browser/snapshot", params(ReadParams, SnapshotParams),
    responses((status = 200, description = "The nodes", content_type = "text/plain", body = String), Problems))]
pub async fn snapshot(
    State(gateway): State<Gateway>,
    driver: Driver,
    Params(params): Params<SnapshotParams>,
) -> Result<String> {
    let (raw, given) = (json!(params), |text: Option<String>| text.filter(|text| !text.trim().is_empty()));
    let SnapshotParams { find, scope, interactive, max_bytes } = params;
    let tool =
        Tool::Snapshot(SnapshotQuery { find: given(find), scope: given(scope), interactive, max_bytes });
    let read = gateway.fallback.use_tool(&driver.caller, &driver.account, tool, &raw, false).await?;
    let notes = read.caveats.warnings.iter().map(|warning| format!("# {warning}\n"));
    Ok(notes.chain(read.value.result.as_str().map(str::to_owned)).collect())
}

#[derive(Deserialize, ToSchema)]
pub struct NavigateBody {
    /// On the account's site, whole or as a path.
    url: String,
}

#[derive(Deserialize, ToSchema)]
pub struct ScriptBody {
    /// Its last statement's value, or what it returns, is `result`. A function is called, and a promise awaited.
    #[serde(alias = "expression")]
    script: String,
}

#[derive(Deserialize, ToSchema)]
pub struct ActionBody {
    /// `select`, `check`, `click`, `fill`, `press` or `scroll`.
    action: String,
    /// Texts or numbers, such as `["e12", "June 2027"]`.
    #[serde(default)]
    args: Vec<Value>,
}

impl ActionBody {
    fn tool(self) -> Result<Tool> {
        let args = self.args.into_iter().map(|arg| match arg {
            Value::String(text) => Ok(text),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(Invalid("each of `args` is a text or a number".into()).into()),
        });
        Ok(Tool::Action { verb: self.action, args: args.collect::<Result<_>>()? })
    }
}

/// Loads a page in the fallback tab.
#[utoipa::path(post, path = "/tools/browser/navigate", params(ReadParams), request_body = NavigateBody,
    responses((status = 200, description = "What came of it", body = ReadAnswer<ToolAnswer>), Problems))]
pub async fn navigate(
    State(gateway): State<Gateway>,
    driver: Driver,
    Body(body, raw): Body<NavigateBody>,
) -> Answer {
    answer(&gateway, driver, ("browser_navigate", BROWSER), Tool::Navigate(body.url), &raw).await
}

/// Acts on the page, and waits until it has reacted.
#[utoipa::path(post, path = "/tools/browser/action", params(ReadParams), request_body = ActionBody,
    responses((status = 200, description = "What came of it", body = ReadAnswer<ToolAnswer>), Problems))]
pub async fn action(
    State(gateway): State<Gateway>,
    driver: Driver,
    Body(body, raw): Body<ActionBody>,
) -> Answer {
    answer(&gateway, driver, ("browser_action", BROWSER), body.tool()?, &raw).await
}

/// Runs a script in the page.
#[utoipa::path(post, path = "/tools/browser/eval", params(ReadParams), request_body = ScriptBody,
    responses((status = 200, description = "What came of it", body = ReadAnswer<ToolAnswer>), Problems))]
pub async fn eval(
    State(gateway): State<Gateway>,
    driver: Driver,
    Body(body, raw): Body<ScriptBody>,
) -> Answer {
    answer(&gateway, driver, ("browser_eval", BROWSER), Tool::Eval(body.script), &raw).await
}

/// The same as `/tools/browser/navigate`, in the same tab.
#[utoipa::path(post, path = "/tools/devtools/navigate", params(ReadParams), request_body = NavigateBody,
    responses((status = 200, description = "What came of it", body = ReadAnswer<ToolAnswer>), Problems))]
pub async fn devtools_navigate(
    State(gateway): State<Gateway>,
    driver: Driver,
    Body(body, raw): Body<NavigateBody>,
) -> Answer {
    answer(&gateway, driver, ("devtools_navigate", DEVTOOLS), Tool::Navigate(body.url), &raw).await
}

/// Runs a script in the page, unless it may have side effects.
#[utoipa::path(post, path = "/tools/devtools/evaluate", params(ReadParams), request_body = ScriptBody,
    responses((status = 200, description = "What came of it", body = ReadAnswer<ToolAnswer>), Problems))]
pub async fn evaluate(
    State(gateway): State<Gateway>,
    driver: Driver,
    Body(body, raw): Body<ScriptBody>,
) -> Answer {
    answer(&gateway, driver, ("devtools_evaluate", DEVTOOLS), Tool::Inspect(body.script), &raw).await
}

#[derive(Serialize, ToSchema)]
pub struct Tabs {
    tabs: Vec<FallbackTab>,
}

/// The fallback tab, if it is open.
#[utoipa::path(get, path = "/tools/devtools/tabs", params(ReadParams),
    responses((status = 200, description = "The tabs", body = ReadAnswer<Tabs>), Problems))]
pub async fn tabs(State(gateway): State<Gateway>, driver: Driver) -> Result<ReadAnswer<Tabs>> {
    let tabs = Tabs { tabs: gateway.fallback.open_tabs(&driver.caller, &driver.account).await? };
    Ok(ReadAnswer::plain("devtools_tabs", Some(driver.account.name), tabs).by_way_of(DEVTOOLS))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CallsParams {
    /// May be left out when the token sees one account.
    #[param(value_type = Option<String>)]
    account: Option<AccountName>,
    /// 50 unless given, 1000 at most.
    limit: Option<u16>,
    /// Only those older than the call with this id.
    before: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct Calls {
    calls: Vec<BrowserCall>,
}

/// The record of the fallback tools, newest first. For the `browser` and `approve` scopes.
#[utoipa::path(get, path = "/tools/browser/calls", params(CallsParams),
    responses((status = 200, description = "The calls", body = ReadAnswer<Calls>), Problems))]
pub async fn calls(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Params(params): Params<CallsParams>,
) -> Result<ReadAnswer<Calls>> {
    let account = gateway.accounts.choose(&caller, params.account.as_ref()).await?;
    let calls =
        Calls { calls: gateway.fallback.calls(&caller, &account, params.before, params.limit).await? };
    Ok(ReadAnswer::plain("browser_calls", Some(account.name), calls).by_way_of(BROWSER))
}
