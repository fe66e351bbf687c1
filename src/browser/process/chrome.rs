//! One running Chrome, driven over its pipe.

use std::{
    io,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use chromiumoxide_cdp::cdp::browser_protocol::{browser::CloseParams, target::SetDiscoverTargetsParams};
use tokio::{net::unix::pipe, process::Child};
use tokio_util::task::TaskTracker;

use super::{command, lifeline::Lifeline, platform::Platform, profile::Profile, window::Windows};
use crate::browser::{BrowserError, Result, network::backstop::Backstop, protocol::Connection};

/// Long enough for the Chrome of a killed gateway to finish saving.
const PROFILE_PATIENCE: Duration = Duration::from_secs(15);
const CLOSE_PATIENCE: Duration = Duration::from_secs(15);

const FLAGS: [&str; 7] = [
    "--remote-debugging-pipe",
    // A window behind another must go on drawing, or clicks and screenshots hang.
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-background-timer-throttling",
    // A page that was left must be gone, not frozen with its timers.
    "--disable-back-forward-cache",
    // An extension's requests would pass the guard.
    "--disable-extensions",
    // Chrome draws parts of its own frame as web pages, loaded anew for every window. Nobody uses
    // them here, and they took two fifths of a write's processor time. The second row keeps a
    // window's frame from one page to the next, and the profile open while there is no window.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,\
     WebUIReloadButton,PreloadTopChromeWebUI,\
     RenderDocument,PaintHolding,SpareRendererForSitePerProcess,DestroyProfileOnBrowserClose",
];

/// What a tab needs of its Chrome.
#[derive(Clone)]
pub struct Browser {
    pub connection: Connection,
    pub backstop: Arc<Backstop>,
    pub lifeline: Arc<Lifeline>,
    pub windows: Arc<Windows>,
    /// The tabs that are being closed or emptied.
    pub endings: TaskTracker,
}

pub struct Chrome {
    pub browser: Browser,
    pub started: Instant,
    child: Child,
}

impl Chrome {
    pub async fn launch(binary: &Path, profile: &Profile, visible: bool) -> Result<Self> {
        let held = profile.hold(PROFILE_PATIENCE).await?;
        let failed = |error: io::Error| BrowserError::Launch(error.to_string());
        let (chrome_reads, we_write) = io::pipe().map_err(failed)?;
        let (we_read, chrome_writes) = io::pipe().map_err(failed)?;
        let mode = if visible { &[][..] } else { &["--headless"] };
        let arguments = [mode, &FLAGS, &[Platform::HERE.start_of(visible)]].concat();
        let child = command::spawn(
            binary,
            profile,
            held,
            &arguments,
            vec![chrome_reads.into(), chrome_writes.into()],
        )?;
        let our_ends =
            vec![we_write.try_clone().map_err(failed)?.into(), we_read.try_clone().map_err(failed)?.into()];
        let lifeline = Lifeline::attach(&child, profile.dir(), our_ends).map_err(failed)?;
        let connection = Connection::new(
            pipe::Sender::from_owned_fd(we_write.into()).map_err(failed)?,
            pipe::Receiver::from_owned_fd(we_read.into()).map_err(failed)?,
        );
        let chrome = Self {
            browser: Browser {
                backstop: Backstop::new(&connection),
                connection,
                lifeline,
                windows: Arc::new(Windows::new(visible)),
                endings: TaskTracker::new(),
            },
            started: Instant::now(),
            child,
        };
        match chrome.browser.connection.call(SetDiscoverTargetsParams::new(false)).await {
            Ok(_) => Ok(chrome),
            Err(BrowserError::Gone) => Err(command::early_exit(profile)),
            Err(error) => Err(error),
        }
    }

    /// Closes through the protocol, since a signal loses the cookies of the last half minute.
    pub async fn close(mut self) {
        // Closing ends interception first, so a page that is still on its way out could write.
        self.browser.endings.close();
        tokio::time::timeout(CLOSE_PATIENCE, self.browser.endings.wait()).await.ok();
        self.browser.connection.notify(CloseParams::default());
        if tokio::time::timeout(CLOSE_PATIENCE, self.child.wait()).await.is_err() {
            tracing::warn!("Chrome did not close in time and is being killed");
        }
    }
}

impl Drop for Chrome {
    fn drop(&mut self) {
        command::kill_group(&self.child);
    }
}
