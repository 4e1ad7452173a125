//! QUIC links between Motewatch processes.
//!
//! A run has one [`Authority`], which issues [`Credentials`] to each of its processes. A process
//! binds an [`Endpoint`] with them, and gets a [`Link`] to each peer that it connects to or accepts.
//!
//! QUIC is driven by tasks on the caller's tokio runtime, which needs I/O and time enabled. On a
//! current-thread runtime nothing is sent or acknowledged while the caller computes, so a process
//! that does not yield for [`IDLE_TIMEOUT`] looks dead to its peers.
//!
//! ```
//! use motewatch_transport::{Authority, Endpoint, Error};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Error> {
//! let authority = Authority::new()?;
//! let loopback = ([127, 0, 0, 1], 0).into();
//! let coordinator = Endpoint::bind(loopback, &authority.issue()?)?;
//! let worker = Endpoint::bind(loopback, &authority.issue()?)?;
//!
//! let mut to_coordinator = worker.connect(coordinator.local_addr()).await?;
//! let mut to_worker = coordinator.accept().await?;
//! to_worker.send(&("region", 1)).await?;
//! let (_, region): (String, u32) = to_coordinator.receive().await?;
//! assert_eq!(region, 1);
//!
//! to_coordinator.finish().await?;
//! worker.close().await;
//! # Ok(())
//! # }
//! ```

mod credentials;
mod endpoint;
mod error;
mod framing;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod handshake;
mod link;
mod polling;
mod tls;
mod tuning;

pub use credentials::{Authority, Credentials};
pub use endpoint::Endpoint;
pub use error::Error;
pub use framing::MAX_MESSAGE_BYTES;
pub use link::{Link, Statistics};
pub use tuning::IDLE_TIMEOUT;
