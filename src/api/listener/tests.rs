//! Connections against small limits, on loopback.

use std::{future::pending, net::SocketAddr, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    routing::{get, post},
};
use futures_util::stream;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::watch,
    time::timeout,
};

use super::{Limits, serve_within};

const NEVER: Duration = Duration::from_secs(3600);
const PATIENCE: Duration = Duration::from_secs(60);

/// `/wait` answers, and `/stream` ends, once the sender says so. It has a receiver for each that is at work.
async fn server(connections: usize, patience: Duration) -> (SocketAddr, watch::Sender<()>) {
    let release = watch::Sender::new(());
    let released = {
        let release = release.clone();
        move || {
            let mut receiver = release.subscribe();
            async move { receiver.changed().await.map(|()| "released") }
        }
    };
    let (for_wait, piece) = (released.clone(), Bytes::from(vec![0; 1 << 20]));
    let endless = move || async { Body::from_stream(stream::repeat(Ok::<_, String>(piece))) };
    let router = Router::new()
        .route("/", post(async |body: String| body))
        .route("/wait", post(move |_: String| async move { for_wait().await.unwrap() }))
        .route("/stream", get(move || async move { Body::from_stream(stream::once(released())) }))
        .route("/endless", get(endless));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let limits = Limits { connections, greeting: patience, idle: patience };
    tokio::spawn(serve_within(limits, listener, router, pending()));
    (address, release)
}

async fn say(address: SocketAddr, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(text.as_bytes()).await.unwrap();
    stream
}

async fn long_requests(address: SocketAddr, release: &watch::Sender<()>) -> [TcpStream; 2] {
    let both = [
        say(address, "POST /wait HTTP/1.1\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{}").await,
        say(address, "GET /stream HTTP/1.1\r\nconnection: close\r\n\r\n").await,
    ];
    while release.receiver_count() < 2 {
        tokio::task::yield_now().await;
    }
    both
}

/// All that comes before the server closes the connection.
async fn rest(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    timeout(PATIENCE, stream.read_to_end(&mut bytes)).await.expect("it is closed").ok();
    String::from_utf8_lossy(&bytes).into_owned()
}

const STALLED: [&str; 4] = [
    "",
    "POST / HTTP/1.1\r\ncontent-le",
    "POST / HTTP/1.1\r\ncontent-length: 9\r\n\r\nhalf",
    "POST / HTTP/1.1\r\ncontent-length: 4\r\n\r\nidle",
];

#[tokio::test]
async fn a_client_that_keeps_us_waiting_is_cut_off_and_one_that_waits_for_us_is_not() {
    let (address, release) = server(100, Duration::from_secs(1)).await;
    let long = long_requests(address, &release).await;
    let mut deaf = say(address, "GET /endless HTTP/1.1\r\n\r\n").await;
    let stalled = STALLED.map(async |text| rest(say(address, text).await).await);
    let heard = futures_util::future::join_all(stalled).await;
    assert!(heard[3].ends_with("idle") && !heard[2].contains("200 OK"), "{heard:?}");
    // Reading would be progress, so only a write can tell that it was closed.
    let is_closed = async {
        let mut pace = tokio::time::interval(Duration::from_millis(50));
        while deaf.write_all(b"\r\n").await.is_ok() {
            pace.tick().await;
        }
    };
    timeout(PATIENCE, is_closed).await.unwrap();

    release.send_replace(());
    for stream in long {
        assert!(rest(stream).await.contains("released"));
    }
}

#[tokio::test]
async fn at_the_cap_the_longest_silence_gives_way_and_work_does_not() {
    let (address, release) = server(4, NEVER).await;
    let (long, mut stalled) = (long_requests(address, &release).await, Vec::new());
    for text in STALLED.iter().cycle().take(40) {
        stalled.push(say(address, text).await);
    }
    let real = say(address, "POST / HTTP/1.1\r\nconnection: close\r\ncontent-length: 4\r\n\r\nreal").await;
    assert!(rest(real).await.ends_with("real"));
    for stream in stalled.drain(..36) {
        rest(stream).await;
    }
    release.send_replace(());
    for stream in long {
        assert!(rest(stream).await.contains("released"));
    }
}
