//! Running the binary, and seeing which Chromes it has left.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};

/// The binary, or the one that `GATEWAY_BINARY` names, free of this shell's settings and of its screen.
pub fn binary(data_dir: &Path) -> Command {
    let named = std::env::var_os("GATEWAY_BINARY").filter(|path| !path.is_empty());
    let named = named.map(|path| std::fs::canonicalize(path).expect("GATEWAY_BINARY names a file"));
    let mut command = Command::new(named.unwrap_or_else(|| env!("CARGO_BIN_EXE_airbnb-gateway").into()));
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("AIRBNB_GATEWAY_") && name != "AIRBNB_GATEWAY_CHROME")
    {
        command.env_remove(name);
    }
    command.envs(super::database::postgres_of(data_dir).map(|url| ("AIRBNB_GATEWAY_DATABASE_URL", url)));
    command.env("AIRBNB_GATEWAY_DATA_DIR", data_dir).env("AIRBNB_GATEWAY_WINDOW", "headless");
    command
        .env("AIRBNB_GATEWAY_LOG", "error")
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .stdin(Stdio::null());
    command
}

/// The Chrome for a wrapper to run.
pub fn chrome_binary() -> std::path::PathBuf {
    let usual = ["google-chrome", "chromium", "chromium-browser"].map(String::from);
    let mut names = std::env::var("AIRBNB_GATEWAY_CHROME").into_iter().chain(usual);
    names
        .find_map(|name| which::which(name).ok())
        .expect("a Chrome on PATH, or named by AIRBNB_GATEWAY_CHROME")
}

/// A process of ours, asked to stop when dropped.
pub struct Running(pub Child);

impl Running {
    /// Starts a process and waits for its first line.
    pub fn start(command: &mut Command) -> (Self, String) {
        let mut running = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut first = String::new();
        // The pipe stays with the child, so that its later lines have somewhere to go.
        BufReader::new(running.0.stdout.as_mut().unwrap()).read_line(&mut first).unwrap();
        assert!(!first.is_empty(), "{command:?} ended without a word");
        (running, first.trim().to_owned())
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// `kill -9`.
    pub fn kill(mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }

    /// Starts one of our servers on a free port, and returns its address.
    pub fn server(command: &mut Command) -> (Self, String) {
        let (running, line) = Self::start(command.args(["--listen", "127.0.0.1:0"]));
        (running, line.rsplit(' ').next().unwrap().to_owned())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            self.signal(Signal::TERM);
            self.signal(Signal::CONT);
            self.0.wait().unwrap();
        }
    }
}

#[derive(Debug)]
pub struct Process {
    pub pid: i32,
    pub group: i32,
    pub arguments: String,
}

pub fn living_processes() -> Vec<Process> {
    let listing =
        Command::new("ps").args(["-A", "-ww", "-o", "pid=,pgid=,stat=,args="]).output().unwrap().stdout;
    let parse = |line: &str| {
        let mut fields = line.split_whitespace();
        let (pid, group, state) =
            (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?, fields.next()?);
        (!state.starts_with('Z')).then(|| Process {
            pid,
            group,
            arguments: fields.collect::<Vec<_>>().join(" "),
        })
    };
    String::from_utf8_lossy(&listing).lines().filter_map(parse).collect()
}

/// The Chrome processes on profiles in `data_dir`. The headless shell's renderers name no profile,
/// and are known by their group.
pub fn chromes(data_dir: &Path) -> Vec<Process> {
    let flag = format!("--user-data-dir={}", data_dir.display());
    let (named, others): (Vec<_>, Vec<_>) =
        living_processes().into_iter().partition(|process| process.arguments.contains(&flag));
    let groups = Vec::from_iter(named.iter().map(|process| process.group));
    let is_renderer =
        |process: &Process| groups.contains(&process.group) && process.arguments.contains("--type=renderer");
    named.into_iter().chain(others.into_iter().filter(is_renderer)).collect()
}
