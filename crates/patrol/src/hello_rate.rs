//! How often a neighbour sends its routing protocol's broadcasts.

use motewatch_base::{AodvMessage, Content, Frame, Span, Time};

const SMOOTHING: Span = Span::secs(10);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HelloRate {
    last: Time,
    per_second: f32,
}

impl HelloRate {
    /// If `frame` is a hello, returns the rate with it.
    #[inline]
    pub(crate) fn hear(&mut self, at: Time, frame: &Frame) -> Option<f32> {
        let is_routing =
            matches!(frame.packet.content, Content::Rpl(_) | Content::Aodv(AodvMessage::Reply(_)));
        (is_routing && frame.is_broadcast()).then(|| {
            let smoothing = SMOOTHING.as_secs() as f32;
            let decay = libm::expf(-((at - self.last).as_secs() as f32) / smoothing);
            *self = Self { last: at, per_second: self.per_second * decay + 1.0 / smoothing };
            self.per_second
        })
    }
}
