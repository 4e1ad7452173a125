//! Finds the coordinator, which may not have started yet, nor have a name in the DNS.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use motewatch_transport::{Endpoint, Link};
use tokio::net::lookup_host;
use tokio::time::{sleep, timeout};

use crate::controls::Controls;
use crate::error::Error;
use crate::protocol::Invitation;

/// Within an attempt QUIC calls ever more seldom, so a fresh one finds a newcomer sooner.
const ATTEMPT: Duration = Duration::from_secs(2);
const LOOKUP_PAUSE: Duration = Duration::from_millis(500);

/// Silence is waited out. A refusal is final.
pub(super) async fn find_coordinator(
    invitation: &Invitation,
    controls: Controls,
) -> Result<(Endpoint, Link), Error> {
    let Invitation { coordinator, credentials, patience, bind, .. } = invitation;
    (controls.say)(&format!("Looking for the coordinator at {coordinator}"));
    let mut obstacle = "nothing answered".to_owned();
    let search = async {
        let mut bound = None;
        loop {
            let found = lookup_host(coordinator).await;
            let address = match found.map(|found| found.min_by_key(SocketAddr::is_ipv6)) {
                Ok(Some(address)) => address,
                unknown => {
                    obstacle = unknown.err().map_or("no such host".into(), |it| it.to_string());
                    sleep(LOOKUP_PAUSE).await;
                    continue;
                }
            };
            obstacle = format!("nothing answered on UDP port {}", address.port());
            let endpoint = match bound.take() {
                Some(endpoint) => endpoint,
                None => Endpoint::bind(bind.unwrap_or(own_address(address.ip())), credentials)?,
            };
            match timeout(ATTEMPT, endpoint.connect(address)).await {
                Ok(Ok(link)) => return Ok((endpoint, link)),
                Ok(Err(refusal)) => {
                    // Lets the coordinator hear why.
                    endpoint.close().await;
                    return Err(refusal.into());
                }
                Err(_) => bound = Some(endpoint),
            }
        }
    };
    timeout(*patience, search).await.unwrap_or_else(|_| {
        let address = coordinator.clone();
        Err(Error::NoCoordinator { address, waited: *patience, cause: obstacle })
    })
}

/// The other workers call this one, but from beyond loopback only if the coordinator is there.
fn own_address(coordinator: IpAddr) -> SocketAddr {
    let ip: IpAddr = match (coordinator.is_ipv4(), coordinator.is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    (ip, 0).into()
}
