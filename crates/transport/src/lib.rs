//! QUIC links between Motewatch processes.
