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
    /// The ledger's last row and step when the newest tab was opened, and whether a call failed since.
    tab: (i64, String, bool),
    lost: BTreeSet<u64>,
    addresses: HashMap<String, String>,
}

impl Relay {
    /// Writes the wrapper into `folder`, and relays for one Chrome.
    pub fn start(
        folder: &Path,
        wanted: fn(Mode, &str) -> bool,
        last_step: impl Fn() -> (i64, String) + Send + 'static,
    ) -> Arc<Mutex<Self>> {
        let script = format!(
            "#!/bin/sh\ncd \"$(dirname \"$0\")\"\ncat <&3 >calls 4>&- 5>&- &\ncat <answers >&4 3<&- 5>&- &\n\
             exec '{}' \"$@\" 3<to-chrome 4>from-chrome\n",
            chrome_binary().display()
        );
        fs::write(folder.join(WRAPPER), script).unwrap();
        fs::set_permissions(folder.join(WRAPPER), Permissions::from_mode(0o700)).unwrap();
        assert!(Command::new("mkfifo").args(PIPES).current_dir(folder).status().unwrap().success());

        let (failed, latest, tab, lost, addresses) = Default::default();
        let relay = Arc::new(Mutex::new(Self { wanted, failed, latest, tab, lost, addresses }));
        let (shared, [calls, to_chrome, from_chrome, answers]) =
            (relay.clone(), PIPES.map(|name| folder.join(name)));
        thread::spawn(move || {
            let (calls, mut to_chrome) = (messages(&calls), File::create(to_chrome).unwrap());
            let (from_chrome, mut answers) = (messages(&from_chrome), File::create(answers).unwrap());
            let relay = shared.clone();
            thread::spawn(move || {
                for message in from_chrome {
                    answers.write_all(&relay.lock().unwrap().on_answer(message)).ok();
                }
            });
            for message in calls {
                let step = last_step();
                let passed = shared.lock().unwrap().on_call(message, step);
                to_chrome.write_all(&passed).ok();
            }
        });
        relay
    }

    fn on_call(&mut self, message: Vec<u8>, (row, step): (i64, String)) -> Vec<u8> {
        let mut call: Value = serde_json::from_slice(&message).unwrap();
        if call["method"] == "Target.createTarget" {
            self.tab = (row, step.clone(), false);
        }
        let phase = match self.tab.1.as_str() {
            _ if row > self.tab.0 => format!("after {step}"),
            "approved" | "read" | "prepared" => "reading again".into(),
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
            self.lost.insert(call["id"].as_u64().unwrap());
            if case.0 == Mode::NotMade {
                call["method"] = "No.such".into();
            }
            self.tab.2 = true;
            self.failed.insert(case.clone());
            self.latest.push(case);
        }
        format!("{call}\0").into_bytes()
    }

    fn on_answer(&mut self, mut message: Vec<u8>) -> Vec<u8> {
        let head = String::from_utf8_lossy(&message[..message.len().min(48)]).into_owned();
        let id = head.strip_prefix("{\"id\":").and_then(|rest| rest.split(',').next()?.parse::<u64>().ok());
        if id.is_some_and(|id| self.lost.remove(&id)) {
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
