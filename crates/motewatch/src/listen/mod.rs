//! `--listen`: an HTTP server that only reads, on a thread of its own so that no client can hold up
//! a run.

mod metrics;

use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result};
use axum::Router;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub(crate) use metrics::Metrics;

/// Serves until it is dropped.
pub(crate) struct Server {
    address: SocketAddr,
    _runtime: Runtime,
}

impl Server {
    /// Serves `routes`, and `/healthz` beside them.
    pub(crate) fn start(address: SocketAddr, routes: Router) -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime
            .block_on(TcpListener::bind(address))
            .with_context(|| format!("cannot listen on {address}"))?;
        let address = listener.local_addr()?;
        let routes = routes.route("/healthz", get("ok\n"));
        runtime.spawn(axum::serve(listener, routes).into_future());
        Ok(Self { address, _runtime: runtime })
    }

    /// With the port that was picked, if 0 was asked for.
    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

/// Reads `HOST:PORT`. A port alone is on loopback.
pub(crate) fn parse_address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let advice = "give a port, as in 9464, or an address and a port, as in 0.0.0.0:9464";
    let found = text.to_socket_addrs().map_err(|error| format!("{error}; {advice}"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| advice.into())
}
