//! One region's radios and the air between them.

use std::sync::Arc;

use motewatch_base::{
    Account, Address, Outgoing, Point, Purpose, RadioId, Rssi, Seed, SendError, Time, mix,
    unit_interval,
};
use serde::{Deserialize, Serialize};
use slab::Slab;

use crate::agenda::{Agenda, Event};
use crate::battery::{Battery, Consumption, Energy};
use crate::channel::{Audience, Channel, Link, Seat};
use crate::hardware::{Hardware, State};
use crate::mac::{ACK_WAIT, Mac};
use crate::phy::{self, TURNAROUND};
use crate::propagation::Propagation;
use crate::receiver::{Receiver, Reception, Thresholds};
use crate::settings::{MacSettings, RadioSettings};
use crate::transmission::{Payload, Transmission};

/// The physical network, the same in every region.
#[derive(Clone, Debug)]
pub struct Deployment {
    pub seed: Seed,
    pub radio: RadioSettings,
    pub mac: MacSettings,
    /// By [`RadioId`].
    pub radios: Vec<Radio>,
}

#[derive(Clone, Debug)]
pub struct Radio {
    pub position: Point,
    /// Hidden radios have none.
    pub address: Option<Address>,
    pub hardware: Hardware,
    pub battery: Energy,
}

/// Is told what the radios of a [`Medium`] do. They are named by their [`Seat::index`].
pub trait Listener {
    /// A radio has committed itself to a frame. `regions` has a bit for each other region that must
    /// be told, through [`Medium::admit`], before the frame starts.
    fn committed(&mut self, now: Time, transmission: &Transmission, regions: u64);

    fn decoded(&mut self, now: Time, radio: u32, transmission: &Transmission, how: Decoded);

    /// The MAC is done with a frame, which it sent `transmissions` times.
    fn finished(
        &mut self,
        now: Time,
        radio: u32,
        outgoing: Outgoing,
        transmissions: u8,
        result: Result<(), SendError>,
    );
}

#[derive(Clone, Copy, Debug)]
pub struct Decoded {
    pub relation: Relation,
    pub rssi: Rssi,
    pub monitoring: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// A broadcast, or a frame for one of the radio's addresses.
    Addressed,
    /// Addressed, but a retry of a frame that has been accepted.
    Duplicate,
    Overheard,
}

/// What one radio did in a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RadioTotals {
    pub id: RadioId,
    pub consumption: Consumption,
    pub data_frames: u64,
    pub acks: u64,
    /// A running hash of every frame that it sent or decoded.
    pub digest: u64,
}

#[derive(Debug)]
pub struct Medium {
    settings: MacSettings,
    thresholds: Thresholds,
    frame_key: u64,
    channel: Channel,
    agenda: Agenda,
    on_air: Slab<OnAir>,
    receivers: Vec<Receiver>,
    stations: Vec<Station>,
    /// Kept between frames only for its allocation.
    receptions: Vec<(Link, Reception)>,
}

/// What a radio needs only when it sends or decodes.
#[derive(Debug)]
struct Station {
    id: RadioId,
    mac: Mac,
    battery: Battery,
    /// Sorted.
    aliases: Vec<Address>,
    data_frames: u64,
    acks: u64,
    digest: u64,
}

#[derive(Debug)]
struct OnAir {
    transmission: Transmission,
    end: Time,
    /// Decides its fading and bit errors at every receiver.
    key: u64,
    links: Arc<[Link]>,
    /// The sender, if it is in this region.
    sender: Option<u32>,
}

impl Medium {
    /// The medium of `region`, whose radios' seats must be numbered from zero.
    pub fn new(deployment: &Deployment, seats: Arc<[Seat]>, region: u8) -> Self {
        let Deployment { seed, radios, .. } = deployment;
        let mut ids: Vec<_> = (0..radios.len()).filter(|&id| seats[id].region == region).collect();
        ids.sort_unstable_by_key(|&id| seats[id].index);
        let station = |&id: &usize| Station {
            id: RadioId(id as u32),
            mac: Mac::new(seed.stream(Purpose::Backoff, id as u64)),
            battery: Battery::new(radios[id].hardware, radios[id].battery),
            aliases: Vec::new(),
            data_frames: 0,
            acks: 0,
            digest: 0,
        };
        let receiver =
            |&id: &usize| Receiver::new(radios[id].address.unwrap_or(Address::BROADCAST));
        let propagation = Propagation::new(&deployment.radio, *seed);
        let positions = radios.iter().map(|radio| radio.position).collect();
        Self {
            settings: deployment.mac,
            thresholds: Thresholds::new(propagation.cca_threshold()),
            frame_key: seed.key(Purpose::Frame),
            channel: Channel::new(propagation, region, positions, seats),
            agenda: Agenda::default(),
            on_air: Slab::new(),
            receivers: ids.iter().map(receiver).collect(),
            stations: ids.iter().map(station).collect(),
            receptions: Vec::new(),
        }
    }

    /// The radios of this region, by seat.
    pub fn ids(&self) -> impl Iterator<Item = RadioId> {
        self.stations.iter().map(|station| station.id)
    }

    #[inline]
    pub fn send(
        &mut self,
        now: Time,
        radio: u32,
        outgoing: Outgoing,
        listener: &mut impl Listener,
    ) {
        let queue = &mut self.stations[radio as usize].mac.queue;
        if queue.len() >= self.settings.queue.get() as usize {
            return listener.finished(now, radio, outgoing, 0, Err(SendError::QueueFull));
        }
        queue.push_back(outgoing);
        if queue.len() == 1 {
            self.contend(now, radio);
        }
    }

    /// Takes in another region's frame, which must not have started yet.
    pub fn admit(&mut self, transmission: Transmission) {
        let audience = self.channel.audience(transmission.sender, transmission.payload.reach());
        let end = transmission.start + phy::airtime(transmission.payload.bytes());
        self.put_on_air(transmission, end, audience, None);
    }

    pub fn set_monitoring(&mut self, radio: u32, monitoring: bool) {
        self.receivers[radio as usize].monitoring = monitoring;
    }

    pub fn set_aliases(&mut self, radio: u32, mut aliases: Vec<Address>) {
        aliases.sort_unstable();
        self.receivers[radio as usize].has_aliases = !aliases.is_empty();
        self.stations[radio as usize].aliases = aliases;
    }

    /// Charges for the IDS's computing.
    pub fn compute(&mut self, now: Time, radio: u32, cycles: u64) {
        self.stations[radio as usize].battery.compute(now, cycles, Account::Ids);
    }

    #[inline]
    pub fn is_alive(&mut self, now: Time, radio: u32) -> bool {
        self.stations[radio as usize].battery.is_alive(now)
    }

    /// No radio will commit itself to a frame before this, unless it is given something to do.
    pub fn next_decision(&self) -> Time {
        self.agenda.next_decision()
    }

    /// Handles the next event, if there is one no later than `last`.
    #[inline]
    pub fn step(&mut self, last: Time, listener: &mut impl Listener) -> bool {
        let Some((now, event)) = self.agenda.pop(last) else { return false };
        match event {
            Event::Start { transmission } => self.start(now, transmission),
            Event::End { transmission } => self.end(now, transmission, listener),
            Event::Assessed { radio } => self.assessed(now, radio, listener),
            Event::AckOverdue { radio } => self.ack_overdue(now, radio, listener),
        }
        true
    }

    pub fn totals(&mut self, end: Time) -> Vec<RadioTotals> {
        let totals = |station: &mut Station| RadioTotals {
            id: station.id,
            consumption: station.battery.consumption(end),
            data_frames: station.data_frames,
            acks: station.acks,
            digest: station.digest,
        };
        self.stations.iter_mut().map(totals).collect()
    }

    fn contend(&mut self, now: Time, radio: u32) {
        let station = &mut self.stations[radio as usize];
        let assessed = station.mac.contend(now.max(self.receivers[radio as usize].deaf_until));
        self.agenda.add_assessment(assessed, station.id, radio);
    }

    fn assessed(&mut self, now: Time, radio: u32, listener: &mut impl Listener) {
        let (receiver, station) =
            (&self.receivers[radio as usize], &mut self.stations[radio as usize]);
        if !station.battery.is_alive(now) {
            self.flush(now, radio, listener);
        } else if receiver.deaf_until + phy::CCA > now {
            // The radio was sending an ACK, so the assessment has to wait.
            self.agenda.add_assessment(receiver.deaf_until + phy::CCA, station.id, radio);
        } else if receiver.channel_is_busy(now, self.thresholds) {
            match station.mac.defer(now) {
                Some(assessed) => self.agenda.add_assessment(assessed, station.id, radio),
                None => self.finish(now, radio, Err(SendError::ChannelBusy), listener),
            }
        } else {
            station.mac.transmissions += 1;
            let payload = Payload::Data(station.mac.queue[0].clone());
            if !self.commit(now, radio, payload, listener) {
                self.flush(now, radio, listener);
            }
        }
    }

    /// Pays for a frame and starts the turnaround. False if the battery cannot.
    fn commit(
        &mut self,
        now: Time,
        radio: u32,
        payload: Payload,
        listener: &mut impl Listener,
    ) -> bool {
        let station = &mut self.stations[radio as usize];
        let airtime = phy::airtime(payload.bytes());
        let (start, end) = (now + TURNAROUND, now + TURNAROUND + airtime);
        if !station.battery.spend(now, State::Transmit, airtime, end, payload.account()) {
            return false;
        }
        match payload {
            Payload::Data(_) => station.data_frames += 1,
            Payload::Ack { .. } => station.acks += 1,
        }
        station.digest = mix(station.digest ^ end.as_nanos(), payload.fingerprint());
        self.receivers[radio as usize].deaf_until = end + TURNAROUND;
        let audience = self.channel.audience(station.id, payload.reach());
        let transmission = Transmission { sender: station.id, start, payload };
        listener.committed(now, &transmission, audience.regions);
        self.put_on_air(transmission, end, audience, Some(radio));
        true
    }

    #[inline]
    fn put_on_air(
        &mut self,
        transmission: Transmission,
        end: Time,
        audience: Audience,
        sender: Option<u32>,
    ) {
        let Transmission { sender: id, start, .. } = transmission;
        let key = mix(mix(self.frame_key, id.0.into()), start.as_nanos());
        let slot =
            self.on_air.insert(OnAir { transmission, end, key, links: audience.links, sender });
        self.agenda.add_frame(start, end, id, key, slot as u32);
    }

    fn start(&mut self, now: Time, slot: u32) {
        let OnAir { transmission, end, key, links, .. } = &self.on_air[slot as usize];
        for link in links.iter() {
            let signal = self.channel.propagation.faded(link.mean, key ^ u64::from(link.salt));
            let receiver = &mut self.receivers[link.index as usize];
            if receiver.signal_starts(now, *end, signal, self.thresholds) {
                let station = &self.stations[link.index as usize];
                if receiver.monitoring || is_addressed(&transmission.payload, receiver, station) {
                    receiver.decode(slot);
                }
            }
        }
    }

    fn end(&mut self, now: Time, slot: u32, listener: &mut impl Listener) {
        let on_air = self.on_air.remove(slot as usize);
        let mut receptions = std::mem::take(&mut self.receptions);
        for link in on_air.links.iter() {
            let signal =
                self.channel.propagation.faded(link.mean, on_air.key ^ u64::from(link.salt));
            let receiver = &mut self.receivers[link.index as usize];
            if let Some(reception) = receiver.signal_ends(now, slot, signal, self.thresholds) {
                receptions.push((*link, reception));
            }
        }
        for (link, reception) in receptions.drain(..) {
            self.receive(now, &on_air, link, reception, listener);
        }
        self.receptions = receptions;
        match (on_air.sender, &on_air.transmission.payload) {
            (Some(radio), Payload::Data(outgoing)) if outgoing.frame.is_broadcast() => {
                self.finish(now, radio, Ok(()), listener);
            }
            (Some(radio), Payload::Data(_)) => {
                let station = &mut self.stations[radio as usize];
                station.mac.ack_deadline = now + ACK_WAIT;
                self.receivers[radio as usize].awaiting_ack = true;
                self.agenda.add_ack_deadline(now + ACK_WAIT, station.id, radio);
            }
            _ => {}
        }
    }

    fn receive(
        &mut self,
        now: Time,
        on_air: &OnAir,
        link: Link,
        reception: Reception,
        listener: &mut impl Listener,
    ) {
        let (radio, transmission) = (link.index, &on_air.transmission);
        let (receiver, station) =
            (&mut self.receivers[radio as usize], &mut self.stations[radio as usize]);
        let addressed = is_addressed(&transmission.payload, receiver, station);
        let monitoring = receiver.monitoring;
        let account = if addressed { transmission.payload.account() } else { Account::Ids };
        let survives =
            || unit_interval(mix(on_air.key, link.salt.into())) < libm::exp(-reception.hazard);
        if !(addressed || monitoring)
            || !station.battery.spend(now, State::Receive, now - transmission.start, now, account)
            || !(reception.hazard == 0.0 || survives())
        {
            return;
        }
        station.digest = mix(station.digest ^ on_air.key, reception.signal);
        let relation = match &transmission.payload {
            Payload::Ack { sequence, .. }
                if addressed && *sequence == station.mac.queue[0].frame.sequence =>
            {
                receiver.awaiting_ack = false;
                return self.finish(now, radio, Ok(()), listener);
            }
            Payload::Data(Outgoing { frame, .. }) if frame.is_broadcast() => Relation::Addressed,
            Payload::Data(Outgoing { frame, .. }) if addressed => {
                let duplicate = station.mac.is_duplicate(now, frame);
                self.commit(
                    now,
                    radio,
                    Payload::Ack { sequence: frame.sequence, account },
                    listener,
                );
                if duplicate { Relation::Duplicate } else { Relation::Addressed }
            }
            _ if monitoring => Relation::Overheard,
            _ => return,
        };
        let rssi = self.channel.propagation.rssi(reception.signal);
        listener.decoded(now, radio, transmission, Decoded { relation, rssi, monitoring });
    }

    fn ack_overdue(&mut self, now: Time, radio: u32, listener: &mut impl Listener) {
        let (receiver, mac) =
            (&mut self.receivers[radio as usize], &self.stations[radio as usize].mac);
        if !receiver.awaiting_ack || mac.ack_deadline != now {
            return;
        }
        receiver.awaiting_ack = false;
        if u32::from(mac.transmissions) > self.settings.retries.get() {
            self.finish(now, radio, Err(SendError::NoAck), listener);
        } else {
            self.contend(now, radio);
        }
    }

    /// Reports on the frame in service and turns to the next.
    fn finish(
        &mut self,
        now: Time,
        radio: u32,
        result: Result<(), SendError>,
        listener: &mut impl Listener,
    ) {
        let mac = &mut self.stations[radio as usize].mac;
        if let Some((outgoing, transmissions)) = mac.finish(now, result.is_ok()) {
            listener.finished(now, radio, outgoing, transmissions, result);
        }
        if !mac.queue.is_empty() {
            self.contend(now, radio);
        }
    }

    fn flush(&mut self, now: Time, radio: u32, listener: &mut impl Listener) {
        while let Some((outgoing, sent)) = self.stations[radio as usize].mac.finish(now, false) {
            listener.finished(now, radio, outgoing, sent, Err(SendError::PowerOff));
        }
    }
}

#[inline]
fn is_addressed(payload: &Payload, receiver: &Receiver, station: &Station) -> bool {
    match payload {
        Payload::Ack { .. } => receiver.awaiting_ack,
        Payload::Data(Outgoing { frame, .. }) => {
            frame.destination == receiver.address
                || frame.is_broadcast()
                || (receiver.has_aliases
                    && station.aliases.binary_search(&frame.destination).is_ok())
        }
    }
}
