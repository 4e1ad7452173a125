//! Time, units, addresses, frames and seeded streams for Motewatch.
