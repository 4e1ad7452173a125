//! Network addresses on the command line.

use std::net::{SocketAddr, ToSocketAddrs};

/// One to listen on. A port alone is on loopback.
pub(crate) fn local(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let advice = "give a port, as in 9464, or an address and a port, as in 0.0.0.0:9464";
    let found = text.to_socket_addrs().map_err(|error| format!("{error}; {advice}"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| advice.into())
}

/// One to call. Its name is not looked up here, since its host may be yet to start.
pub(crate) fn remote(text: &str) -> Result<String, &'static str> {
    let is_whole = |(host, port): (&str, &str)| {
        !host.is_empty() && !host.contains('/') && port.parse().is_ok_and(|port: u16| port > 0)
    };
    let is_whole = text.rsplit_once(':').is_some_and(is_whole);
    is_whole.then(|| text.to_owned()).ok_or("give a host and a port, as in head-node:7700")
}
