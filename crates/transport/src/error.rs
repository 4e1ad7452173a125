//! What can go wrong between two processes.

use std::{io, net::SocketAddr};

use quinn::{ConnectionError, ReadError, TransportErrorCode, WriteError};

use crate::{IDLE_TIMEOUT, tls::PROTOCOL};

/// A failure to set up or use a link. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A key or certificate could not be made or used.
    #[error("unusable credentials: {0}")]
    Credentials(String),
    /// The UDP socket could not be opened.
    #[error("cannot listen on {addr}: {cause}")]
    Bind { addr: SocketAddr, cause: io::Error },
    /// The peer did not answer, or one side refused the other.
    #[error("cannot connect to {addr}: {reason}")]
    Connect { addr: SocketAddr, reason: String },
    /// A caller failed the handshake. The endpoint goes on listening.
    #[error("refused a connection from {peer}: {reason}")]
    Refused { peer: SocketAddr, reason: String },
    /// The endpoint's socket failed.
    #[error("the endpoint has stopped listening")]
    NotListening,
    /// The peer finished or dropped the link, or closed its endpoint.
    #[error("the peer closed the link")]
    Closed,
    /// The peer died, hangs or is cut off.
    #[error("nothing heard from the peer for {} s", IDLE_TIMEOUT.as_secs())]
    TimedOut,
    /// The connection ended for any other reason.
    #[error("the link broke: {0}")]
    Broken(String),
    /// A message to send, or one that the peer announced, is over the link's limit.
    #[error("a message of {size} bytes is over the limit of {limit} bytes")]
    TooLarge { size: usize, limit: usize },
    /// The value's `Serialize` failed.
    #[error("cannot encode a message: {0}")]
    Encode(rmp_serde::encode::Error),
    /// The message is not of the type asked for.
    #[error("cannot decode a message: {0}")]
    Decode(rmp_serde::decode::Error),
}

impl Error {
    pub(crate) fn credentials(cause: impl ToString) -> Self {
        Self::Credentials(cause.to_string())
    }

    /// Why a handshake failed.
    pub(crate) fn reason(self) -> String {
        match self {
            Self::Broken(reason) => reason,
            other => other.to_string(),
        }
    }

    pub(crate) fn from_connection(error: ConnectionError) -> Self {
        match error {
            ConnectionError::ApplicationClosed(_) => Self::Closed,
            ConnectionError::TimedOut => Self::TimedOut,
            ConnectionError::LocallyClosed => Self::Broken("its endpoint was closed".into()),
            ConnectionError::TransportError(ref cause) => Self::explained(cause.code, &error),
            ConnectionError::ConnectionClosed(ref close) => {
                Self::explained(close.error_code, &error)
            }
            other => Self::Broken(other.to_string()),
        }
    }

    /// Puts a TLS alert in the user's terms, whichever side raised it.
    fn explained(code: TransportErrorCode, error: &ConnectionError) -> Self {
        use rustls::AlertDescription as Alert;
        let is = |alert: Alert| code == TransportErrorCode::crypto(alert.into());
        Self::Broken(if is(Alert::NoApplicationProtocol) {
            format!("the other side does not speak {PROTOCOL}")
        } else if is(Alert::CertificateRequired) {
            "the caller has no certificate".into()
        } else if is(Alert::UnknownCA) || is(Alert::DecryptError) {
            "the two sides have different credentials".into()
        } else {
            error.to_string()
        })
    }

    pub(crate) fn from_read(error: ReadError) -> Self {
        match error {
            ReadError::ConnectionLost(cause) => Self::from_connection(cause),
            other => Self::Broken(other.to_string()),
        }
    }

    pub(crate) fn from_write(error: WriteError) -> Self {
        match error {
            WriteError::ConnectionLost(cause) => Self::from_connection(cause),
            WriteError::Stopped(_) => Self::Closed,
            other => Self::Broken(other.to_string()),
        }
    }
}
