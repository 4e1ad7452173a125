//! A monitor's observation of its neighbours, summed up window by window.

mod conduct;
mod neighbourhood;
mod routes;
mod subject;
#[cfg(test)]
mod tests;
mod watchdog;

use std::collections::VecDeque;
use std::sync::Arc;

use motewatch_base::{Address, Frame, Rank, Route, Span, Time};
use rustc_hash::{FxHashMap, FxHashSet};

use self::subject::Subject;
pub(crate) use self::watchdog::{PATIENCE, Watchdog};
use crate::census::Census;
use crate::detector::HeardFrame;
use crate::features::Features;
use crate::readings::{ReadingKey, forwardable};

/// From the end of a frame to the end of its ACK: the turnaround and 11 bytes.
pub(crate) const ACK_DELAY: Span = Span::micros(192 + 352);
/// Within this, a relay's rank is taken to be the one that it had when it was handed a packet.
const RANK_FRESHNESS: Span = Span::millis(200);
/// Beyond this many, a monitor drops the subjects that its census has forgotten.
const MOST_SUBJECTS: usize = 1024;

#[derive(Debug)]
pub(crate) struct Monitor {
    length: Span,
    patience: Span,
    sinks: Arc<FxHashSet<Address>>,
    /// When it next stops listening.
    pub(crate) listening_until: Time,
    /// The window being observed.
    current: u64,
    subjects: FxHashMap<Address, Subject>,
    /// Those heard in the current window, in order of appearance.
    heard: Vec<Address>,
    /// The last window that had any subjects, and those.
    last_subjects: (u64, Vec<Address>),
    /// The current window's frames, if the detector wants them.
    pub(crate) frames: Option<Vec<HeardFrame>>,
    /// The last reading heard, which an ACK may confirm.
    offered: Option<Offer>,
    /// Windows that no agent has judged yet.
    pub(crate) closed: VecDeque<Window>,
    /// The relays that have accepted readings since it was last emptied.
    pub(crate) relays: Vec<Address>,
    /// The last packets heard going up: when, from whom, to whom, and the rank that was claimed.
    claims: VecDeque<(Time, Address, Address, Rank)>,
}

#[derive(Debug)]
pub(crate) struct Window {
    pub(crate) index: u64,
    pub(crate) subjects: Vec<Address>,
    pub(crate) rows: Vec<Features>,
    pub(crate) frames: Vec<HeardFrame>,
}

#[derive(Debug)]
struct Offer {
    at: Time,
    sequence: u8,
    relay: Address,
    reading: ReadingKey,
}

impl Monitor {
    pub(crate) fn new(now: Time, length: Span, pace: u64, sinks: Arc<FxHashSet<Address>>) -> Self {
        Self {
            length,
            patience: PATIENCE * pace,
            sinks,
            listening_until: now,
            current: now.periods(length),
            subjects: FxHashMap::default(),
            heard: Vec::new(),
            last_subjects: (0, Vec::new()),
            frames: None,
            offered: None,
            closed: VecDeque::new(),
            relays: Vec::new(),
            claims: VecDeque::new(),
        }
    }

    /// A relay may rightly refuse a frame unless its sender is `trusted`.
    #[inline]
    pub(crate) fn hear(&mut self, at: Time, frame: &Frame, margin: i16, trusted: bool) {
        if let Some(frames) = &mut self.frames {
            frames.push(HeardFrame { at, frame: frame.clone(), margin });
        }
        let subject = self.subjects.entry(frame.source).or_default();
        if !std::mem::replace(&mut subject.has_row, true) {
            self.heard.push(frame.source);
        }
        subject.conduct.enter(self.current);
        let next_hop = subject.conduct.routes.next_hop;
        let is_new = subject.hear(at, frame, margin, self.patience);
        let next_hops = [next_hop, subject.conduct.routes.next_hop];
        if next_hops[0] != next_hops[1] {
            self.count_move(next_hops);
        }
        let offer = Offer::of(at, frame);
        if let Some(offer) = offer.as_ref().filter(|_| is_new) {
            self.count(offer);
        }
        if let Some(rank) = frame.packet.claimed_rank() {
            self.check_claims(at, frame, rank);
        }
        self.offered = offer.filter(|_| trusted);
    }

    pub(crate) fn hear_ack(&mut self, at: Time, sequence: u8) {
        if let Some(offer) =
            self.offered.take_if(|it| it.sequence == sequence && it.at + ACK_DELAY == at)
        {
            self.accept(offer);
        }
    }

    pub(crate) fn hear_own(&mut self, at: Time, frame: &Frame) {
        if let Some(offer) = Offer::of(at, frame) {
            self.count(&offer);
            self.accept(offer);
        }
    }

    pub(crate) fn window_ends(&self) -> Time {
        Time::after(self.length * (self.current + 1))
    }

    /// Closes the current window if `now` is past it.
    #[inline]
    pub(crate) fn advance(&mut self, now: Time, census: &Census) {
        if now < self.window_ends() {
            return;
        }
        let (mut subjects, mut rows) = (Vec::new(), Vec::new());
        let ends = self.window_ends();
        for address in self.heard.drain(..) {
            if let Some((subject, known)) = self.subjects.get_mut(&address).zip(census.get(address))
            {
                subjects.push(address);
                subject.conduct.enter(self.current);
                rows.push(subject.close_window(known, ends, self.patience));
            }
        }
        let frames = self.frames.as_mut().map(std::mem::take).unwrap_or_default();
        if !rows.is_empty() {
            let mut window = Window { index: self.current, subjects, rows, frames };
            self.compare_subjects(&mut window, census);
            self.closed.push_back(window);
        }
        // Where motes move, a monitor would otherwise come to keep every address in the field.
        if self.subjects.len() > MOST_SUBJECTS {
            self.subjects.retain(|&address, _| census.get(address).is_some());
        }
        self.current = now.periods(self.length);
    }

    /// A mote's rank must be worse than its next hop's, which that reveals as it forwards.
    fn check_claims(&mut self, at: Time, frame: &Frame, rank: Rank) {
        self.claims.retain(|&(made, claimant, next_hop, claimed)| {
            let is_fresh = at <= made + RANK_FRESHNESS;
            if is_fresh && next_hop == frame.source && rank != Rank::INFINITE {
                self.subjects.entry(claimant).or_default().rank_checked(claimed > rank);
            }
            is_fresh && next_hop != frame.source
        });
        if matches!(frame.packet.route, Route::Up { .. }) {
            self.claims.push_back((at, frame.source, frame.destination, rank));
        }
    }

    fn count(&mut self, offer: &Offer) {
        if let Some(relay) = self.subjects.get_mut(&offer.relay) {
            relay.conduct.enter(self.current).offer();
        }
    }

    /// A mote has left the first of `next_hops` for the second.
    fn count_move(&mut self, next_hops: [Option<Address>; 2]) {
        for (next_hop, change) in next_hops.into_iter().zip([1, -1]) {
            if let Some(relay) = next_hop.and_then(|it| self.subjects.get_mut(&it)) {
                relay.conduct.deserters = relay.conduct.deserters.saturating_add(change);
            }
        }
    }

    fn accept(&mut self, offer: Offer) {
        let Some(relay) = self.subjects.get_mut(&offer.relay) else { return };
        if relay.rank != Some(Rank::INFINITE) && offer.at + self.patience < self.listening_until {
            relay.watchdog.accepted(offer.at, offer.reading);
        }
        if !std::mem::replace(&mut relay.has_row, true) {
            self.heard.push(offer.relay);
        }
        if !self.relays.contains(&offer.relay) {
            self.relays.push(offer.relay);
        }
    }
}

impl Offer {
    fn of(at: Time, frame: &Frame) -> Option<Self> {
        let reading = forwardable(frame.destination, &frame.packet)?;
        Some(Self { at, sequence: frame.sequence, relay: frame.destination, reading })
    }
}
