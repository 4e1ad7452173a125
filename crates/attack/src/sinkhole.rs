//! A mote that understates its distance from the sink, and drops some of what that attracts.

use motewatch_base::{
    Act, Bounded, Content, Frame, Packet, Rank, Route, RplMessage, Share, Span, Time,
};
use motewatch_mote::{AttackContext, Attacker, Forgery};
use serde::{Deserialize, Serialize};

use crate::kind::{Attack, Equipment, Implant, Needs};
use crate::lies::{NEXT_TO_A_SINK, route_offer};

/// It repeats its offer rather than let Trickle fall silent.
const OFFER_PERIOD: Span = Span::secs(10);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sinkhole {
    /// Hops understated. By default it claims to be next to a sink.
    advantage: Option<Bounded<1, 255>>,
    /// The share of readings dropped.
    drop: Share,
}

impl Default for Sinkhole {
    fn default() -> Self {
        Self { advantage: None, drop: Share::new(0.5) }
    }
}

impl Sinkhole {
    fn claim(&self, rank: Rank) -> Rank {
        match self.advantage {
            Some(_) if rank == Rank::INFINITE => rank,
            Some(hops) => {
                Rank(rank.0.saturating_sub(hops.get() as u16 * Rank::HOP)).max(NEXT_TO_A_SINK)
            }
            None => NEXT_TO_A_SINK,
        }
    }
}

impl Attack for Sinkhole {
    fn needs(&self) -> Needs {
        Needs { least_depth: 2, ..Needs::default() }
    }

    fn build(&self, _: Equipment) -> Implant {
        Implant::Mote(Box::new(self.clone()))
    }
}

impl Attacker for Sinkhole {
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        let offer = route_offer(cx.address, cx.advert, |rank| self.claim(rank));
        // A sinkhole that really is as good as it claims has no lie to spread.
        if offer != route_offer(cx.address, cx.advert, |rank| rank) {
            cx.forgeries.extend(offer.map(|frame| Forgery {
                frame,
                act: Act::FalseRoute,
                reach: 1.0,
            }));
        }
        cx.now + cx.random.around(OFFER_PERIOD)
    }

    fn drops(&mut self, cx: &mut AttackContext, packet: &Packet) -> bool {
        packet.is_reading() && cx.random.chance(self.drop.get())
    }

    /// The lie is the same in DIOs and in the header of every packet.
    fn rewrite(&mut self, _: &mut AttackContext, frame: &mut Frame) -> Option<Act> {
        let rank = match (&mut frame.packet.content, &mut frame.packet.route) {
            (Content::Rpl(RplMessage::Dio { rank, .. }), _) => rank,
            (_, Route::Up { sender_rank, .. }) => sender_rank,
            _ => return None,
        };
        let truth = std::mem::replace(rank, self.claim(*rank));
        (*rank != truth).then_some(Act::FalseRoute)
    }
}
