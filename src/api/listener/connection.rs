//! One connection, and whose turn it is on it: the client's or ours.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard},
    task::{Context, Poll},
    time::Instant,
};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{ConnectInfo, Request},
    middleware::Next,
    response::Response,
};
use futures_util::task::AtomicWaker;
use http_body::{Frame, SizeHint};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    sync::OwnedSemaphorePermit,
};

pub struct Activity {
    state: Mutex<State>,
    /// Of the task that serves the connection.
    waker: AtomicWaker,
}

#[derive(Default)]
struct State {
    /// From a request's last header to the end of its answer.
    answering: usize,
    lacks_body: bool,
    is_unread: bool,
    has_asked: bool,
    is_closed: bool,
    /// Part of a header is no progress, or a byte now and then would hold a connection for ever.
    progressed: Option<Instant>,
}

/// We are waiting for the client.
pub struct Wait {
    pub since: Instant,
    pub has_asked: bool,
}

impl Activity {
    /// `None` if it is our turn, or the connection is closing.
    pub fn wait(&self) -> Option<Wait> {
        let state = self.state();
        let is_waiting = !state.is_closed && (state.answering == 0 || state.lacks_body || state.is_unread);
        state.progressed.filter(|_| is_waiting).map(|since| Wait { since, has_asked: state.has_asked })
    }

    pub fn close(&self) {
        self.state().is_closed = true;
        self.waker.wake();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds this")
    }

    /// A wait counts from its own start, however long our turn before it was.
    fn note(&self, flag: fn(&mut State) -> &mut bool, is_stalled: bool) {
        let mut state = self.state();
        let was_stalled = std::mem::replace(flag(&mut state), is_stalled);
        if !(was_stalled && is_stalled) {
            state.progressed = Some(Instant::now());
        }
    }
}

/// How a request finds its connection.
#[derive(Clone)]
pub struct Peer(pub Arc<Activity>);

pub struct Connection {
    stream: TcpStream,
    activity: Arc<Activity>,
    _place: OwnedSemaphorePermit,
}

impl Connection {
    pub fn new(stream: TcpStream, place: OwnedSemaphorePermit) -> Self {
        let state = Mutex::new(State { progressed: Some(Instant::now()), ..State::default() });
        Self { stream, activity: Arc::new(Activity { state, waker: AtomicWaker::new() }), _place: place }
    }

    pub fn peer(&self) -> Peer {
        Peer(self.activity.clone())
    }

    fn open(&mut self, context: &Context) -> io::Result<Pin<&mut TcpStream>> {
        self.activity.waker.register(context.waker());
        if self.activity.state().is_closed {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        into: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        self.open(context)?.poll_read(context, into)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        pieces: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = self.open(context)?.poll_write_vectored(context, pieces);
        self.activity.note(|state| &mut state.is_unread, written.is_pending());
        written
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.open(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

/// Tells the connection when a request begins, when its body is late, and when its answer ends.
pub async fn follow(
    ConnectInfo(Peer(activity)): ConnectInfo<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let turn = Turn::begin(activity.clone());
    let request = request.map(|body| Body::new(Followed { body, way: Way::In(activity) }));
    next.run(request).await.map(|body| Body::new(Followed { body, way: Way::Out { _turn: turn } }))
}

/// Ours, until it is dropped.
struct Turn(Arc<Activity>);

impl Turn {
    fn begin(activity: Arc<Activity>) -> Self {
        {
            let mut state = activity.state();
            (state.answering, state.has_asked, state.lacks_body) = (state.answering + 1, true, false);
        }
        Self(activity)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.0.state();
        (state.answering, state.progressed) = (state.answering - 1, Some(Instant::now()));
    }
}

struct Followed {
    body: Body,
    way: Way,
}

enum Way {
    In(Arc<Activity>),
    Out { _turn: Turn },
}

impl HttpBody for Followed {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        if let Way::In(activity) = &self.way {
            activity.note(|state| &mut state.lacks_body, frame.is_pending());
        }
        frame
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
