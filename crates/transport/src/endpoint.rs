//! A process's socket, through which it both makes and accepts links.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use quinn::{EndpointConfig, TokioRuntime};
use tokio::{
    sync::{Mutex, mpsc},
    task::JoinHandle,
    time::timeout,
};

use crate::{Credentials, Error, Link, credentials::PEER_NAME, handshake, tls, tuning};

/// Draining takes three probe timeouts, which a busy peer can stretch to seconds.
const CLOSE_GRACE: Duration = Duration::from_millis(100);

/// One UDP socket that links this process to others with credentials from the same authority.
#[derive(Debug)]
pub struct Endpoint {
    quic: quinn::Endpoint,
    local_addr: SocketAddr,
    admitted: Mutex<mpsc::UnboundedReceiver<Link>>,
    listener: JoinHandle<()>,
}

impl Endpoint {
    /// Starts listening on `addr`. Port 0 picks a free one.
    ///
    /// # Panics
    /// Outside a tokio runtime with I/O enabled.
    pub fn bind(addr: SocketAddr, credentials: &Credentials) -> Result<Self, Error> {
        let server = tls::server(credentials)?;
        let client = tls::client(credentials)?;
        let failed = |cause| Error::Bind { addr, cause };
        let socket = tuning::socket(addr).map_err(failed)?;
        let local_addr = socket.local_addr().map_err(failed)?;
        let runtime = Arc::new(TokioRuntime);
        let mut quic =
            quinn::Endpoint::new(EndpointConfig::default(), Some(server), socket, runtime)
                .map_err(failed)?;
        quic.set_default_client_config(client);
        let (admit, admitted) = mpsc::unbounded_channel();
        let listener = tokio::spawn(listen(quic.clone(), admit));
        Ok(Self { quic, local_addr, admitted: Mutex::new(admitted), listener })
    }

    /// The address bound, with its actual port.
    pub fn local_addr(&self) -> SocketAddr {
        self.local_addr
    }

    /// Opens a link to the endpoint at `addr`, trying for [`IDLE_TIMEOUT`](crate::IDLE_TIMEOUT).
    ///
    /// The peer need not be in [`accept`](Self::accept) yet, so all processes may connect first.
    pub async fn connect(&self, addr: SocketAddr) -> Result<Link, Error> {
        let failed = |reason| Error::Connect { addr, reason };
        let connecting =
            self.quic.connect(addr, PEER_NAME).map_err(|error| failed(error.to_string()))?;
        handshake::call(connecting).await.map_err(|error| match error {
            Error::Broken(reason) => failed(reason),
            other => failed(other.to_string()),
        })
    }

    /// Waits for the next peer that passes the handshake. Cancel-safe.
    ///
    /// A peer that fails it is logged as a `tracing` warning, and the wait goes on.
    pub async fn accept(&self) -> Result<Link, Error> {
        self.admitted.lock().await.recv().await.ok_or(Error::NotListening)
    }

    /// Closes every link, and waits briefly for the peers to be told.
    ///
    /// Messages still on their way are lost, so [`Link::finish`] comes first. The peers of a
    /// process that exits without this call may learn of it only by timing out.
    pub async fn close(self) {
        self.quic.close(0u32.into(), b"");
        // Running out of grace is harmless: the notices leave at once, and the rest is lingering.
        let _ = timeout(CLOSE_GRACE, self.quic.wait_idle()).await;
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

/// Gives each handshake a task of its own, so that none can hold up another.
async fn listen(quic: quinn::Endpoint, admit: mpsc::UnboundedSender<Link>) {
    while let Some(incoming) = quic.accept().await {
        let admit = admit.clone();
        tokio::spawn(async move {
            let peer = incoming.remote_address();
            match handshake::answer(incoming).await {
                // If the endpoint is gone, the link is dropped, which closes it.
                Ok(link) => drop(admit.send(link)),
                Err(error) => tracing::warn!("refused a connection from {peer}: {error}"),
            }
        });
    }
}
