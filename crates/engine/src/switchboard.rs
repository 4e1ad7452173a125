//! Between the medium and the motes: what each mote has yet to be told, and when it wakes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use motewatch_base::{Act, Frame, Outgoing, RadioId, SendError, Span, Tag, Time};
use motewatch_mote::Input;
use motewatch_radio::{Border, Decoded, Listener, Payload, Relation, Transmission, airtime};
use motewatch_record::Journal;
use serde::{Deserialize, Serialize};

/// Inputs that can wait wake their mote anyway once there are this many.
const INBOX_LIMIT: usize = 128;

/// What one region sends another.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Crossing {
    Air(Transmission),
    Wire(WireMessage),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WireMessage {
    /// Arrival time, sender, and the sender's count of such messages: the order of delivery.
    pub(crate) key: (Time, RadioId, u64),
    pub(crate) to: RadioId,
    pub(crate) frame: Frame,
    pub(crate) tag: Option<Tag>,
}

#[derive(Debug)]
pub(crate) struct Line {
    pub(crate) id: RadioId,
    pub(crate) inbox: VecDeque<(Time, Input)>,
    timer: Time,
    pub(crate) wire_messages: u64,
    /// The least time from its waking to a crossing.
    lead: Span,
}

#[derive(Debug)]
pub(crate) struct Switchboard {
    latency: Span,
    pub(crate) lines: Vec<Line>,
    /// The latency is the same for all, so reactions fall due in the order of their causes.
    reactions: VecDeque<(Time, u32)>,
    /// An entry is stale if its mote's timer has since been set to another time.
    timers: BinaryHeap<Reverse<(Time, u32)>>,
    wired: BTreeMap<(Time, RadioId, u64), (u32, Input)>,
    /// The earliest time in the three collections above.
    next: Time,
    /// The lead of most motes. The timers of the others are here too, each with its lead added.
    deepest_lead: Span,
    border_timers: BinaryHeap<Reverse<(Time, u32)>>,
    pub(crate) journal: Journal,
    /// By region.
    pub(crate) outbound: Vec<Vec<Crossing>>,
}

impl Switchboard {
    pub(crate) fn new(
        ids: impl Iterator<Item = RadioId>,
        latency: Span,
        journal: Journal,
        regions: usize,
    ) -> Self {
        let line = |id| Line {
            id,
            inbox: VecDeque::with_capacity(1),
            timer: Time::ZERO,
            wire_messages: 0,
            lead: Span::ZERO,
        };
        let lines: Vec<_> = ids.map(line).collect();
        Self {
            latency,
            reactions: VecDeque::new(),
            timers: (0..lines.len() as u32).map(|mote| Reverse((Time::ZERO, mote))).collect(),
            wired: BTreeMap::new(),
            next: if lines.is_empty() { Time::NEVER } else { Time::ZERO },
            deepest_lead: Span::ZERO,
            border_timers: BinaryHeap::new(),
            lines,
            journal,
            outbound: std::iter::repeat_with(Vec::new).take(regions).collect(),
        }
    }

    pub(crate) const fn next_event(&self) -> Time {
        self.next
    }

    /// Handles the event at [`Self::next_event`], and returns the mote that it wakes, if any. Motes
    /// that wake at one instant cannot affect each other, so their order does not matter.
    #[inline]
    pub(crate) fn step(&mut self) -> Option<u32> {
        let now = self.next;
        let woken = if let Some(entry) = self.wired.first_entry().filter(|it| it.key().0 == now) {
            let (mote, input) = entry.remove();
            self.post(now, mote, input);
            None
        } else if self.reactions.front().is_some_and(|&(at, _)| at == now) {
            self.reactions
                .pop_front()
                .map(|(_, mote)| mote)
                .filter(|&mote| self.has_input(now, mote))
        } else {
            let mote = self.timers.pop().map(|Reverse((_, mote))| mote);
            mote.filter(|&mote| self.lines[mote as usize].timer == now)
        };
        let wire = self.wired.first_key_value().map_or(Time::NEVER, |(key, _)| key.0);
        let reaction = self.reactions.front().map_or(Time::NEVER, |&(at, _)| at);
        let timer = self.timers.peek().map_or(Time::NEVER, |first| first.0.0);
        self.next = wire.min(reaction).min(timer);
        woken
    }

    /// The next input that `mote` has had time to react to.
    #[inline]
    pub(crate) fn take_input(&mut self, now: Time, mote: u32) -> Option<(Time, Input)> {
        if self.has_input(now, mote) { self.lines[mote as usize].inbox.pop_front() } else { None }
    }

    #[inline]
    pub(crate) fn set_timer(&mut self, now: Time, mote: u32, at: Time) {
        let at = at.max(now);
        let line = &mut self.lines[mote as usize];
        let before = std::mem::replace(&mut line.timer, at);
        if (at != before || at == now) && at != Time::NEVER {
            self.timers.push(Reverse((at, mote)));
            self.next = self.next.min(at);
            if line.lead < self.deepest_lead {
                self.border_timers.push(Reverse((at + line.lead, mote)));
            }
        }
    }

    pub(crate) fn expect_wire(
        &mut self,
        mote: u32,
        WireMessage { key, frame, tag, .. }: WireMessage,
    ) {
        self.wired.insert(key, (mote, Input::Wired { frame, tag }));
        self.next = self.next.min(key.0);
    }

    /// The first timers are all at time zero, so the first window takes them without a promise.
    pub(crate) fn watch_border(&mut self, border: &Border) {
        self.deepest_lead = border.deepest_wake_lead();
        self.lines.iter_mut().zip(0..).for_each(|(line, seat)| line.lead = border.wake_lead(seat));
    }

    /// No mote that is due to wake makes anything cross a border before this. It is at most `limit`.
    /// `lead_now` is slower to find than a line's lead, and may be longer.
    pub(crate) fn promise(&mut self, limit: Time, lead_now: impl Fn(u32) -> Span) -> Time {
        let lower = |promise: Time, (at, mote): (Time, u32)| {
            let is_pressing = at + self.lines[mote as usize].lead < promise;
            if is_pressing { promise.min(at + lead_now(mote)) } else { promise }
        };
        let wired = self.wired.iter().map(|(key, &(mote, _))| (key.0 + self.latency, mote));
        let limit = limit.min(self.next + self.deepest_lead);
        let mut promise = self.reactions.iter().copied().chain(wired).fold(limit, lower);
        let mut pending = Vec::new();
        while let Some(&entry @ Reverse((bound, mote))) = self.border_timers.peek()
            && bound < promise
        {
            self.border_timers.pop();
            let Line { timer, lead, .. } = self.lines[mote as usize];
            if timer + lead == bound {
                promise = lower(promise, (timer, mote));
                pending.push(entry);
            }
        }
        self.border_timers.extend(pending);
        promise
    }

    /// The earliest that another region could decide anything because of what waits to leave. A
    /// radio that awaits an ACK is left out, since its own region allows for that.
    pub(crate) fn first_answer(&self) -> Time {
        let answer = |crossing: &Crossing| match crossing {
            Crossing::Air(Transmission { start, payload, .. }) => {
                let delay = if payload.is_unicast() { Span::ZERO } else { self.latency };
                *start + airtime(payload.bytes()) + delay
            }
            Crossing::Wire(message) => message.key.0 + self.latency,
        };
        self.outbound.iter().flatten().map(answer).min().unwrap_or(Time::NEVER)
    }

    fn has_input(&self, now: Time, mote: u32) -> bool {
        self.lines[mote as usize].inbox.front().is_some_and(|&(at, _)| at + self.latency <= now)
    }

    #[inline]
    fn post(&mut self, now: Time, mote: u32, input: Input) {
        let inbox = &mut self.lines[mote as usize].inbox;
        if input.is_urgent() || inbox.len() % INBOX_LIMIT == INBOX_LIMIT - 1 {
            self.reactions.push_back((now + self.latency, mote));
            self.next = self.next.min(now + self.latency);
        }
        inbox.push_back((now, input));
    }
}

impl Listener for Switchboard {
    #[inline]
    fn committed(&mut self, now: Time, transmission: &Transmission, mut regions: u64) {
        self.journal.committed(now, transmission);
        while regions != 0 {
            self.outbound[regions.trailing_zeros() as usize]
                .push(Crossing::Air(transmission.clone()));
            regions &= regions - 1;
        }
    }

    #[inline]
    fn decoded(&mut self, now: Time, radio: u32, transmission: &Transmission, how: Decoded) {
        let tag = self.journal.decoded(now, self.lines[radio as usize].id, transmission, how);
        let rssi = how.rssi;
        let input = match (&transmission.payload, how.relation) {
            (&Payload::Ack { sequence, .. }, _) => Input::AckOverheard { sequence, rssi },
            (Payload::Data(outgoing), Relation::Addressed) => Input::Received {
                frame: outgoing.frame.clone(),
                rssi,
                tag,
                is_replay: outgoing.act == Some(Act::Tunnelled),
            },
            (Payload::Data(outgoing), relation)
                if how.monitoring || relation == Relation::Overheard =>
            {
                Input::Overheard { frame: outgoing.frame.clone(), rssi }
            }
            (Payload::Data(_), _) => return,
        };
        self.post(now, radio, input);
    }

    #[inline]
    fn finished(
        &mut self,
        now: Time,
        radio: u32,
        mut outgoing: Outgoing,
        transmissions: u8,
        result: Result<(), SendError>,
    ) {
        if let Some(tag) = outgoing.tag.take_if(|_| result.is_ok()) {
            self.journal.handed_over(
                self.lines[radio as usize].id,
                outgoing.frame.destination,
                tag,
            );
        }
        if result.is_err() || outgoing.confirm {
            self.post(now, radio, Input::Sent { outgoing, transmissions, result });
        }
    }
}
