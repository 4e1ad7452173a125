//! RPL (RFC 6550) in non-storing mode. The sinks are one virtual root (3.1.3), so there is one
//! DODAG however many of them there are.

mod dao;
mod mrhof;
mod trickle;

use std::collections::VecDeque;
use std::sync::Arc;

use motewatch_base::dodag::MAX_RANK_INCREASE;
use motewatch_base::{
    Address, Content, Frame, Packet, Rank, Route, RplMessage, Rssi, Span, Stream, Time,
};

use self::dao::{Announcer, ParentTable};
use self::mrhof::{AT_LEISURE, AT_ONCE, Candidates};
use self::trickle::Trickle;
use super::recent::Recent;
use super::{Advert, Control, Descent, Hop, Passage, Router, Way, descend};
use crate::stack::Backhaul;

/// Counters keep to the circular part of the lollipop (7.2).
const COUNTER_VALUES: u8 = 128;
/// How long a mote that has lost its last parent poisons its routes before it joins again.
const HOLD_DOWN: Span = Span::secs(2);
const CORRECTION_GAP: Span = Span::millis(200);
const DIS_PERIOD: Span = Span::secs(20);
const PROBE_PERIOD: Span = Span::secs(90);
/// A rank that is this much better than the advertised one resets Trickle.
const SIGNIFICANT_FALL: u16 = 2 * Rank::HOP;
/// After a change of parent, a better one has to wait about this long. Otherwise the traffic that
/// changes cause spoils the estimates and causes more changes.
const SETTLING: Span = Span::secs(30);
/// The time in which a higher rank reaches all of a mote's descendants.
const PROPAGATION: Span = Span::secs(30);

#[derive(Debug)]
pub(crate) struct Rpl {
    root: Option<Box<Root>>,
    parent: Option<Address>,
    rank: Rank,
    version: u8,
    advertised_rank: Rank,
    /// The lowest rank that a descendant may still be counting on, and when it was last held.
    lowest_rank: (Rank, Time),
    settled_at: Time,
    correct_at: Time,
    candidates: Candidates,
    trickle: Trickle,
    announcer: Announcer,
    recent: Recent,
    held_down_until: Time,
    /// When to solicit DIOs or, with a parent, to look for a better.
    search_at: Time,
    outbox: VecDeque<(Way, RplMessage)>,
    sensitivity: Rssi,
    pace: u64,
    /// False while the mote attacks.
    checks_ranks: bool,
    random: Stream,
}

#[derive(Debug)]
struct Root {
    backhaul: Arc<Backhaul>,
    parents: ParentTable,
    repair_period: Span,
    repair_at: Time,
}

impl Rpl {
    /// One that starts late asks for DIOs at once, as its neighbours have fallen quiet.
    pub(crate) fn sensor(now: Time, sensitivity: Rssi, pace: u64, mut random: Stream) -> Self {
        Self {
            root: None,
            parent: None,
            rank: Rank::INFINITE,
            version: 0,
            advertised_rank: Rank::INFINITE,
            lowest_rank: (Rank::INFINITE, Time::ZERO),
            settled_at: Time::ZERO,
            correct_at: Time::ZERO,
            candidates: Candidates::default(),
            trickle: Trickle::new(pace),
            announcer: Announcer::new(pace),
            recent: Recent::new(Span::secs(3) * pace),
            held_down_until: Time::ZERO,
            search_at: now
                + random.around(if now == Time::ZERO { DIS_PERIOD } else { HOLD_DOWN } * pace),
            outbox: VecDeque::new(),
            sensitivity,
            pace,
            checks_ranks: true,
            random,
        }
    }

    pub(crate) fn into_root(
        mut self,
        now: Time,
        backhaul: Arc<Backhaul>,
        global_repair: Option<Span>,
    ) -> Self {
        self.root = Some(Box::new(Root {
            backhaul,
            parents: ParentTable::default(),
            repair_period: global_repair.unwrap_or_default(),
            repair_at: global_repair.map_or(Time::NEVER, |_| now),
        }));
        self.trickle.reset(now, &mut self.random);
        Self { rank: Rank::ROOT, search_at: Time::NEVER, ..self }
    }

    fn handle_dio(&mut self, now: Time, sender: Address, rank: Rank, version: u8, rssi: Rssi) {
        // The nearer way round tells which is newer, however far beyond the RFC's window of 16.
        let lead = version.wrapping_sub(self.version) % COUNTER_VALUES;
        let is_newer = (1..COUNTER_VALUES / 2).contains(&lead);
        if self.root.is_none() && version != self.version && (is_newer || self.parent.is_none()) {
            self.version = version;
            self.leave();
        }
        if version != self.version {
            return self.trickle.reset(now, &mut self.random);
        }
        if self.root.is_some() || now < self.held_down_until {
            return;
        }
        let before = (self.parent, self.rank);
        self.candidates.hear(now, sender, rank, rssi.margin_over(self.sensitivity), self.parent);
        self.choose_parent(now);
        // Neighbours cannot make this mote's DIO redundant while it has news of its own.
        let has_news = self.rank.0.abs_diff(self.advertised_rank.0) >= Rank::HOP;
        if !has_news
            && before == (self.parent, self.rank)
            && rank.whole_hops() < self.rank.whole_hops()
        {
            self.trickle.hear_consistent();
        }
    }

    fn choose_parent(&mut self, now: Time) {
        self.choose_parent_for(now, if now >= self.settled_at { AT_ONCE } else { u16::MAX });
    }

    fn choose_parent_for(&mut self, now: Time, gain: u16) {
        let lowest = self.note_rank(now);
        let limit = lowest.plus(MAX_RANK_INCREASE);
        let choice = self.candidates.choose(self.parent, lowest, gain);
        let Some(choice) = choice.filter(|choice| choice.path_cost() <= limit) else {
            if self.parent.is_some() {
                self.poison(now);
            }
            return;
        };
        self.rank = choice.path_cost();
        let former = self.parent.replace(choice.address);
        if former != self.parent {
            // The first parent is whoever spoke first, so it may be replaced at once.
            self.settled_at =
                former.map_or(now, |_| now + self.random.around(SETTLING * self.pace));
            self.announcer.parent_changed(now, &mut self.random);
            self.search_at = now + self.random.around(PROBE_PERIOD * self.pace);
        }
        // A rise of a hop would put it level with its children.
        if self.rank >= self.advertised_rank.plus(Rank::HOP)
            || self.rank.plus(SIGNIFICANT_FALL) <= self.advertised_rank
        {
            self.trickle.reset(now, &mut self.random);
        }
    }

    /// Returns the lowest rank that a descendant may still be counting on.
    fn note_rank(&mut self, now: Time) -> Rank {
        let rank = self.rank.min(self.advertised_rank);
        if rank <= self.lowest_rank.0 || now >= self.lowest_rank.1 + PROPAGATION * self.pace {
            self.lowest_rank = (rank, now);
        }
        self.lowest_rank.0
    }

    /// Local repair (8.2.2.5): tells the descendants to look elsewhere, then starts afresh.
    fn poison(&mut self, now: Time) {
        self.leave();
        self.advertise(Way::AllNeighbours);
        self.trickle.reset(now, &mut self.random);
        self.held_down_until = now + HOLD_DOWN * self.pace;
        self.search_at = self.held_down_until + self.random.within(HOLD_DOWN * self.pace / 2);
    }

    fn leave(&mut self) {
        self.parent = None;
        self.candidates = Candidates::default();
        [self.rank, self.advertised_rank, self.lowest_rank.0] = [Rank::INFINITE; 3];
    }

    fn search(&mut self, now: Time) {
        if self.parent.is_some() {
            self.choose_parent_for(now, AT_LEISURE);
        }
        let Some(parent) = self.parent else {
            self.search_at = now + self.random.around(DIS_PERIOD * self.pace);
            return self.outbox.push_back((Way::AllNeighbours, RplMessage::Dis));
        };
        self.search_at = now + self.random.around(PROBE_PERIOD * self.pace);
        if let Some(neighbour) = self.candidates.worth_probing(parent, self.rank) {
            self.outbox.push_back((Way::Neighbour(neighbour), RplMessage::Dis));
        }
    }

    /// Tells a child this mote's rank at once, since a busy channel loses many broadcasts.
    fn correct(&mut self, now: Time, child: Address) {
        if now >= self.correct_at {
            self.correct_at = now + CORRECTION_GAP * self.pace;
            self.advertise(Way::Neighbour(child));
        }
    }

    fn advertise(&mut self, way: Way) {
        if way == Way::AllNeighbours {
            self.advertised_rank = self.rank;
        }
        let dio =
            RplMessage::Dio { rank: self.rank, version: self.version, pace: self.pace as u16 };
        self.outbox.push_back((way, dio));
    }
}

impl Router for Rpl {
    fn parent(&self, _now: Time) -> Option<Address> {
        self.parent
    }

    fn advert(&self) -> Advert {
        Advert::Rpl { rank: self.rank, version: self.version, pace: self.pace as u16 }
    }

    fn next_hop(&mut self, _now: Time, packet: &mut Packet, _has_waited: bool) -> Hop {
        if let Route::Up { sender_rank, .. } = &mut packet.route {
            *sender_rank = self.rank;
        }
        self.parent.map_or(Hop::Unknown, Hop::Via)
    }

    fn advertise_to(&mut self, neighbour: Address) {
        self.advertise(Way::Neighbour(neighbour));
    }

    fn set_attacking(&mut self, attacking: bool) {
        self.checks_ranks = !attacking;
    }

    fn descent(&self, mote: Address) -> Option<Descent> {
        let root = self.root.as_ref()?;
        descend(mote, |hop| root.parents.parent_of(hop), |hop| root.backhaul.joins(hop))
    }

    fn shun(&mut self, now: Time, neighbour: Address) {
        self.candidates.forget(neighbour);
        if self.parent == Some(neighbour) {
            self.choose_parent(now);
        }
    }

    /// Data-path validation (11.2.2.2).
    fn admit(&mut self, now: Time, frame: &mut Frame) -> Passage {
        let Route::Up { sender_rank, rank_error } = &mut frame.packet.route else {
            return Passage::Clear;
        };
        if self.parent == Some(frame.source) {
            self.candidates.disqualify(frame.source);
            self.choose_parent(now);
        }
        if self.checks_ranks && *sender_rank <= self.rank {
            self.trickle.reset(now, &mut self.random);
            self.correct(now, frame.source);
            if sender_rank.whole_hops() < self.rank.whole_hops()
                && std::mem::replace(rank_error, true)
            {
                return Passage::Looping;
            }
        }
        self.recent.admit(now, &frame.packet)
    }

    fn handle_control(&mut self, now: Time, packet: &Packet, rssi: Option<Rssi>) {
        let Content::Rpl(message) = packet.content else { return };
        match (message, rssi) {
            (RplMessage::Dio { rank, version, .. }, Some(rssi)) => {
                self.handle_dio(now, packet.origin, rank, version, rssi);
            }
            // A multicast DIS resets Trickle; a unicast one is answered (8.3).
            (RplMessage::Dis, _) if self.rank != Rank::INFINITE => match packet.route {
                Route::Neighbour => self.advertise(Way::Neighbour(packet.origin)),
                _ => self.trickle.reset(now, &mut self.random),
            },
            (RplMessage::Dao { parent, sequence }, _) => {
                if let Some(root) = &mut self.root {
                    root.parents.learn(now, packet.origin, parent, self.pace);
                    self.outbox
                        .push_back((Way::Down(packet.origin), RplMessage::DaoAck { sequence }));
                }
            }
            (RplMessage::DaoAck { sequence }, _) => {
                self.announcer.handle_ack(now, sequence, &mut self.random);
            }
            (RplMessage::Dio { .. } | RplMessage::Dis, _) => {}
        }
    }

    fn handle_link_result(&mut self, now: Time, frame: &Frame, transmissions: u8, acked: bool) {
        if self.candidates.measure(now, frame.destination, transmissions, acked) {
            self.choose_parent(now);
        }
    }

    fn poll_transmit(&mut self, now: Time) -> Option<Control> {
        if let Some(root) = self.root.as_mut().filter(|root| now >= root.repair_at) {
            // By the clock, so that all sinks agree, even one that has rebooted.
            let repairs = now.periods(root.repair_period);
            root.repair_at = Time::after(root.repair_period * (repairs + 1));
            self.version = (repairs % u64::from(COUNTER_VALUES)) as u8;
            self.trickle.reset(now, &mut self.random);
        }
        if self.trickle.poll(now, &mut self.random) {
            self.advertise(Way::AllNeighbours);
        }
        if now >= self.search_at {
            self.search(now);
        }
        if let Some(dao) = self.announcer.poll(now, self.parent, &mut self.random) {
            self.outbox.push_back((Way::ToBase, dao));
        }
        self.outbox.pop_front().map(|(way, message)| Control {
            way,
            hop_limit: u8::MAX,
            content: Content::Rpl(message),
        })
    }

    fn next_wakeup(&self) -> Time {
        let repair_at = self.root.as_ref().map_or(Time::NEVER, |root| root.repair_at);
        self.trickle.next_wakeup().min(self.search_at).min(self.announcer.due).min(repair_at)
    }
}
