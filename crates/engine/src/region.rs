//! One region's virtual clock. It is plain data, which the motes' actors pass among themselves.

use std::collections::BTreeMap;
use std::sync::Arc;

use motewatch_base::{LOOKAHEAD, RadioId, Span, Time};
use motewatch_mote::{Loss, Node, Note, Output};
use motewatch_radio::{Border, Medium, RadioTotals, Seat};
use motewatch_record::{Batch, Journal};

use crate::error::Error;
use crate::partition;
use crate::switchboard::{Crossing, Switchboard, WireMessage};
use crate::world::{NodeBuilder, World};

pub(crate) struct Region {
    index: u8,
    seats: Arc<[Seat]>,
    medium: Medium,
    board: Switchboard,
    now: Time,
    /// Events at this time or later have to wait.
    pub(crate) horizon: Time,
    /// No frame of the run starts later.
    last_start: Time,
    /// If it makes promises.
    border: Option<Border>,
    backhaul: Option<Span>,
    outputs: Vec<Output>,
    /// By seat: the times at which each mote that has any is yet to be switched, the next last.
    switches: BTreeMap<u32, Vec<Time>>,
    /// Kept only if a mote will need it, since it holds the whole plan.
    build_node: Option<Arc<NodeBuilder>>,
}

impl Region {
    pub(crate) fn new(world: &World, index: usize, regions: usize) -> Self {
        let seats = partition::seats(&world.deployment.radios, &world.outflows, regions);
        let medium = Medium::new(&world.deployment, seats.clone(), index as u8);
        let journal = Journal::new(world.attackers.iter().copied(), world.capturing);
        let own =
            world.outages.iter().filter(|(id, _)| usize::from(seats[id.index()].region) == index);
        let switches = own.map(|(id, outages)| {
            (
                seats[id.index()].index,
                outages.iter().rev().flat_map(|&(off, on)| [on, off]).collect(),
            )
        });
        Self {
            index: index as u8,
            switches: switches.collect(),
            build_node: (!world.outages.is_empty()).then(|| world.build_node.clone()),
            seats,
            board: Switchboard::new(medium.ids(), world.latency, journal, regions),
            medium,
            now: Time::ZERO,
            horizon: Time::ZERO,
            last_start: Time::after(world.duration) + LOOKAHEAD,
            border: None,
            backhaul: world.backhaul,
            outputs: Vec::new(),
        }
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = RadioId> {
        self.medium.ids()
    }

    /// Runs the clock until a mote must wake, and returns its seat; or until the horizon.
    #[inline]
    pub(crate) fn run_to_next_wake(&mut self) -> Option<u32> {
        let last = self.horizon - Span::nanos(1);
        loop {
            // At one instant the medium goes first, so a mote sees all that happens then.
            while self.medium.step(last.min(self.board.next_event()), &mut self.board) {}
            if self.board.next_event() > last {
                return None;
            }
            self.now = self.board.next_event();
            if let Some(mote) = self.board.step() {
                return Some(mote);
            }
        }
    }

    /// Hands `node`, which [`Self::run_to_next_wake`] has just named, its inputs and the time.
    #[inline]
    pub(crate) fn wake(&mut self, mote: u32, node: &mut Box<dyn Node>) {
        let (now, mut outputs) = (self.now, std::mem::take(&mut self.outputs));
        let next_switch = self.switch(mote, node);
        let timer = if self.medium.is_running(now, mote) {
            while let Some((at, input)) = self.board.take_input(now, mote) {
                node.handle_input(now, at, input, &mut outputs);
            }
            node.handle_timers(now, &mut outputs)
        } else {
            node.power_off(&mut outputs);
            for (_, input) in self.board.lines[mote as usize].inbox.drain(..) {
                Loss::Death.note(input.tag(), &mut outputs);
            }
            Time::NEVER
        };
        self.board.set_timer(now, mote, timer.min(next_switch));
        for output in outputs.drain(..) {
            self.carry_out(mote, node.as_mut(), output);
        }
        self.outputs = outputs;
    }

    pub(crate) fn wind_up(&mut self, end: Time, id: RadioId, node: &mut dyn Node) {
        for note in node.wind_up() {
            self.board.journal.note(end, id, note);
        }
    }

    /// From now on it promises more than the lookahead, when it can. Returns a bit for each region
    /// that it may send a crossing to.
    pub(crate) fn survey_border(&mut self, world: &World) -> u64 {
        let border = self.medium.border(&world.attackers, world.latency);
        self.board.watch_border(&border);
        let has_wires = world.backhaul.is_some() || !world.attackers.is_empty();
        let neighbours = self.border.insert(border).neighbours;
        if has_wires { u64::MAX } else { neighbours }
    }

    /// Nothing that is pending here, or that the exports set off elsewhere, makes a further frame
    /// or wire message take effect across any border before this.
    pub(crate) fn promise(&mut self) -> Time {
        let next_event = self.medium.next_decision().min(self.board.next_event());
        let own = self.border.as_ref().map_or(Time::ZERO, |border| {
            let by_wire = self.backhaul.map_or(Time::NEVER, |delay| next_event + delay);
            let by_waking = self.board.promise(by_wire, |mote| self.medium.wake_lead(border, mote));
            self.medium.promise(border, by_waking)
        });
        own.max(next_event + LOOKAHEAD).min(self.board.first_answer() + LOOKAHEAD)
    }

    /// What each region has to be told. The caller empties the lists.
    pub(crate) fn exports(&mut self) -> &mut [Vec<Crossing>] {
        &mut self.board.outbound
    }

    /// A crossing that comes too late fails the run, rather than change its results.
    pub(crate) fn import(&mut self, crossing: Crossing) -> Result<(), Error> {
        if !self.could_be_sent(&crossing) {
            return Err(Error::Protocol("a worker that sent what none of its radios could"));
        }
        match crossing {
            Crossing::Air(frame) if frame.start >= self.horizon => self.medium.admit(frame),
            Crossing::Wire(message) if message.key.0 >= self.horizon => {
                self.board.expect_wire(self.seats[message.to.index()].index, message)
            }
            _ => return Err(Error::Protocol("a worker that did not keep its promise")),
        }
        Ok(())
    }

    pub(crate) fn read_gauges(&mut self, now: Time) {
        self.board.journal.read_gauges(self.medium.gauges(now));
    }

    pub(crate) fn take_batch(&mut self) -> Batch {
        self.board.journal.take_batch()
    }

    pub(crate) fn totals(&mut self, now: Time) -> impl Iterator<Item = RadioTotals> {
        self.medium.totals(now)
    }

    /// How long every battery is sure to last; `None` if one has gone flat.
    pub(crate) fn sure_life(&mut self, now: Time) -> Option<Span> {
        self.medium.sure_life(now)
    }

    fn could_be_sent(&self, crossing: &Crossing) -> bool {
        let is_here = |radio: RadioId| Some(self.seats.get(radio.index())?.region == self.index);
        match crossing {
            Crossing::Air(frame) => {
                is_here(frame.sender) == Some(false)
                    && frame.start <= self.last_start
                    && frame.is_sound()
            }
            // A wire may carry a packet that has come to the end of its route.
            Crossing::Wire(message) => is_here(message.to) == Some(true),
        }
    }

    /// Switches a mote off, or on with fresh software, if it is time to. Returns when it next is.
    #[inline]
    fn switch(&mut self, mote: u32, node: &mut Box<dyn Node>) -> Time {
        let Some(times) = self.switches.get_mut(&mote) else { return Time::NEVER };
        if times.pop_if(|time| *time == self.now).is_some() {
            if times.len() % 2 == 1 {
                self.medium.switch_off(self.now, mote, times.last() == Some(&Time::NEVER));
            } else if let Some(build_node) = &self.build_node {
                self.medium.switch_on(self.now, mote);
                *node = build_node(self.board.lines[mote as usize].id, self.now);
            }
        }
        times.last().copied().unwrap_or(Time::NEVER)
    }

    #[inline]
    fn carry_out(&mut self, mote: u32, node: &mut dyn Node, output: Output) {
        let line = &mut self.board.lines[mote as usize];
        match output {
            // Honest motes check their own frames.
            Output::Send(outgoing)
                if self.board.journal.is_attacker(line.id) && !outgoing.is_sound() =>
            {
                if let Some(tag) = outgoing.tag {
                    self.board.journal.note(self.now, line.id, Note::Lost(tag, Loss::NoRoute));
                }
            }
            Output::Send(outgoing) => self.medium.send(self.now, mote, outgoing, &mut self.board),
            Output::Note(note) => self.board.journal.note(self.now, line.id, note),
            Output::Watch(watch) => self.medium.set_watch(self.now, mote, watch),
            Output::AnswerTo(aliases) => self.medium.set_aliases(mote, aliases),
            Output::Compute(cycles) => self.medium.compute(self.now, mote, cycles),
            Output::ReadGauge => node.read_gauge(self.medium.joules_left(self.now, mote)),
            Output::Wire { to, delay, frame, tag } => {
                assert!(delay >= LOOKAHEAD, "a wire's delay must be at least {LOOKAHEAD}");
                line.wire_messages += 1;
                let arrival = self.now + delay;
                let message =
                    WireMessage { key: (arrival, line.id, line.wire_messages), to, frame, tag };
                let Seat { region, index } = self.seats[to.index()];
                if region == self.index {
                    self.board.expect_wire(index, message);
                } else {
                    self.board.outbound[usize::from(region)].push(Crossing::Wire(message));
                }
            }
        }
    }
}
