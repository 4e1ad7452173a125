//! A relay that acknowledges readings and then drops them.

use motewatch_base::{Packet, Share};
use motewatch_mote::{AttackContext, Attacker};
use serde::{Deserialize, Serialize};

use crate::kind::{Attack, Equipment, Implant};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Blackhole {
    /// The share of readings dropped. Less than all makes it a greyhole.
    drop: Share,
}

impl Default for Blackhole {
    fn default() -> Self {
        Self { drop: Share::new(1.0) }
    }
}

impl Attack for Blackhole {
    fn build(&self, _: Equipment) -> Implant {
        Implant::Mote(Box::new(self.clone()))
    }
}

impl Attacker for Blackhole {
    fn drops(&mut self, cx: &mut AttackContext, packet: &Packet) -> bool {
        packet.is_reading() && cx.random.chance(self.drop.get())
    }
}
