//! A patrol's part in a case: the second look, and the agent's opinion.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Brief, Message, Opinion, Seen, Voice};
use motewatch_mote::{Evidence, GuardContext, Request};

use crate::agent::Agent;
use crate::detector::{Blame, Judge};
use crate::mail::To;
use crate::office::Office;
use crate::system::System;
use crate::witness::{Terms, Witness};

/// By then the base has long turned to another patrol.
const PATIENCE: Span = Span::minutes(3);
/// A greyhole that drops three in ten passes one such look in a hundred.
const CLEAN_READINGS: u8 = 13;
const TRIES: u8 = 4;
const MOST_INQUIRIES: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Inquiries(Vec<Inquiry>);

#[derive(Debug)]
struct Inquiry {
    brief: Brief,
    look: Look,
    lapses: Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Look {
    Due,
    UnderWay,
    Over(Seen),
}

impl Inquiries {
    pub(crate) fn open(&mut self, now: Time, pace: u64, brief: Brief) {
        if self.0.iter().all(|it| it.brief.hearing != brief.hearing) {
            self.0.retain(|it| it.brief.subject != brief.subject);
            self.0.truncate(MOST_INQUIRIES - 1);

            self.0.insert(
                0,
                Inquiry { brief, look: Look::Due, lapses: now + PATIENCE * pace.pow(2) },
            );
        }
    }

    /// Starts the looks that are due. They go on while the agent is on its way.
    pub(crate) fn look(
        &mut self,
        now: Time,
        system: &System,
        office: &Office,
        witness: &mut Witness,
    ) {
        for Inquiry { brief, look, .. } in self.0.iter_mut().filter(|it| it.look == Look::Due) {
            let evidence = || brief.voices.iter().map(|voice| voice.evidence);
            let terms = Terms {
                destination: evidence().find_map(Evidence::destination).unwrap_or(Address::ROOT),
                clean: CLEAN_READINGS,
                needs_rank: evidence().any(|it| matches!(it, Evidence::LowRank { .. })),
            };
            // Whatever it has broadcast, the patrol will have heard too.
            *look = match Witness::recall(now, system, &office.census, brief.subject) {
                Some(evidence) => Look::Over(Seen::Fault(evidence)),
                None => {
                    witness.audit(now, system, &office.census, brief.subject, terms);
                    Look::UnderWay
                }
            };
        }
    }

    pub(crate) fn note(&mut self, subject: Address, seen: Seen) {
        for inquiry in &mut self.0 {
            if inquiry.brief.subject == subject && inquiry.look == Look::UnderWay {
                // A neighbour cannot tell how loud the subject is afar.
                let is_untested = |it: &Voice| matches!(it.evidence, Evidence::OneWay { .. });
                let is_moot =
                    seen == Seen::Innocence && inquiry.brief.voices.iter().any(is_untested);
                inquiry.look = Look::Over(if is_moot { Seen::Nothing } else { seen });
            }
        }
    }

    /// Has the agent give its opinion of each case that is ripe.
    pub(crate) fn opine(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        bench: Option<(&Agent, &dyn Judge)>,
    ) {
        self.0.retain(|Inquiry { brief, look, lapses }| {
            let (Some((agent, judge)), &Look::Over(seen)) = (bench, look) else {
                return cx.now < *lapses;
            };
            let mut voices = brief.voices.clone();
            if let Seen::Fault(evidence) = seen {
                voices.push(Voice { evidence, times: 1 });
            }
            let finding = judge.weigh(&agent.knowledge, &voices, system.needs_agreement());
            let cycles = system.detector.cycles_per_row() * voices.len() as u64;
            cx.requests.push(Request::Compute { cycles });
            let opinion = Opinion {
                hearing: brief.hearing,
                subject: brief.subject,
                score: finding.score,
                blames_link: finding.blame == Blame::Link,
                seen,
            };
            office.mail.insist(cx.now, To::BASE, Message::Opinion(opinion), TRIES);
            false
        });
    }
}
