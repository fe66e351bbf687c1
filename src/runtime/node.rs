//! Which node a data directory is, and which accounts live on it.

use std::{fs, io, path::PathBuf, sync::OnceLock};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{DataDir, Failure, Result, Settings, files, secret, unusable};
use crate::{
    domain::{Account, Code, NodeName},
    store::Store,
};

const USUAL_NAME: &str = "main";

#[derive(Serialize, Deserialize)]
struct Identity {
    name: NodeName,
    /// Tells this directory from another that is given the same name.
    id: String,
}

pub struct ThisNode {
    /// On SQLite there is none.
    name: Option<NodeName>,
    /// The name that it would have, even if another directory has that.
    pub wanted_name: NodeName,
    /// Names this process once it serves as that node.
    run: OnceLock<String>,
    is_read_only: bool,
}

impl ThisNode {
    /// A directory that has never served must not take the accounts of the node `wanted_name` for its own.
    pub(super) async fn of(
        dir: &DataDir,
        store: &Store,
        settings: &Settings,
        wanted_name: NodeName,
    ) -> Result<Self> {
        let is_anothers =
            dir.identity()?.is_none() && store.nodes().await?.iter().any(|node| node.name == wanted_name);
        let name =
            store.is_shared().then(|| if is_anothers { NodeName::nobody() } else { wanted_name.clone() });
        Ok(Self { name, wanted_name, run: OnceLock::new(), is_read_only: settings.read_only })
    }

    pub fn name(&self) -> Option<&NodeName> {
        self.name.as_ref()
    }

    pub fn run(&self) -> Option<&str> {
        self.run.get().map(String::as_str)
    }

    pub fn begin_run(&self, run: String) -> &str {
        self.run.get_or_init(|| run)
    }

    pub fn is_another(&self, node: &NodeName) -> bool {
        self.name().is_some_and(|own| own != node)
    }

    /// The account's node, unless that is this one.
    pub fn elsewhere<'a>(&self, account: &'a Account) -> Option<&'a NodeName> {
        account.node.as_ref().filter(|home| self.is_another(home))
    }

    pub fn is_here(&self, account: &Account) -> bool {
        self.elsewhere(account).is_none()
    }

    /// A request comes this far for another node's account only if that node did not take it.
    pub fn check_is_here(&self, account: &Account) -> Result<()> {
        let (Some(home), name) = (self.elsewhere(account), &account.name) else { return Ok(()) };
        let why = match self.run() {
            Some(_) if self.is_read_only => {
                "which does not answer, or is not asked to write by this read-only node"
            }
            Some(_) => "which does not answer; once it is back, make the very same request again",
            None => "so run this there, in the data directory that has served as that node",
        };
        Err(Failure::new(Code::NodeDown, format!("`{name}` lives on node `{home}`, {why}")))
    }

    pub fn require_nodes(&self) -> Result<()> {
        let why = "this needs PostgreSQL: give its address as --database-url";
        self.name().map(drop).ok_or_else(|| Failure::new(Code::InvalidRequest, why))
    }

    pub fn require_own_name(&self) -> Result<()> {
        if self.name() == Some(&self.wanted_name) { Ok(()) } else { Err(name_is_taken(&self.wanted_name)) }
    }
}

pub fn name_is_taken(name: &NodeName) -> Failure {
    let why = format!(
        "node `{name}` is another data directory; choose another --node, or if that one is lost, \
         run `airbnb-gateway node forget {name}`"
    );
    Failure::new(Code::Conflict, why)
}

impl DataDir {
    /// The name that it has served under, or else the one that it would.
    pub(super) fn node_name(&self, settings: &Settings, database_url: Option<&str>) -> Result<NodeName> {
        let Some(Identity { name, .. }) = self.identity()? else {
            return Ok(settings.node.clone().map_or_else(|| USUAL_NAME.parse(), Ok)?);
        };
        let why = match &settings.node {
            // A store of its own would know nothing of what the nodes have sent.
            _ if !database_url.is_some_and(|url| url.trim().starts_with("postgres")) => {
                "on PostgreSQL; give --database-url postgres://…".into()
            }
            Some(other) if *other != name => {
                format!("and cannot be `{other}`; give each node a --data-dir of its own")
            }
            _ => return Ok(name),
        };
        Err(unusable(&self.identity_file(), format!("this directory is node `{name}` {why}")))
    }

    /// Returns the directory's id.
    pub fn become_node(&self, name: &NodeName) -> Result<String> {
        if let Some(known) = self.identity()? {
            return Ok(known.id);
        }
        let identity = Identity { name: name.clone(), id: secret()? };
        let write = || {
            let file = NamedTempFile::new_in(self.path())?;
            serde_json::to_writer(&file, &identity)?;
            file.as_file().sync_all()?;
            file.persist(self.identity_file())?;
            fs::File::open(self.path())?.sync_all()
        };
        write().map(|()| identity.id).map_err(|error| unusable(&self.identity_file(), error))
    }

    fn identity(&self) -> Result<Option<Identity>> {
        let file = self.identity_file();
        match files::read(&file, files::LARGEST_TEXT_MIB) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read
                .and_then(|bytes| Ok(serde_json::from_slice(&bytes)?))
                .map_err(|error| unusable(&file, error)),
        }
    }

    fn identity_file(&self) -> PathBuf {
        self.path().join("node.json")
    }
}
