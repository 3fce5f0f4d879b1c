//! Connections: how many, how patient, and how they end.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::crawling::Stop;

/// Under the usual limit of 1,024 open files, so that the archive can always be opened.
const MOST_CONNECTIONS: usize = 800;
/// It also ends connections that are idle.
const HEADERS_WITHIN: Duration = Duration::from_secs(30);
/// How long a client may leave its reply unread.
#[cfg(target_os = "linux")]
const READ_WITHIN: Duration = Duration::from_secs(30);
const DRAINING: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(50);

pub fn serve(socket: std::net::TcpListener, router: Router, stop: &Stop) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    // The work is done on other threads, so one is enough for the sockets.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let (socket, graceful) = (TcpListener::from_std(socket)?, GracefulShutdown::new());
        let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        while !stop.is_requested() {
            let Ok(Ok(place)) = timeout(TICK, places.clone().acquire_owned()).await else { continue };
            let stream = match timeout(TICK, socket.accept()).await {
                Ok(Ok((stream, _))) => stream,
                Ok(Err(cause)) => {
                    tracing::warn!(%cause, "a connection could not be accepted");
                    sleep(TICK).await;
                    continue;
                }
                Err(_) => continue,
            };
            stream.set_nodelay(true).ok();
            #[cfg(target_os = "linux")]
            socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(READ_WITHIN)).ok();
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEADERS_WITHIN)
                .max_buf_size(128 << 10)
                .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
            let connection = graceful.watch(connection);
            tokio::spawn(async move { (connection.await.ok(), drop(place)) });
        }
        drop(socket);
        timeout(DRAINING, graceful.shutdown()).await.ok();
        Ok(())
    });
    runtime.shutdown_background();
    outcome
}
