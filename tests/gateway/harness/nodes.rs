//! Several nodes on one PostgreSQL.

use std::{fs, path::PathBuf, process::Command};

use super::{World, binary, new_postgres, use_postgres};

pub const NODES: [&str; 3] = ["one", "two", "three"];
/// They live on the nodes in turn.
pub const ACCOUNTS: [&str; 6] = ["north", "south", "west", "east", "upper", "lower"];

impl World {
    /// Two accounts for each of the first `nodes`. The world's own directory is no node, and only runs commands.
    pub fn of_nodes(nodes: usize, site_flags: &[&str], settings: &str) -> Self {
        let url = new_postgres().expect("a PostgreSQL, as from `scripts/postgres run`");
        let world = Self::on(Some(url.clone()), site_flags, settings);
        world.run(&["account", "remove", "home"]);
        for node in 0..nodes {
            fs::create_dir(world.node_dir(node)).unwrap();
            fs::write(world.node_dir(node).join("config.toml"), settings).unwrap();
            use_postgres(&world.node_dir(node), &url);
        }
        for (account, node) in ACCOUNTS[..2 * nodes].iter().zip(NODES[..nodes].iter().cycle()) {
            world.run(&[
                "account",
                "add",
                account,
                "--node",
                node,
                "--site-url",
                &world.site.url,
                "--timezone",
                "UTC",
            ]);
        }
        world
    }

    pub fn node_dir(&self, node: usize) -> PathBuf {
        self.dir().join(NODES[node])
    }

    pub fn serve_node(&self, node: usize) -> Command {
        let mut command = binary(&self.node_dir(node));
        command.args(["serve", "--node", NODES[node]]);
        command
    }
}
