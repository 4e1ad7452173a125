//! The vocabulary that every other Motewatch crate shares: time, units, addresses, frames and
//! seeded streams.

mod address;
pub mod dodag;
mod frame;
mod packet;
mod random;
mod time;
mod truth;
mod units;
mod wire;

pub use address::{Address, AddressBook};
pub use frame::{ACK_BYTES, Frame, MAX_FRAME_BYTES, encode_ack};
pub use packet::{AodvMessage, Content, Packet, Rank, Route, RouteReply, RouteRequest, RplMessage};
pub use random::{Purpose, Seed, Stream, mix, unit_interval};
pub use time::{LOOKAHEAD, Span, Time};
pub use truth::{Account, Act, Outgoing, RadioId, SendError, Tag, Watch};
pub use units::{Bounded, Finite, NonNegative, Point, Positive, Rssi, Share};
