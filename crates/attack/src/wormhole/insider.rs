//! A tunnel whose ends are motes, which route over it as over any other link.

use motewatch_base::{Act, Frame, Route, Span, Time};
use motewatch_mote::{Advert, AttackContext, Attacker, Tunnel};

use super::Wormhole;
use crate::kind::Equipment;
use crate::lies::greeting;

const GREETING_PERIOD: Span = Span::secs(10);

pub(super) struct End {
    settings: Wormhole,
    tunnel: Tunnel,
}

impl End {
    pub(super) fn new(settings: Wormhole, equipment: &Equipment) -> Self {
        let (peer, address) = equipment.peer.expect("a tunnel has two ends");
        Self { settings, tunnel: Tunnel { peer, address, delay: settings.delay } }
    }
}

impl Attacker for End {
    /// Keeps the other end told of its rank, which Trickle would do only now and then.
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        if let (Advert::Rpl { .. }, Some(mut frame)) =
            (cx.advert, greeting(cx.address, cx.advert, |rank| rank))
        {
            (frame.destination, frame.packet.route) = (self.tunnel.address, Route::Neighbour);
            cx.forge(frame, Act::Tunnelled, 1.0);
        }
        cx.now + cx.random.around(GREETING_PERIOD)
    }

    fn drops(&mut self, cx: &mut AttackContext, frame: &Frame) -> bool {
        frame.source == self.tunnel.address && self.settings.swallows(&frame.packet, cx.random)
    }

    fn tunnel(&self) -> Option<Tunnel> {
        Some(self.tunnel)
    }
}
