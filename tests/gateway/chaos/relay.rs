//! Stands between the gateway and its Chrome, on the pipe, and fails calls that it has not failed before.

use std::{
    collections::{BTreeSet, HashMap},
    fs::{self, File, Permissions},
    io::{BufRead, BufReader, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};

use super::call_name;
use crate::harness::chrome_binary;

pub const WRAPPER: &str = "relayed-chrome";
/// A pipe on which each wrapper that starts gives the folder of its own pipes.
const STARTS: &str = "relayed-starts";
const PIPES: [&str; 4] = ["calls", "to-chrome", "from-chrome", "answers"];

/// Well within what the gateway tries again, so that it is each call that is tested and not their sum.
const FAILURES_FOR_A_WRITE: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    NotMade,
    AnswerLost,
}

pub struct Relay {
    wanted: fn(Mode, &str) -> bool,
    pub failed: BTreeSet<(Mode, String)>,
    /// The failures of the write under way. Clear it for the next.
    pub latest: Vec<(Mode, String)>,
    /// The ledger's last row and step when the newest tab was opened or sent to a page, and whether a call failed since.
    tab: (i64, String, bool),
    /// By Chrome and call.
    lost: BTreeSet<(usize, u64)>,
    addresses: HashMap<String, String>,
}

impl Relay {
    /// Writes the wrapper into `folder`, and relays for each Chrome that it starts.
    pub fn start(
        folder: &Path,
        wanted: fn(Mode, &str) -> bool,
        last_step: impl Fn() -> (i64, String) + Send + Sync + 'static,
    ) -> Arc<Mutex<Self>> {
        let script = format!(
            "#!/bin/sh\ncd \"$(dirname \"$0\")\"\nmkdir pipes-$$ && cd pipes-$$ && mkfifo {}\necho pipes-$$ >../{STARTS}\n\
             cat <&3 >calls 4>&- 5>&- &\ncat <answers >&4 3<&- 5>&- &\nexec '{}' \"$@\" 3<to-chrome 4>from-chrome\n",
            PIPES.join(" "),
            chrome_binary().display()
        );
        fs::write(folder.join(WRAPPER), script).unwrap();
        fs::set_permissions(folder.join(WRAPPER), Permissions::from_mode(0o700)).unwrap();
        assert!(Command::new("mkfifo").arg(folder.join(STARTS)).status().unwrap().success());

        let (failed, latest, tab, lost, addresses) = Default::default();
        let relay = Arc::new(Mutex::new(Self { wanted, failed, latest, tab, lost, addresses }));
        // Open for writing too, it does not end with each wrapper.
        let starts = File::options().read(true).write(true).open(folder.join(STARTS)).unwrap();
        let (shared, folder, last_step) = (relay.clone(), folder.to_owned(), Arc::new(last_step));
        thread::spawn(move || {
            for (chrome, pipes) in BufReader::new(starts).lines().map_while(Result::ok).enumerate() {
                let (relay, pipes, last_step) = (shared.clone(), folder.join(pipes), last_step.clone());
                thread::spawn(move || Self::serve(&relay, chrome, &pipes, &*last_step));
            }
        });
        relay
    }

    fn serve(relay: &Mutex<Self>, chrome: usize, pipes: &Path, last_step: &impl Fn() -> (i64, String)) {
        let [calls, to_chrome, from_chrome, answers] = PIPES.map(|name| pipes.join(name));
        let (calls, mut to_chrome) = (messages(&calls), File::create(to_chrome).unwrap());
        let (from_chrome, mut answers) = (messages(&from_chrome), File::create(answers).unwrap());
        thread::scope(|scope| {
            scope.spawn(move || {
                for message in from_chrome {
                    let passed = relay.lock().unwrap().on_answer(chrome, message);
                    answers.write_all(&passed).ok();
                }
            });
            for message in calls {
                let step = last_step();
                let passed = relay.lock().unwrap().on_call(chrome, message, step);
                to_chrome.write_all(&passed).ok();
            }
            // Chrome ends when its pipe closes.
            drop(to_chrome);
        });
    }

    fn on_call(&mut self, chrome: usize, message: Vec<u8>, (row, step): (i64, String)) -> Vec<u8> {
        let mut call: Value = serde_json::from_slice(&message).unwrap();
        // A window is used again, so a visit need not begin with a new one.
        let begins_a_visit = call["method"] == "Page.navigate" && call["params"]["url"] != "about:blank";
        if begins_a_visit || call["method"] == "Target.createTarget" {
            self.tab = (row, step.clone(), false);
        }
        let phase = match step.as_str() {
            "drafted" | "approved" | "read" | "prepared" | "attempted" | "pressed" if row > self.tab.0 => {
                format!("after {step}")
            }
            "approved" | "read" | "prepared" | "rerouted" => "reading again".into(),
            "attempted" | "pressed" => "verifying".into(),
            _ => "drafting".into(),
        };
        // A write may find every window that it needs, and open no tab.
        let may_fail = self.latest.is_empty() || !self.tab.2 && self.latest.len() < FAILURES_FOR_A_WRITE;
        let name =
            call_name::of(&call, &self.addresses).filter(|_| may_fail).map(|name| format!("{phase}: {name}"));
        let cases =
            name.into_iter().flat_map(|name| [(Mode::NotMade, name.clone()), (Mode::AnswerLost, name)]);
        if let Some(case) =
            cases.into_iter().find(|case| (self.wanted)(case.0, &case.1) && !self.failed.contains(case))
        {
            self.lost.insert((chrome, call["id"].as_u64().unwrap()));
            if case.0 == Mode::NotMade {
                call["method"] = "No.such".into();
            }
            self.tab.2 = true;
            self.failed.insert(case.clone());
            self.latest.push(case);
        }
        format!("{call}\0").into_bytes()
    }

    fn on_answer(&mut self, chrome: usize, mut message: Vec<u8>) -> Vec<u8> {
        let head = String::from_utf8_lossy(&message[..message.len().min(48)]).into_owned();
        let id = head.strip_prefix("{\"id\":").and_then(|rest| rest.split(',').next()?.parse::<u64>().ok());
        if id.is_some_and(|id| self.lost.remove(&(chrome, id))) {
            message =
                json!({ "id": id, "error": { "message": "failed on purpose" } }).to_string().into_bytes();
        } else if head.contains("Fetch.requestPaused\"") || head.contains("Network.requestWillBeSent\"") {
            let event = &serde_json::from_slice::<Value>(&message).unwrap()["params"];
            let address = event["request"]["url"].as_str().unwrap_or_default();
            self.addresses.insert(event["requestId"].to_string(), address.into());
        }
        message.push(0);
        message
    }
}

fn messages(pipe: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    BufReader::new(File::open(pipe).unwrap()).split(0).map_while(Result::ok)
}
