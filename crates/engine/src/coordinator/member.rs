//! A worker, as the coordinator sees it.

use motewatch_transport::Link;
use serde::de::IgnoredAny;
use tokio::time::timeout;

use crate::error::Error;
use crate::protocol::{FAREWELL, Failure, Order, Progress, worker_name};

pub(super) struct Member {
    pub(super) index: usize,
    pub(super) link: Link,
}

impl Member {
    pub(super) fn name(&self) -> String {
        worker_name(self.index, self.link.peer_addr())
    }

    pub(super) fn lost(&self, cause: motewatch_transport::Error) -> Error {
        Error::Link { peer: self.name(), cause }
    }

    /// Cancel-safe.
    pub(super) async fn hear(&mut self) -> Result<Progress, Error> {
        match self.link.receive().await.map_err(|error| self.lost(error))? {
            Ok(progress) => Ok(progress),
            Err(Failure::Panic(panic)) => Err(panic.into()),
            Err(Failure::Link(loss)) => Err(Error::WorkersLink { worker: self.name(), loss }),
            Err(Failure::Other(cause)) => Err(Error::Worker { worker: self.name(), cause }),
        }
    }
}

/// Tells a worker to go, with the `cause` if that is not the run's end, and lets it hang up.
pub(super) async fn dismiss(link: &mut Link, cause: Option<String>) {
    // A worker that cannot be told finds out by timing out.
    let _ = timeout(FAREWELL, async {
        if link.send(&Order::<()>::Leave(cause)).await.is_ok() {
            // One that is being held back listens only once it has been read.
            while link.receive::<IgnoredAny>().await.is_ok() {}
        }
    })
    .await;
}
