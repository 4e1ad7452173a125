//! A loud mote that keeps greeting motes that cannot answer it.

use motewatch_base::{
    Act, Address, AodvMessage, Content, Outgoing, Positive, Rank, RplMessage, Span, Time,
};
use motewatch_mote::{Advert, AttackContext, Attacker};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::kind::{Attack, Equipment, Implant, Needs};
use crate::lies::{frame, greeting};

const MOST_RATE: u32 = 1_000;
const MOST_REACH: u32 = 100;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HelloFlood {
    /// Hellos a second.
    #[serde(deserialize_with = "at_most::<_, MOST_RATE>")]
    #[schemars(range(max = MOST_RATE))]
    rate: Positive,
    /// The hellos' range, as a multiple of the normal one.
    #[serde(deserialize_with = "at_most::<_, MOST_REACH>")]
    #[schemars(range(max = MOST_REACH))]
    reach: Positive,
}

impl Default for HelloFlood {
    fn default() -> Self {
        Self { rate: Positive::new(2.0), reach: Positive::new(3.0) }
    }
}

fn at_most<'de, D: Deserializer<'de>, const MAX: u32>(input: D) -> Result<Positive, D::Error> {
    let value = Positive::deserialize(input)?;
    if value.get() > f64::from(MAX) {
        return Err(de::Error::custom(format!("expected at most {MAX}, not {}", value.get())));
    }
    Ok(value)
}

impl Attack for HelloFlood {
    fn needs(&self) -> Needs {
        Needs { reach: Some(self.reach.get().max(1.0)), ..Needs::default() }
    }

    fn build(&self, _: Equipment) -> Implant {
        let gap = Span::secs(1).scaled(1.0 / self.rate.get());
        Implant::Mote(Box::new(Flooder { gap, reach: self.reach.get() as f32, offering: false }))
    }
}

struct Flooder {
    gap: Span,
    reach: f32,
    offering: bool,
}

impl Attacker for Flooder {
    /// Under RPL it takes turns to lure motes with a sink's rank, and to make them all restart Trickle.
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        self.offering = !self.offering || matches!(cx.advert, Advert::Aodv { .. });
        let hello = greeting(cx.address, cx.advert, |_| Rank::ROOT)
            .filter(|_| self.offering)
            .unwrap_or_else(|| {
                frame(cx.address, Address::BROADCAST, Content::Rpl(RplMessage::Dis))
            });
        cx.forge(hello, Act::FloodHello, self.reach);
        cx.now + cx.random.around(self.gap)
    }

    /// It passes AODV's requests on as loudly, so that replies are sent to it from too far away.
    fn rewrite(&mut self, _: &mut AttackContext, outgoing: &mut Outgoing) -> bool {
        if matches!(outgoing.frame.packet.content, Content::Aodv(AodvMessage::Request(_))) {
            (outgoing.act, outgoing.reach) = (Some(Act::FloodHello), self.reach);
        }
        true
    }
}
