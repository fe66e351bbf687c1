//! What becomes of Chrome if we are killed: a shell beside it waits for the end of a pipe from us.

use std::{
    io::{self, PipeWriter, Write},
    os::fd::OwnedFd,
    path::Path,
    process::Stdio,
    sync::{Arc, Mutex},
};

use command_fds::{CommandFdExt, FdMapping};
use tokio::process::Child;

/// The last line that we wrote says how Chrome (`$1`) ends. `kill 0` is its whole process group.
const WATCH: &str = r#"while read -r line; do last=$line; done
case $last in kill) kill -s KILL 0 ;; interrupt) kill -s INT "$1" ;; esac"#;

pub struct Lifeline {
    /// With the number of tabs that are open.
    pipe: Mutex<(PipeWriter, usize)>,
}

/// While one exists, our death kills Chrome at once. A Chrome that closes in good order first ends
/// interception, and for a moment its pages would write unguarded.
pub struct Armed(Arc<Lifeline>);

impl Lifeline {
    /// The shell holds `kept_open` too, so that Chrome notices nothing before the shell has acted.
    pub fn attach(chrome: &Child, profile: &Path, kept_open: Vec<OwnedFd>) -> io::Result<Arc<Self>> {
        let pid = chrome.id().and_then(|pid| i32::try_from(pid).ok()).ok_or(io::ErrorKind::NotFound)?;
        let (shell_reads, we_write) = io::pipe()?;
        let mappings =
            kept_open.into_iter().zip(3..).map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        super::command::without_our_secrets("/bin/sh")
            .args(["-c", WATCH])
            .arg(profile)
            .arg(pid.to_string())
            .stdin(shell_reads)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // While the group has a member, its number cannot pass to another process.
            .process_group(pid)
            .fd_mappings(mappings.collect())
            .map_err(io::Error::other)?
            .spawn()?;
        Ok(Arc::new(Self { pipe: Mutex::new((we_write, 0)) }))
    }

    /// For a Chrome that has no pipe whose end it would notice.
    pub fn interrupt_after_us(&self) {
        self.tell(|_| "interrupt\n");
    }

    pub fn arm(self: &Arc<Self>) -> Armed {
        self.tell(|tabs| {
            *tabs += 1;
            "kill\n"
        });
        Armed(self.clone())
    }

    fn tell(&self, line: impl FnOnce(&mut usize) -> &'static str) {
        let (pipe, tabs) = &mut *self.pipe.lock().expect("no code panics while writing a line");
        // Fails only if the shell has gone, as it does with Chrome's group.
        pipe.write_all(line(tabs).as_bytes()).ok();
    }
}

impl Drop for Armed {
    fn drop(&mut self) {
        self.0.tell(|tabs| {
            *tabs -= 1;
            // With no tab open, Chrome may close by itself and save its cookies.
            if *tabs == 0 { "leave\n" } else { "kill\n" }
        });
    }
}
