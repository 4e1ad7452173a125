//! A thorough test of one neighbour: the mote listens without pause, and hands it baits.
//!
//! A bait passes for a reading of the mote's own. Hails show that no tunnel lies between the two,
//! and make a relay that sends nothing else reveal its sequence number. A prompt answer also shows
//! that no bait is still in its queue.

use motewatch_base::{Address, AodvMessage, Content, Frame, Rank, Route, Span, Time};
use motewatch_mote::Evidence;
use motewatch_mote::ids::Seen;

use super::hail::Echo;
use crate::monitor::{PATIENCE, Watchdog};
use crate::readings::{ReadingKey, forwarded, missed_since};

/// Between baits. The sooner an audit is over, the fewer other frames the mote pays to hear.
const STEP: Span = Span::millis(150);
const HAIL_GAP: Span = Span::millis(1200);
/// Longer than the MAC is ever silent with a frame in hand.
const IDLE: Span = Span::millis(150);
const LONGEST: Span = Span::secs(40);
/// Without baits, it has to wait for real readings.
const LONGEST_UNBAITED: Span = Span::secs(120);
const MOST_BAITS: u8 = 48;
/// Baits whose fate is open, at any one time.
const MOST_OPEN: usize = 6;
const MOST_HAILS_IN_VAIN: u8 = 6;
/// What is worth testifying to. Drops must also be an eighth of the readings.
const DROPS: u8 = 3;
const UNANSWERED: u8 = 12;
const LOW_RANKS: u8 = 4;
/// A parent's rank may have risen by this much since its child last heard it.
const RANK_DRIFT: u16 = Rank::HOP / 4;

#[derive(Debug)]
pub(super) struct Audit {
    pub(super) subject: Address,
    pub(super) terms: Terms,
    ends: Time,
    step_at: Time,
    /// No tunnel is thought to lie between the mote and the subject.
    is_linked: bool,
    /// It can be made to answer hails.
    answers: bool,
    hails_in_vain: u8,
    hail_at: Time,
    baits: u8,
    /// It gets no bait until then.
    excused_until: Time,
    watchdog: Watchdog,
    /// The last frame heard from the subject, and when.
    sequence: Option<u8>,
    heard: Time,
    ranks: Ranks,
}

/// What an audit is to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub(crate) destination: Address,
    /// Readings that must be forwarded, with none dropped, to clear the subject.
    pub(crate) clean: u8,
    /// The subject is not cleared unless its rank has been seen to be right.
    pub(crate) needs_rank: bool,
}

/// What the auditing mote may do, and knows of the subject.
#[derive(Clone, Copy, Debug)]
pub(super) struct Means {
    pub(super) baits: bool,
    pub(super) hails: bool,
    /// The subject is an old neighbour that will not answer hails, which must not save it.
    pub(super) is_sulking: bool,
    pub(super) is_heard_well: bool,
    /// A tunnel nearby may acknowledge for the subject, if its far end has heard that.
    pub(super) doubts_acks: bool,
    pub(super) pace: u64,
}

#[derive(Debug, Default)]
pub(super) struct Step {
    pub(super) bait: bool,
    pub(super) hail: bool,
    pub(super) end: Option<Seen>,
}

#[derive(Debug, Default)]
struct Ranks {
    /// The subject's next hop, and the rank that it last claimed in sending there.
    claim: Option<(Address, Rank)>,
    low: Option<Evidence>,
    lows: u8,
    rights: u8,
}

impl Audit {
    pub(super) fn new(now: Time, subject: Address, terms: Terms, means: Means) -> Self {
        Self {
            subject,
            terms,
            ends: now + if means.baits { LONGEST } else { LONGEST_UNBAITED } * means.pace.pow(2),
            step_at: now,
            is_linked: !means.hails,
            answers: means.hails,
            hails_in_vain: 0,
            hail_at: now,
            baits: 0,
            excused_until: now,
            watchdog: Watchdog::default(),
            sequence: None,
            heard: now,
            ranks: Ranks::default(),
        }
    }

    pub(super) const fn due(&self) -> Time {
        self.step_at
    }

    /// `advertised` is the rank in the last DIO heard from the frame's sender.
    pub(super) fn hear(&mut self, at: Time, frame: &Frame, advertised: Option<Rank>, pace: u64) {
        if frame.source != self.subject {
            return self.ranks.hear_other(frame, advertised);
        }
        let previous = self.sequence.replace(frame.sequence);
        let before = std::mem::replace(&mut self.heard, at);
        if previous == Some(frame.sequence) {
            return;
        }
        if let Route::Up { sender_rank, .. } = frame.packet.route {
            self.ranks.claim = Some((frame.destination, sender_rank));
        }
        if self.has_lost_route(frame) {
            self.excuse(at, pace);
        }
        let missed = previous.map_or(u8::MAX, |it| missed_since(it, frame));
        let patience = if self.answers { Span::LIMIT } else { PATIENCE * pace };
        // A busy relay is always missed now and then, which must not excuse all that it drops. It sends
        // in order, so a reading's turn is over once a later one has gone, or the queue has stood empty.
        if let Some(held) = self.watchdog.sent(at, missed, forwarded(frame), patience) {
            self.watchdog.pass(at - held);
        }
        let idle = IDLE * pace.pow(2);
        if missed == 0 && at >= before + idle {
            self.watchdog.pass(at - idle);
        }
    }

    /// The subject has said that it has no route.
    pub(super) fn excuse(&mut self, at: Time, pace: u64) {
        self.watchdog.excuse();
        self.excused_until = at + PATIENCE * pace;
    }

    /// The subject has acknowledged a reading of this mote's.
    pub(super) fn accepted(&mut self, at: Time, reading: ReadingKey) {
        if self.is_linked && at >= self.excused_until {
            self.watchdog.accepted(at, reading);
        }
    }

    pub(super) fn hailed(&mut self, now: Time, echo: Echo, pace: u64) {
        match echo {
            Echo::Direct => {
                (self.is_linked, self.hails_in_vain) = (true, 0);
                self.watchdog.settle_overdue(now, PATIENCE * pace);
            }
            _ => self.hails_in_vain = self.hails_in_vain.saturating_add(1),
        }
    }

    pub(super) fn step(&mut self, now: Time, means: Means) -> Step {
        self.step_at = now + STEP * means.pace.pow(3);
        self.is_linked |= means.is_sulking;
        self.answers = means.hails && !means.is_sulking;
        if let Some(seen) = self.outcome(now, means) {
            return Step { end: Some(seen), ..Step::default() };
        }
        let (open, oldest) = self.watchdog.open();
        let is_overdue = oldest.is_some_and(|since| now >= since + PATIENCE * means.pace);
        let hail = means.hails && now >= self.hail_at && (!self.is_linked || is_overdue);
        if hail {
            self.hail_at = now + HAIL_GAP * means.pace.pow(2);
        }
        let is_enough = self.watchdog.all_dropped == 0
            && usize::from(self.watchdog.all_watched) + open >= self.terms.clean.into();
        let bait = means.baits
            && self.is_linked
            && now >= self.excused_until
            && self.baits < MOST_BAITS
            && (means.is_sulking || (open < MOST_OPEN && !is_enough));
        self.baits += u8::from(bait);
        Step { bait, hail, end: None }
    }

    fn outcome(&self, now: Time, means: Means) -> Option<Seen> {
        let (watched, dropped) = (self.watchdog.all_watched, self.watchdog.all_dropped);
        let accepted = self.watchdog.unanswered(now, PATIENCE * means.pace);
        let destination = self.terms.destination;
        let is_clean = dropped == 0 && watched >= self.terms.clean && self.watchdog.open().0 == 0;
        let least = if means.doubts_acks { watched - watched / 4 } else { watched / 8 };
        if dropped >= DROPS.max(least) && (means.is_heard_well || !means.doubts_acks) {
            Some(Seen::Fault(Evidence::Drops { watched, dropped, destination }))
        } else if accepted >= UNANSWERED && means.is_heard_well {
            Some(Seen::Fault(Evidence::Silence { accepted, destination }))
        } else if let Some(low) = self.ranks.fault().filter(|_| self.terms.needs_rank) {
            Some(Seen::Fault(low))
        } else if is_clean && (!self.terms.needs_rank || self.ranks.rights > self.ranks.lows) {
            Some(Seen::Innocence)
        } else {
            let is_lost = self.hails_in_vain >= MOST_HAILS_IN_VAIN && !means.is_sulking;
            (is_clean || is_lost || now >= self.ends).then_some(Seen::Nothing)
        }
    }

    fn has_lost_route(&self, frame: &Frame) -> bool {
        let wanted = self.terms.destination;
        match &frame.packet.content {
            Content::Aodv(AodvMessage::Request(request)) => {
                request.originator == frame.source && request.destination == wanted
            }
            Content::Aodv(AodvMessage::Error(lost)) => lost.iter().any(|it| it.0 == wanted),
            _ => frame.packet.claimed_rank() == Some(Rank::INFINITE),
        }
    }
}

impl Ranks {
    /// The subject's next hop shows its own rank as it forwards in turn.
    fn hear_other(&mut self, frame: &Frame, advertised: Option<Rank>) {
        let Some(current) = frame.packet.claimed_rank().filter(|&it| it != Rank::INFINITE) else {
            return;
        };
        let Some((_, claimed)) = self.claim.take_if(|it| it.0 == frame.source) else { return };
        let parent = advertised.map_or(current, |it| it.min(current));
        let drift = if advertised.is_some() { 0 } else { RANK_DRIFT };
        if claimed.plus(drift) < parent.plus(Rank::HOP) {
            self.lows = self.lows.saturating_add(1);
            self.low = Some(Evidence::LowRank { claimed, parent, times: self.lows });
        } else if claimed >= parent.plus(Rank::HOP) {
            self.rights = self.rights.saturating_add(1);
        }
    }

    fn fault(&self) -> Option<Evidence> {
        self.low.filter(|_| self.lows >= LOW_RANKS && self.rights == 0)
    }
}
