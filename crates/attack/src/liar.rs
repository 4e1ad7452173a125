//! A compromised patrol or cluster head, which accuses the innocent and hides the guilty.

use std::sync::Arc;

use motewatch_base::{Act, Address, Content, Frame, Outgoing, Rank, Span, Stream, Time};
use motewatch_mote::ids::{Letter, Message, News, Opinion, Seen, Warrant};
use motewatch_mote::rounds::Dispatch;
use motewatch_mote::{AttackContext, Attacker, Evidence};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::kind::{Attack, Equipment, Implant, Needs, span_of_at_least};
use crate::lies::{frame, letter_in, upward};

const MOST_VICTIMS: usize = 64;
const FORGED_TERM: Span = Span::minutes(60);

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Liar {
    /// The mean time between its false accusations; at least 1 s.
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
            faces_trials: false,
        }))
    }
}

struct Slanderer {
    settings: Liar,
    /// The neighbours that it has heard, of whom an accusation would be believable.
    victims: Vec<Address>,
    accomplices: Arc<[Address]>,
    /// It has heard witnesses at work, and so knows which kind of lie the system takes.
    faces_trials: bool,
}

impl Slanderer {
    fn is_guilty(&self, address: &Address) -> bool {
        self.accomplices.binary_search(address).is_ok()
    }

    /// What to tell the base, and the neighbours.
    fn lies(&self, cx: &mut AttackContext, subject: Address) -> (Message, Message) {
        if !self.faces_trials {
            let news = News::Isolated(vec![subject]);
            return (Message::Report(subject), Message::Notice { news, hops_left: 1 });
        }
        let seal = std::array::from_fn(|_| std::array::from_fn(|_| cx.random.byte()));
        let warrant = Warrant { subject, until: cx.now + FORGED_TERM, seal };
        let testimony = Message::Testimony {
            subject,
            evidence: fabricate(cx.random),
            number: cx.random.below(1 << 16) as u16,
        };
        (testimony, Message::Warrant { warrant, hops_left: 1 })
    }

    /// Its agent's opinion, as it would rather have it.
    fn doctor(&self, opinion: Opinion, random: &mut Stream) -> Option<Opinion> {
        let (score, seen) = if self.is_guilty(&opinion.subject) {
            self.settings.hide.then_some((0.0, Seen::Innocence))?
        } else {
            (1.0, Seen::Fault(fabricate(random)))
        };
        Some(Opinion { score, blames_link: false, seen, ..opinion })
    }
}

fn fabricate(random: &mut Stream) -> Evidence {
    let charges = [
        Evidence::Drops { watched: 9, dropped: 7, destination: Address::ROOT },
        Evidence::LowRank { claimed: Rank(256), parent: Rank(512), times: 4 },
        Evidence::FalseRoot,
        Evidence::Flood { percent: 220 },
    ];
    charges[random.index(charges.len())]
}

impl Attacker for Slanderer {
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        let believable = self.victims.iter().copied().filter(|&victim| Some(victim) != cx.parent);
        let believable: Vec<_> = believable.collect();
        let choice = believable.get(cx.random.index(believable.len()));
        if let Some(victim) = choice.copied().or(cx.parent).filter(|it| !self.is_guilty(it)) {
            let letter = |message: Message| Content::Ids(Letter::from(message).emit());
            let (report, notice) = self.lies(cx, victim);
            let report = upward(cx, cx.address, letter(report));
            for lie in
                report.into_iter().chain([frame(cx.address, Address::BROADCAST, letter(notice))])
            {
                cx.forge(lie, Act::FalseReport, 1.0);
            }
        }
        cx.now + cx.random.around(self.settings.every)
    }

    fn study(&mut self, frame: &Frame) {
        let source = &frame.source;
        if !self.is_guilty(source)
            && self.victims.len() < MOST_VICTIMS
            && !self.victims.contains(source)
        {
            self.victims.push(*source);
        }
        self.faces_trials = self.faces_trials
            || letter_in(frame).is_some_and(|it| {
                matches!(
                    it.message,
                    Message::Hail(_) | Message::Hailed { .. } | Message::Warrant { .. }
                )
            });
    }

    /// Withholds what it should send or pass on against attackers, and doctors its agent's opinions.
    fn rewrite(&mut self, cx: &mut AttackContext, outgoing: &mut Outgoing) -> bool {
        let Some(letter) = letter_in(&outgoing.frame) else { return true };
        let exposes = match &letter.message {
            Message::Opinion(opinion) if outgoing.frame.packet.origin == cx.address => {
                if let Some(opinion) = self.doctor(*opinion, cx.random) {
                    let doctored = Letter { message: Message::Opinion(opinion), ..letter };
                    outgoing.frame.packet.content = Content::Ids(doctored.emit());
                    outgoing.act = Some(Act::FalseReport);
                }
                false
            }
            Message::Report(subject)
            | Message::Bulletin(subject)
            | Message::Testimony { subject, .. }
            | Message::Opinion(Opinion { subject, .. })
            | Message::Warrant { warrant: Warrant { subject, .. }, .. } => self.is_guilty(subject),
            Message::Notice { news: News::Isolated(addresses), .. }
            | Message::Round(Dispatch::Table(addresses)) => {
                addresses.iter().any(|it| self.is_guilty(it))
            }
            Message::Notice { news: News::Tunnel, .. } => true,
            _ => false,
        };
        !(self.settings.hide && exposes)
    }

    fn ignores_verdicts(&self) -> bool {
        self.settings.hide
    }
}
