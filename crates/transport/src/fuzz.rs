//! A link's framing with no link, for the fuzzer.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::framing::{Inbox, Outbox};
use crate::{Error, MAX_MESSAGE_BYTES};

pub fn send(message: &impl Serialize) -> Vec<u8> {
    Outbox::default().encode(message, MAX_MESSAGE_BYTES).expect("it is plain data").into()
}

/// Takes the next message off `stream`, a few bytes at a time.
pub fn receive<T: DeserializeOwned>(stream: &mut &[u8]) -> Result<T, Error> {
    let mut inbox = Inbox::default();
    while let missing @ 1.. = inbox.missing(MAX_MESSAGE_BYTES)? {
        inbox.extend(stream.split_off(..missing.min(3)).ok_or(Error::Closed)?);
    }
    inbox.decode()
}

/// What arrives if `relay` is handed the message's MessagePack, and may give back other bytes.
pub fn by_way_of<T: Serialize + DeserializeOwned>(
    relay: impl FnOnce(&[u8]) -> Vec<u8>,
    message: &T,
) -> Result<T, Error> {
    let honest = rmp_serde::to_vec(message).map_err(Error::Encode)?;
    rmp_serde::from_slice(&relay(&honest)).map_err(Error::Decode)
}
