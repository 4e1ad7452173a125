//! `--listen`: an HTTP server that only reads, on a thread of its own so that no client can hold up
//! a run.

mod metrics;

use std::net::SocketAddr;

use anyhow::{Context, Result};
use axum::Router;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub(crate) use metrics::Metrics;

/// Serves until it is dropped.
pub(crate) struct Server {
    pub(crate) address: SocketAddr,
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
