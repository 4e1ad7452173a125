//! An ordered exchange of messages with one peer.

use std::{fmt, net::SocketAddr, time::Duration};

use quinn::{Connection, RecvStream, SendStream, StoppedError};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Error, MAX_MESSAGE_BYTES,
    framing::{Inbox, Outbox},
    polling::Poller,
};

/// One reliable, ordered, two-way stream of messages.
///
/// Structs are encoded by position, so they cannot use serde's `skip_serializing_if`.
/// Dropping a link closes it at once, and may lose what was last sent: see [`finish`](Self::finish).
pub struct Link {
    connection: Connection,
    outgoing: SendStream,
    incoming: RecvStream,
    outbox: Outbox,
    inbox: Inbox,
    size_limit: usize,
    poller: Poller,
}

impl Link {
    pub(crate) fn new(connection: Connection, outgoing: SendStream, incoming: RecvStream) -> Self {
        Self {
            connection,
            outgoing,
            incoming,
            outbox: Outbox::default(),
            inbox: Inbox::default(),
            size_limit: MAX_MESSAGE_BYTES,
            poller: Poller::new(),
        }
    }

    /// The address of the peer's endpoint, as seen from here.
    pub fn peer_addr(&self) -> SocketAddr {
        // A socket for both families shows an IPv4 peer under an IPv6 address.
        let mut address = self.connection.remote_address();
        address.set_ip(address.ip().to_canonical());
        address
    }

    /// Limits messages, sent or received, to `bytes`, or to [`MAX_MESSAGE_BYTES`] if that is less.
    pub fn set_size_limit(&mut self, bytes: usize) {
        self.size_limit = bytes.min(MAX_MESSAGE_BYTES);
    }

    /// Sends a message, without waiting for the peer to read it. Not cancel-safe.
    ///
    /// A small message has left when this returns. The rest of a large one, and any packet that has
    /// to be resent, leaves during later awaits. Only a peer whose window is full of unread bytes,
    /// or one that is too busy to acknowledge 10 MB, makes this wait.
    pub async fn send(&mut self, message: &impl Serialize) -> Result<(), Error> {
        let bytes = self.outbox.encode(message, self.size_limit)?;
        self.outgoing.write_all(bytes).await.map_err(Error::from_write)?;
        self.outbox.release();
        // Writing only queues. Were the peer's reply here already, the caller would go on to
        // compute with this message unsent, and the two would work in turn instead of together.
        tokio::task::yield_now().await;
        Ok(())
    }

    /// Waits for the next message. Cancel-safe.
    ///
    /// Messages that arrived before the peer closed are returned before [`Error::Closed`] is.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        fill(&mut self.inbox, &mut self.incoming, self.size_limit).await?;
        self.inbox.decode()
    }

    /// Like [`receive`](Self::receive), but polls briefly before it parks the thread. That spends
    /// CPU to cut the latency of a message that is about to arrive.
    pub async fn receive_eagerly<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        self.poller.wait(fill(&mut self.inbox, &mut self.incoming, self.size_limit)).await?;
        self.inbox.decode()
    }

    /// Closes the link once the peer has got everything sent, or has itself closed.
    ///
    /// Fails if the peer vanishes first.
    pub async fn finish(mut self) -> Result<(), Error> {
        self.outgoing.finish().map_err(|error| Error::Broken(error.to_string()))?;
        match self.outgoing.stopped().await {
            Ok(_) => Ok(()),
            Err(StoppedError::ConnectionLost(cause)) => match Error::from_connection(cause) {
                Error::Closed => Ok(()),
                error => Err(error),
            },
            Err(other) => Err(Error::Broken(other.to_string())),
        }
    }

    /// The link's traffic so far.
    pub fn statistics(&self) -> Statistics {
        let stats = self.connection.stats();
        Statistics {
            bytes_sent: stats.udp_tx.bytes,
            bytes_received: stats.udp_rx.bytes,
            datagrams_sent: stats.udp_tx.datagrams,
            packets_lost: stats.path.lost_packets,
            rtt: stats.path.rtt,
        }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Link").field("peer", &self.peer_addr()).finish_non_exhaustive()
    }
}

/// UDP traffic on one link, QUIC's own overhead included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistics {
    pub bytes_sent: u64,
    pub bytes_received: u64,
    pub datagrams_sent: u64,
    /// Packets sent from here that QUIC gave up for lost.
    pub packets_lost: u64,
    /// The smoothed round-trip time, which includes time that either side was too busy to read.
    pub rtt: Duration,
}

/// Reads until `inbox` holds a whole message. All progress is kept there, so this is cancel-safe.
async fn fill(inbox: &mut Inbox, stream: &mut RecvStream, limit: usize) -> Result<(), Error> {
    while let missing @ 1.. = inbox.missing(limit)? {
        let chunk = stream.read_chunk(missing, true).await.map_err(Error::from_read)?;
        inbox.extend(&chunk.ok_or(Error::Closed)?.bytes);
    }
    Ok(())
}
