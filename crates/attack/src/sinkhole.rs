//! A mote that understates its distance from the sink, and drops some of what that attracts.

use motewatch_base::{
    Act, AodvMessage, Bounded, Content, Frame, Outgoing, Rank, Route, RplMessage, Share, Span, Time,
};
use motewatch_mote::{Advert, AttackContext, Attacker};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::forged_replies::ReplyForger;
use crate::kind::{Attack, Equipment, Implant, Needs};
use crate::lies::{greeting, is_doomed};

/// The best rank that anything but a sink can have.
const NEXT_TO_A_SINK: Rank = Rank::ROOT.plus(Rank::HOP);
/// It repeats its offer rather than let Trickle fall silent.
const OFFER_PERIOD: Span = Span::secs(10);

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sinkhole {
    /// Hops understated. By default it claims to be next to a sink, or under AODV to any destination.
    advantage: Option<Bounded<1, 255>>,
    /// The share of readings dropped.
    drop: Share,
    /// The share of the IDS's packets dropped.
    drop_ids: Share,
}

impl Default for Sinkhole {
    fn default() -> Self {
        Self { advantage: None, drop: Share::new(0.5), drop_ids: Share::new(0.0) }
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

    fn claim_hops(&self, hops: u8) -> u8 {
        hops.saturating_sub(self.advantage.map_or(u8::MAX, |it| it.get() as u8)).max(hops.min(1))
    }
}

impl Attack for Sinkhole {
    fn needs(&self) -> Needs {
        Needs { least_depth: 3, ..Needs::default() }
    }

    fn build(&self, _: Equipment) -> Implant {
        Implant::Mote(Box::new(Lure { settings: *self, forger: ReplyForger::default() }))
    }
}

struct Lure {
    settings: Sinkhole,
    forger: ReplyForger,
}

impl Attacker for Lure {
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        if matches!(cx.advert, Advert::Aodv { .. }) && self.settings.advantage.is_none() {
            return self.forger.handle_timers(cx);
        }
        let truth = greeting(cx.address, cx.advert, |rank| rank);
        let offer = greeting(cx.address, cx.advert, |rank| self.settings.claim(rank));
        // A sinkhole that really is as good as it claims has no lie to spread.
        if let Some(offer) = offer.filter(|offer| Some(offer) != truth.as_ref()) {
            cx.forge(offer, Act::FalseRoute, 1.0);
        }
        cx.now + cx.random.around(OFFER_PERIOD)
    }

    fn study(&mut self, frame: &Frame) {
        self.forger.study(frame);
    }

    fn hear(&mut self, cx: &mut AttackContext, frame: &Frame) {
        if self.settings.advantage.is_none() {
            self.forger.hear(cx, frame);
        }
    }

    fn drops(&mut self, cx: &mut AttackContext, frame: &Frame) -> bool {
        is_doomed(&frame.packet, self.settings.drop, self.settings.drop_ids, cx.random)
    }

    /// The lie is the same in every message and header that has a distance in it.
    fn rewrite(&mut self, _: &mut AttackContext, outgoing: &mut Outgoing) -> bool {
        let packet = &mut outgoing.frame.packet;
        let has_lied = match (&mut packet.content, &mut packet.route) {
            (Content::Rpl(RplMessage::Dio { rank, .. }), _)
            | (_, Route::Up { sender_rank: rank, .. }) => {
                std::mem::replace(rank, self.settings.claim(*rank)) != *rank
            }
            (Content::Aodv(AodvMessage::Reply(reply)), _) => {
                let hops = &mut reply.hop_count;
                std::mem::replace(hops, self.settings.claim_hops(*hops)) != *hops
            }
            _ => false,
        };
        outgoing.act = has_lied.then_some(Act::FalseRoute);
        true
    }
}
