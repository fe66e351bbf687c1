//! Which node a data directory is.

use std::{fs, io, path::PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{
    domain::{Code, NodeName},
    operations::{DataDir, Failure, Gateway, Result, Settings, data_dir::unusable, files, tokens::secret},
    store::Store,
};

const USUAL_NAME: &str = "main";

#[derive(Serialize, Deserialize)]
struct Identity {
    name: NodeName,
    /// Tells this directory from another that is given the same name.
    id: String,
}

impl Gateway {
    pub(in crate::operations) fn require_own_name(&self) -> Result<()> {
        if self.node() == Some(&self.node_name) { Ok(()) } else { Err(name_is_taken(&self.node_name)) }
    }
}

pub(super) fn name_is_taken(name: &NodeName) -> Failure {
    let why = format!(
        "node `{name}` is another data directory; choose another --node, or if that one is lost, \
         run `airbnb-gateway node forget {name}`"
    );
    Failure::new(Code::Conflict, why)
}

impl DataDir {
    /// The name that it has served under, or else the one that it would.
    pub(in crate::operations) fn node_name(
        &self,
        settings: &Settings,
        database_url: Option<&str>,
    ) -> Result<NodeName> {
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
    pub(in crate::operations) fn become_node(&self, name: &NodeName) -> Result<String> {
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

    /// A directory that has never served must not take the accounts of the node `name` for its own.
    pub(in crate::operations) async fn node_in(
        &self,
        store: &Store,
        name: &NodeName,
    ) -> Result<Option<NodeName>> {
        let is_anothers =
            self.identity()?.is_none() && store.nodes().await?.iter().any(|node| node.name == *name);
        Ok(store.is_shared().then(|| if is_anothers { NodeName::nobody() } else { name.clone() }))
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
