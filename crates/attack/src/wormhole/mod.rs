//! A wire between two distant places, which makes motes there take one another for neighbours.

mod hidden;
mod insider;

use motewatch_base::{LOOKAHEAD, Packet, Share, Span, Stream};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::kind::{Attack, Equipment, Implant, Needs, span_of_at_least};
use crate::lies::is_doomed;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Wormhole {
    /// The share of readings dropped in the tunnel.
    drop: Share,
    /// The share of the IDS's packets dropped in the tunnel.
    drop_ids: Share,
    /// The time through the tunnel; at least 192 µs.
    #[serde(deserialize_with = "no_faster_than_a_radio")]
    delay: Span,
    /// What the ends are.
    mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    /// Extra radios with no address, beside motes that stay honest.
    Hidden,
    /// Motes, which route over the tunnel.
    Insider,
}

impl Default for Wormhole {
    fn default() -> Self {
        Self {
            drop: Share::new(0.5),
            drop_ids: Share::new(0.0),
            delay: Span::millis(1),
            mode: Mode::Hidden,
        }
    }
}

fn no_faster_than_a_radio<'de, D: Deserializer<'de>>(input: D) -> Result<Span, D::Error> {
    span_of_at_least(input, LOOKAHEAD)
}

impl Wormhole {
    fn swallows(&self, packet: &Packet, random: &mut Stream) -> bool {
        is_doomed(packet, self.drop, self.drop_ids, random)
    }
}

impl Attack for Wormhole {
    fn needs(&self) -> Needs {
        Needs { tunnel: Some(self.delay), hidden: self.mode == Mode::Hidden, ..Needs::default() }
    }

    fn build(&self, equipment: Equipment) -> Implant {
        match self.mode {
            Mode::Hidden => Implant::Radio(Box::new(hidden::End::new(*self, equipment))),
            Mode::Insider => Implant::Mote(Box::new(insider::End::new(*self, &equipment))),
        }
    }
}
