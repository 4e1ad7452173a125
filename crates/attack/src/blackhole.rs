//! A relay that acknowledges readings and then drops them. Under AODV it also forges replies.

use motewatch_base::{Frame, Share, Time};
use motewatch_mote::{Advert, AttackContext, Attacker};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::forged_replies::ReplyForger;
use crate::kind::{Attack, Equipment, Implant};
use crate::lies::is_doomed;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Blackhole {
    /// The share of readings dropped. Less than all makes it a greyhole.
    drop: Share,
    /// The share of the IDS's packets dropped: agents, reports and the rest.
    drop_ids: Share,
}

impl Default for Blackhole {
    fn default() -> Self {
        Self { drop: Share::new(1.0), drop_ids: Share::new(0.0) }
    }
}

impl Attack for Blackhole {
    fn build(&self, _: Equipment) -> Implant {
        Implant::Mote(Box::new(Swallower { settings: *self, forger: ReplyForger::default() }))
    }
}

struct Swallower {
    settings: Blackhole,
    forger: ReplyForger,
}

impl Attacker for Swallower {
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        if matches!(cx.advert, Advert::Aodv { .. }) {
            self.forger.handle_timers(cx)
        } else {
            Time::NEVER
        }
    }

    fn study(&mut self, frame: &Frame) {
        self.forger.study(frame);
    }

    fn hear(&mut self, cx: &mut AttackContext, frame: &Frame) {
        self.forger.hear(cx, frame);
    }

    fn drops(&mut self, cx: &mut AttackContext, frame: &Frame) -> bool {
        is_doomed(&frame.packet, self.settings.drop, self.settings.drop_ids, cx.random)
    }
}
