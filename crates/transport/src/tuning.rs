//! QUIC and socket settings for lock-step rounds on one host or a local network.
//!
//! `examples/rounds.rs` measures their effect.

use std::{
    io,
    net::{SocketAddr, UdpSocket},
    sync::Arc,
    time::Duration,
};

use quinn::{AckFrequencyConfig, TransportConfig, VarInt, congestion::CubicConfig};

use crate::MAX_MESSAGE_BYTES;

/// How long a peer may be silent before it is taken for dead, and how long a handshake may take.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

const KEEP_ALIVE: Duration = Duration::from_secs(1);

/// quinn assumes 333 ms, and so waits a second before it resends a lost handshake packet.
const INITIAL_RTT: Duration = Duration::from_millis(5);

/// Acknowledgements then ride on replies. quinn's default sends one alone after two packets.
const PACKETS_BEFORE_ACK: u32 = 16;

/// The wait before a lost message is resent includes this, and the whole run waits with it.
const MAX_ACK_DELAY: Duration = Duration::from_millis(5);

/// Small messages never grow the congestion window, so it starts wide enough for an occasional
/// large one to leave at once. That also keeps the pacer from delaying a round after a busy peer
/// has inflated the RTT.
const INITIAL_WINDOW_BYTES: u64 = 512 << 10;

/// The largest message must fit unread, or peers that all send before they read would deadlock.
/// The margin is for credit, which quinn returns only in eighths of the window.
pub(crate) const WIDE_WINDOW_BYTES: u32 = MAX_MESSAGE_BYTES as u32 / 4 * 5;

/// More than the 10 MB that quinn sends unacknowledged, so only a slow reader holds a sender back.
pub(crate) const NARROW_WINDOW_BYTES: u32 = 16 << 20;

/// Holds what peers send while this process computes.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// A peer may have `window_bytes` unread here.
pub(crate) fn transport(window_bytes: u32) -> Arc<TransportConfig> {
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(PACKETS_BEFORE_ACK.into()).max_ack_delay(Some(MAX_ACK_DELAY));
    let mut congestion = CubicConfig::default();
    congestion.initial_window(INITIAL_WINDOW_BYTES);

    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(1u32.into())
        .max_concurrent_uni_streams(0u32.into())
        .datagram_receive_buffer_size(None)
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT.as_millis() as u32).into()))
        .keep_alive_interval(Some(KEEP_ALIVE))
        .initial_rtt(INITIAL_RTT)
        .ack_frequency_config(Some(acks))
        .congestion_controller_factory(Arc::new(congestion))
        .stream_receive_window(window_bytes.into());
    Arc::new(config)
}

pub(crate) fn socket(addr: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(addr)?;
    // Linux caps the size at `net.core.rmem_max`, whereas macOS and the BSDs refuse one over their
    // limit. A smaller buffer only costs resent packets.
    let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(SOCKET_BUFFER_BYTES);
    Ok(socket)
}
