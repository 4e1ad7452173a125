//! When a witness starts an audit, and what it does with the outcome.

use motewatch_base::{Address, Content, Span, Time};
use motewatch_mote::ids::Seen;
use motewatch_mote::{Evidence, GuardContext, Request};

use super::audit::{Audit, Means, Terms};
use super::{Dealings, WELL_HEARD, Witness, first_hop};
use crate::census::{Acquaintance, Census};
use crate::office::Office;
use crate::settings::Part;
use crate::system::System;

/// Between a mote's own audits. It doubles while they find nothing, for baits feed congestion.
const AUDIT_GAP: Span = Span::secs(20);
/// A greyhole that drops three in ten passes one such audit in seventeen.
const CLEAN_READINGS: u8 = 8;
const RECALL: Span = Span::minutes(5);
/// On a link this good, few frames are lost for a tunnel to acknowledge.
const LOSSLESS_MARGIN: f32 = 2.0;
const MOST_AUDITS: usize = 4;
const MOST_DOUBLINGS: u8 = 4;
/// An audit that ends within this many gaps of the last one's continues a run of them.
const GAPS_IN_A_RUN: u64 = 8;
/// Baits are numbered at least this far ahead of the mote's real readings, or relays might take
/// one for a duplicate.
const BAIT_OFFSET: u16 = 0x4000;

impl Witness {
    /// Audits `subject` on this mote's own suspicion, unless it has done so lately.
    pub(crate) fn suspect(
        &mut self,
        now: Time,
        system: &System,
        census: &Census,
        subject: Address,
        destination: Address,
    ) {
        if now >= self.audit_at && self.audits.is_empty() {
            let terms = Terms { destination, clean: CLEAN_READINGS, needs_rank: false };
            self.audit(now, system, census, subject, terms);
        }
    }

    /// What has lately been wrong with the hellos of `subject`, if anything.
    pub(crate) fn recall(
        now: Time,
        system: &System,
        census: &Census,
        subject: Address,
    ) -> Option<Evidence> {
        let (at, evidence) = census.get(subject)?.dealings.hello_fault?;
        (now < at + RECALL * system.pace).then_some(evidence)
    }

    /// Starts an audit, whose end will be among the [`Self::findings`].
    pub(crate) fn audit(
        &mut self,
        now: Time,
        system: &System,
        census: &Census,
        subject: Address,
        terms: Terms,
    ) {
        self.audits.retain(|it| it.subject != subject);
        match census.get(subject).filter(|_| self.audits.len() < MOST_AUDITS) {
            Some(known) => {
                self.audits.push(Audit::new(now, subject, terms, means(now, system, known)))
            }
            None => self.findings.push((subject, Seen::Nothing)),
        }
    }

    pub(super) fn run_audits(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
    ) -> Time {
        for mut audit in std::mem::take(&mut self.audits) {
            let known = office.census.get_mut(audit.subject);
            let Some(known) = known.filter(|it| !office.isolation.covers(it.address)) else {
                self.findings.push((audit.subject, Seen::Nothing));
                continue;
            };
            if cx.now >= audit.due() {
                let mut means = means(cx.now, system, known);
                means.is_sulking &= !office.isolation.wary;
                means.doubts_acks =
                    office.isolation.wary && (system.is_mobile || known.margin < LOSSLESS_MARGIN);
                let step = audit.step(cx.now, means);
                if let Some(seen) = step.end {
                    self.conclude(cx.now, system, known, seen);
                    continue;
                }
                if step.hail {
                    self.hailer.queue_first(audit.subject);
                }
                if step.bait {
                    cx.requests.push(self.bait(system, known, audit.terms.destination));
                }
            }
            self.audits.push(audit);
        }
        self.audits.iter().map(Audit::due).min().unwrap_or(Time::NEVER)
    }

    pub(super) fn conclude(
        &mut self,
        now: Time,
        system: &System,
        known: &mut Acquaintance,
        seen: Seen,
    ) {
        let gap = AUDIT_GAP * (system.pace << self.fruitless_audits);
        let is_habit = !matches!(seen, Seen::Fault(_)) && now < self.audit_at + gap * GAPS_IN_A_RUN;
        self.fruitless_audits =
            if is_habit { (self.fruitless_audits + 1).min(MOST_DOUBLINGS) } else { 0 };
        self.audit_at = now + AUDIT_GAP * (system.pace << self.fruitless_audits);
        match seen {
            Seen::Fault(evidence) => drop(self.testimony.note(now, known, evidence)),
            Seen::Innocence => known.dealings.misgiving.blame_the_link(),
            Seen::Nothing => {}
        }
        self.findings.push((known.address, seen));
    }

    fn bait(&mut self, system: &System, relay: &Acquaintance, destination: Address) -> Request {
        self.baits = (self.baits + 1) % BAIT_OFFSET;
        let number = self.last_reading.wrapping_add(BAIT_OFFSET + self.baits);
        let content = Content::Reading { number, bytes: system.reading_bytes };
        Request::Hand { first: first_hop(relay), destination, content }
    }
}

fn means(now: Time, system: &System, subject: &Acquaintance) -> Means {
    let Dealings { link, client_until, .. } = subject.dealings;
    Means {
        baits: system.uses(Part::Baits) && now >= client_until,
        hails: system.uses(Part::Hails),
        is_sulking: link.is_mute() && subject.greeted && !system.is_shifting(),
        is_heard_well: subject.margin >= WELL_HEARD,
        doubts_acks: false,
        pace: system.pace,
    }
}
