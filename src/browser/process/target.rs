//! Opening a tab, for a page of ours or for the notice in front of them.

use chromiumoxide_cdp::cdp::browser_protocol::target::{
    AttachToTargetParams, CloseTargetParams, CreateTargetParams, TargetId,
};

use crate::browser::{Result, protocol::Connection};

/// Opens a tab and attaches to it.
pub async fn open_target(chrome: &Connection, tab: CreateTargetParams) -> Result<(TargetId, Connection)> {
    let target = chrome.call(tab).await?.target_id;
    let attached = chrome.call(AttachToTargetParams { target_id: target.clone(), flatten: Some(true) }).await;
    let attached = attached.inspect_err(|_| chrome.notify(CloseTargetParams::new(target.clone())))?;
    Ok((target, chrome.session(attached.session_id.as_ref())))
}
