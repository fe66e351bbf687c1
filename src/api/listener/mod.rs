//! The server's connections. A client that keeps us waiting is cut off, and gives way to a new one when
//! there is no room. A request that waits for us, such as a stream or a `?wait=`, is never touched.

mod connection;
#[cfg(test)]
mod tests;

use std::{
    io,
    net::SocketAddr,
    sync::{Arc, Weak},
    time::Duration,
};

use axum::{
    Router,
    extract::connect_info::Connected,
    middleware,
    serve::{IncomingStream, Listener},
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::{
    net::TcpListener,
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Interval, MissedTickBehavior, interval},
};

use self::connection::{Activity, Connection, Peer};

const MOST_CONNECTIONS: u64 = 2048;
/// The second is the most that macOS gives.
const WANTED_FILES: [u64; 2] = [65_536, 10_240];

#[derive(Clone, Copy)]
struct Limits {
    pub connections: usize,
    /// For the headers of a connection's first request.
    pub greeting: Duration,
    /// For those of its next one, for more of a body, and for taking more of an answer.
    pub idle: Duration,
}

/// Serves until `stop` resolves, and then until the requests under way have their answers.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    // The other half is for Chrome, the database and our own requests.
    let connections = usize::try_from(MOST_CONNECTIONS.min(raise_file_limit() / 2)).expect("a small number");
    let limits = Limits { connections, greeting: Duration::from_secs(10), idle: Duration::from_secs(30) };
    serve_within(limits, listener, router, stop).await
}

async fn serve_within(
    limits: Limits,
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let mut sweeps = interval(limits.greeting / 10);
    sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let room = Arc::new(Semaphore::new(limits.connections));
    let listener = Limited { listener, limits, room, open: Vec::new(), sweeps };
    let service =
        router.layer(middleware::from_fn(connection::follow)).into_make_service_with_connect_info::<Peer>();
    axum::serve(listener, service).with_graceful_shutdown(stop).await
}

/// Returns how many files may then be open.
fn raise_file_limit() -> u64 {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(u64::MAX);
    let is_granted = |files: &u64| {
        *files > current && setrlimit(Resource::Nofile, Rlimit { current: Some(*files), maximum }).is_ok()
    };
    let allowed = WANTED_FILES.map(|files| files.min(maximum.unwrap_or(u64::MAX)));
    allowed.into_iter().find(is_granted).unwrap_or(current)
}

struct Limited {
    listener: TcpListener,
    limits: Limits,
    room: Arc<Semaphore>,
    open: Vec<Weak<Activity>>,
    sweeps: Interval,
}

impl Limited {
    fn close_overdue(&mut self) {
        self.open.retain(|activity| activity.strong_count() > 0);
        for activity in self.open.iter().filter_map(Weak::upgrade) {
            let Some(wait) = activity.wait() else { continue };
            if wait.since.elapsed() >= if wait.has_asked { self.limits.idle } else { self.limits.greeting } {
                activity.close();
            }
        }
    }

    /// Waits only while every connection has a request at work.
    async fn make_room(&mut self) -> OwnedSemaphorePermit {
        loop {
            if let Ok(place) = self.room.clone().try_acquire_owned() {
                return place;
            }
            self.close_overdue();
            let waiting = self.open.iter().filter_map(Weak::upgrade);
            let waiting = waiting.filter_map(|activity| Some((activity.wait()?.since, activity)));
            if let Some((_, longest)) = waiting.min_by_key(|(since, _)| *since) {
                longest.close();
            }
            tokio::select! {
                place = self.room.clone().acquire_owned() => return place.expect("it is never closed"),
                _ = self.sweeps.tick() => {}
            }
        }
    }
}

impl Listener for Limited {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        let (stream, address) = loop {
            tokio::select! {
                accepted = Listener::accept(&mut self.listener) => break accepted,
                _ = self.sweeps.tick() => self.close_overdue(),
            }
        };
        let connection = Connection::new(stream, self.make_room().await);
        self.open.push(Arc::downgrade(&connection.peer().0));
        (connection, address)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl Connected<IncomingStream<'_, Limited>> for Peer {
    fn connect_info(stream: IncomingStream<'_, Limited>) -> Self {
        stream.io().peer()
    }
}
