//! The links from one worker to all the others.

use std::net::SocketAddr;

use motewatch_transport::{Endpoint, Link};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Error;
use crate::protocol::{Hello, worker_name};

pub(super) struct Peer {
    pub(super) index: usize,
    pub(super) link: Link,
}

impl Peer {
    pub(super) async fn send(&mut self, message: &impl Serialize) -> Result<(), Error> {
        self.link.send(message).await.map_err(|error| self.lost(error))
    }

    pub(super) async fn receive<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        self.link.receive_eagerly().await.map_err(|error| self.lost(error))
    }

    fn lost(&self, cause: motewatch_transport::Error) -> Error {
        Error::Link { peer: worker_name(self.index, self.link.peer_addr()), cause }
    }
}

/// Connects to the workers before this one, and is connected to by those after it.
pub(super) async fn meet(
    endpoint: &Endpoint,
    own: usize,
    workers: &[SocketAddr],
    coordinator: SocketAddr,
) -> Result<Vec<Peer>, Error> {
    let mut peers = Vec::new();
    for (index, &address) in workers[..own].iter().enumerate() {
        let mut link = endpoint.connect(from_here(address, coordinator)).await?;
        link.send(&Hello::from_region(own)).await?;
        peers.push(Peer { index, link });
    }
    while peers.len() + 1 < workers.len() {
        let mut link = endpoint.accept().await?;
        // One that gives no index is looking for a coordinator.
        if let Hello { index: Some(index), .. } = link.receive().await? {
            peers.push(Peer { index, link });
        }
    }
    peers.sort_by_key(|peer| peer.index);
    if !peers.iter().map(|peer| peer.index).eq((0..workers.len()).filter(|&index| index != own)) {
        return Err(Error::Protocol("another worker"));
    }
    Ok(peers)
}

/// The addresses are as the coordinator sees them, so one on loopback is on its host.
fn from_here(worker: SocketAddr, coordinator: SocketAddr) -> SocketAddr {
    let is_elsewhere = worker.ip().is_loopback() && !coordinator.ip().is_loopback();
    if is_elsewhere { SocketAddr::new(coordinator.ip(), worker.port()) } else { worker }
}
