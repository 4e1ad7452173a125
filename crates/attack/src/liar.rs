//! A compromised patrol or cluster head, which accuses the innocent and hides the guilty.

use motewatch_base::{Act, Address, Content, Frame, Outgoing, Span, Time};
use motewatch_mote::ids::{Letter, Message, News};
use motewatch_mote::{AttackContext, Attacker};
use serde::{Deserialize, Deserializer, Serialize};

use crate::kind::{Attack, Equipment, Implant, Needs, span_of_at_least};
use crate::lies::{frame, upward};

const MOST_VICTIMS: usize = 64;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Liar {
    /// The mean time between its false accusations.
    #[serde(deserialize_with = "at_least_a_second")]
    every: Span,
    /// It keeps true verdicts from being made known.
    hide: bool,
}

impl Default for Liar {
    fn default() -> Self {
        Self { every: Span::minutes(1), hide: true }
    }
}

fn at_least_a_second<'de, D: Deserializer<'de>>(input: D) -> Result<Span, D::Error> {
    span_of_at_least(input, Span::secs(1))
}

impl Attack for Liar {
    fn needs(&self) -> Needs {
        Needs { office: true, ..Needs::default() }
    }

    fn build(&self, equipment: Equipment) -> Implant {
        Implant::Mote(Box::new(Slanderer {
            settings: *self,
            victims: Vec::new(),
            accomplices: equipment.accomplices,
        }))
    }
}

struct Slanderer {
    settings: Liar,
    /// The neighbours that it has heard, of whom an accusation would be believable.
    victims: Vec<Address>,
    accomplices: std::sync::Arc<[Address]>,
}

impl Attacker for Slanderer {
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        let believable = self.victims.iter().copied().filter(|&victim| Some(victim) != cx.parent);
        let believable: Vec<_> = believable.collect();
        let choice = believable.get(cx.random.below(believable.len() as u64) as usize);
        if let Some(&victim) =
            choice.or(cx.parent.as_ref()).filter(|it| self.accomplices.binary_search(it).is_err())
        {
            let letter = |message: Message| Content::Ids(Letter::from(message).emit());
            let notice = Message::Notice { news: News::Isolated(vec![victim]), hops_left: 1 };
            let report = upward(cx, cx.address, letter(Message::Report(victim)));
            for lie in
                report.into_iter().chain([frame(cx.address, Address::BROADCAST, letter(notice))])
            {
                cx.forge(lie, Act::FalseReport, 1.0);
            }
        }
        cx.now + cx.random.around(self.settings.every)
    }

    fn study(&mut self, frame: &Frame) {
        let is_innocent = self.accomplices.binary_search(&frame.source).is_err();
        if is_innocent && self.victims.len() < MOST_VICTIMS && !self.victims.contains(&frame.source)
        {
            self.victims.push(frame.source);
        }
    }

    /// Withholds the verdicts against attackers that it should send or pass on.
    fn rewrite(&mut self, _: &mut AttackContext, outgoing: &mut Outgoing) -> bool {
        let Content::Ids(bytes) = &outgoing.frame.packet.content else { return true };
        let is_guilty = |address: &Address| self.accomplices.binary_search(address).is_ok();
        let exposes = Letter::parse(bytes).is_some_and(|letter| match letter.message {
            Message::Report(address) | Message::Bulletin(address) => is_guilty(&address),
            Message::Notice { news: News::Isolated(addresses), .. } => {
                addresses.iter().any(is_guilty)
            }
            Message::Notice { news: News::Tunnel, .. } => true,
            _ => false,
        });
        !(self.settings.hide && exposes)
    }

    fn ignores_verdicts(&self) -> bool {
        self.settings.hide
    }
}
