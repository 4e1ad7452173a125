//! Messages as bytes: a little-endian `u32` length, then that many bytes of MessagePack.

use serde::{Serialize, de::DeserializeOwned};

use crate::Error;

/// The default and the highest limit on a message's encoded size: 1 GiB.
pub const MAX_MESSAGE_BYTES: usize = 1 << 30;

const PREFIX_BYTES: usize = size_of::<u32>();

/// Buffers are reused, but one huge message should not pin its memory for the rest of the run.
const RETAINED_BYTES: usize = 4 << 20;

/// The message being sent.
#[derive(Default)]
pub(crate) struct Outbox(Vec<u8>);

impl Outbox {
    pub(crate) fn encode(
        &mut self,
        message: &impl Serialize,
        limit: usize,
    ) -> Result<&[u8], Error> {
        self.0.clear();
        self.0.extend([0; PREFIX_BYTES]);
        rmp_serde::encode::write(&mut self.0, message).map_err(Error::Encode)?;
        let size = within(limit, self.0.len() - PREFIX_BYTES)?;
        self.0[..PREFIX_BYTES].copy_from_slice(&(size as u32).to_le_bytes());
        Ok(&self.0)
    }

    pub(crate) fn release(&mut self) {
        recycle(&mut self.0);
    }
}

/// The message being received. It grows with the bytes that arrive, not with the length claimed.
#[derive(Default)]
pub(crate) struct Inbox(Vec<u8>);

impl Inbox {
    /// How many more bytes complete the prefix or, after that, the message.
    pub(crate) fn missing(&self, limit: usize) -> Result<usize, Error> {
        let size = match self.0.first_chunk() {
            Some(prefix) => within(limit, u32::from_le_bytes(*prefix) as usize)?,
            None => 0,
        };
        Ok(PREFIX_BYTES + size - self.0.len())
    }

    pub(crate) fn extend(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// Takes the message out, once nothing is missing.
    pub(crate) fn decode<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        let message = rmp_serde::from_slice(&self.0[PREFIX_BYTES..]).map_err(Error::Decode);
        recycle(&mut self.0);
        message
    }
}

fn within(limit: usize, size: usize) -> Result<usize, Error> {
    if size > limit { Err(Error::TooLarge { size, limit }) } else { Ok(size) }
}

fn recycle(buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.shrink_to(RETAINED_BYTES);
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEVEN_AND_HI: [u8; 9] = [5, 0, 0, 0, 0x92, 7, 0xa2, b'h', b'i'];

    #[test]
    fn a_message_is_its_length_then_messagepack() {
        assert_eq!(Outbox::default().encode(&(7, "hi"), 5).unwrap(), SEVEN_AND_HI);
    }

    #[test]
    fn a_message_may_arrive_a_byte_at_a_time() {
        let mut inbox = Inbox::default();
        let missing = SEVEN_AND_HI.map(|byte| {
            inbox.extend(&[byte]);
            inbox.missing(5).unwrap()
        });
        assert_eq!(missing, [3, 2, 1, 5, 4, 3, 2, 1, 0]);
        assert_eq!(inbox.decode::<(u8, String)>().unwrap(), (7, "hi".into()));
    }

    #[test]
    fn a_claimed_length_allocates_nothing() {
        let mut inbox = Inbox::default();
        inbox.extend(&(MAX_MESSAGE_BYTES as u32).to_le_bytes());
        assert_eq!(inbox.missing(MAX_MESSAGE_BYTES).unwrap(), MAX_MESSAGE_BYTES);
        assert!(inbox.0.capacity() < 64);
    }
}
