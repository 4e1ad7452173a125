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

/// Handshakes included. A run needs one for each process; this bounds what strangers can cost it.
const MOST_CONNECTIONS: usize = 1024;
const WAITING_CALLERS: usize = 64;

/// One UDP socket that links this process to others with credentials from the same authority.
#[derive(Debug)]
pub struct Endpoint {
    quic: quinn::Endpoint,
    local_addr: SocketAddr,
    callers: Mutex<mpsc::Receiver<Result<Link, Error>>>,
    listener: JoinHandle<()>,
}

impl Endpoint {
    /// Starts listening on `addr`. Port 0 picks a free one.
    ///
    /// # Panics
    /// Outside a tokio runtime with I/O enabled.
    pub fn bind(addr: SocketAddr, credentials: &Credentials) -> Result<Self, Error> {
        Self::with_window(addr, credentials, tuning::WIDE_WINDOW_BYTES)
    }

    /// Like [`bind`](Self::bind), but a peer with 16 MiB unread here waits to send more. A larger
    /// message passes as it is read, so this side must not wait for a peer that waits to be read.
    pub fn bind_with_backpressure(
        addr: SocketAddr,
        credentials: &Credentials,
    ) -> Result<Self, Error> {
        Self::with_window(addr, credentials, tuning::NARROW_WINDOW_BYTES)
    }

    fn with_window(addr: SocketAddr, credentials: &Credentials, bytes: u32) -> Result<Self, Error> {
        let (mut server, mut client) = (tls::server(credentials)?, tls::client(credentials)?);
        server.transport_config(tuning::transport(bytes));
        client.transport_config(tuning::transport(bytes));
        let failed = |cause| Error::Bind { addr, cause };
        let socket = tuning::socket(addr).map_err(failed)?;
        let local_addr = socket.local_addr().map_err(failed)?;
        let runtime = Arc::new(TokioRuntime);
        let mut quic =
            quinn::Endpoint::new(EndpointConfig::default(), Some(server), socket, runtime)
                .map_err(failed)?;
        quic.set_default_client_config(client);
        let (admit, callers) = mpsc::channel(WAITING_CALLERS);
        let listener = tokio::spawn(listen(quic.clone(), admit));
        Ok(Self { quic, local_addr, callers: Mutex::new(callers), listener })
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
        handshake::call(connecting).await.map_err(|error| failed(error.reason()))
    }

    /// Waits for the next peer that passes the handshake. Cancel-safe.
    pub async fn accept(&self) -> Result<Link, Error> {
        loop {
            match self.next_caller().await {
                Err(Error::Refused { .. }) => {}
                other => return other,
            }
        }
    }

    /// Like [`accept`](Self::accept), but a peer that fails the handshake is [`Error::Refused`].
    pub async fn next_caller(&self) -> Result<Link, Error> {
        self.callers.lock().await.recv().await.unwrap_or(Err(Error::NotListening))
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
async fn listen(quic: quinn::Endpoint, admit: mpsc::Sender<Result<Link, Error>>) {
    while let Some(incoming) = quic.accept().await {
        if quic.open_connections() >= MOST_CONNECTIONS {
            incoming.ignore();
            continue;
        }
        let admit = admit.clone();
        tokio::spawn(async move {
            let peer = incoming.remote_address();
            match handshake::answer(incoming).await {
                // If the endpoint is gone, the link is dropped, which closes it.
                Ok(link) => drop(admit.send(Ok(link)).await),
                // Refusals that nobody reads must not pile up.
                Err(error) => {
                    drop(admit.try_send(Err(Error::Refused { peer, reason: error.reason() })))
                }
            }
        });
    }
}
