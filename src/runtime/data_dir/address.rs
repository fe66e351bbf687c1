//! How commands on the serving machine find the service, and prove that they can read its data directory.

use std::{
    fs::File,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use url::Url;

use crate::{
    domain::{Caller, Code, Operation},
    runtime::{DataDir, Failure, Result, Settings, hash, secret},
};

const FILE: &str = "service.json";

#[derive(Serialize, Deserialize)]
pub struct LocalService {
    pub url: Url,
    /// Good until the service stops.
    pub token: String,
    /// Likewise, with only `read,propose`.
    pub agent_token: String,
}

impl LocalService {
    /// `None` unless a service holds the file: another program may have taken over a stopped one's port.
    pub fn find(dir: &DataDir) -> Option<Self> {
        let file = File::open(dir.path().join(FILE)).ok().filter(|file| file.try_lock_shared().is_err())?;
        serde_json::from_reader(io::BufReader::new(file)).ok()
    }

    /// Where this machine reaches a service that listens on `address`.
    pub fn url_of(mut address: SocketAddr) -> Url {
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        // Without a scope, which an address may have and a URL may not.
        let address = SocketAddr::new(address.ip(), address.port());
        format!("http://{address}").parse().expect("an address and a port make a URL")
    }
}

/// Where the service is reached.
pub struct Address {
    dir: DataDir,
    settings: Arc<Settings>,
    /// Set once this process serves.
    announced: OnceLock<Announced>,
}

struct Announced {
    url: Url,
    /// By the hashes of their tokens.
    callers: [(String, Caller); 2],
}

impl Address {
    pub fn new(dir: DataDir, settings: Arc<Settings>) -> Self {
        Self { dir, settings, announced: OnceLock::new() }
    }

    /// Tells the data directory where we serve, for as long as the returned file lives.
    pub fn announce(&self, address: SocketAddr) -> Result<File> {
        let token = || Ok::<_, Failure>(format!("agw_{}", secret()?));
        let service =
            LocalService { url: LocalService::url_of(address), token: token()?, agent_token: token()? };
        self.announced.get_or_init(|| Announced {
            url: service.url.clone(),
            callers: [
                (hash(&service.token), Caller::local()),
                (hash(&service.agent_token), Caller::local_agent()),
            ],
        });
        let write = || {
            let file = NamedTempFile::new_in(self.dir.path())?;
            serde_json::to_writer(&file, &service)?;
            file.as_file().lock()?;
            io::Result::Ok(file.persist(self.dir.path().join(FILE))?)
        };
        write().map_err(|error| Failure::new(Code::Internal, format!("{FILE} could not be written: {error}")))
    }

    /// The holder of the announced token with this hash.
    pub fn local_caller(&self, sha256: &str) -> Option<Caller> {
        let (_, caller) = self.announced.get()?.callers.iter().find(|(known, _)| known == sha256)?;
        Some(caller.clone())
    }

    /// Where a person's browser finds the console, without a closing slash.
    pub fn console_url(&self) -> String {
        let running = || LocalService::find(&self.dir).map(|service| service.url);
        let own = || self.announced.get().map(|announced| announced.url.clone());
        let base = self.settings.public_url.clone().or_else(own).or_else(running);
        let base = base.unwrap_or_else(|| LocalService::url_of(self.settings.listen));
        format!("{}/console", base.origin().ascii_serialization())
    }

    pub fn page_of(&self, operation: &Operation) -> String {
        format!("{}/operations/{}", self.console_url(), operation.id)
    }
}
