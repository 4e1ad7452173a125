//! One region's radios and the air between them.

mod border;
mod hearing;
mod promise;
mod sending;

use std::sync::Arc;

use motewatch_base::{Account, Address, Purpose, RadioId, Span, Time, Watch, mix};
use slab::Slab;

pub use self::border::{Border, QUICKEST_ANSWER};
use crate::agenda::{Agenda, Event};
use crate::battery::{Activity, Battery, Rest, Tariff};
use crate::channel::{Audience, Channel, Link, Seat};
use crate::deployment::{Deployment, Identity, Radio};
use crate::energy::{Energy, Gauge};
use crate::listener::{Listener, RadioTotals};
use crate::mac::Mac;
use crate::phy;
use crate::propagation::Power;
use crate::receiver::{Receiver, Reception, Thresholds};
use crate::settings::MacSettings;
use crate::sleep::Checks;
use crate::transmission::Transmission;

#[derive(Debug)]
pub struct Medium {
    settings: MacSettings,
    thresholds: Thresholds,
    success_tx: f64,
    frame_key: u64,
    channel: Channel,
    agenda: Agenda,
    on_air: Slab<OnAir>,
    receivers: Vec<Receiver>,
    stations: Vec<Station>,
    /// These two are kept between frames only for their allocations.
    receptions: Vec<(Link, Reception)>,
    spare_signals: Vec<Vec<Power>>,
}

/// What a radio needs only when it sends or decodes.
#[derive(Debug)]
struct Station {
    id: RadioId,
    mac: Mac,
    battery: Battery,
    /// Sorted.
    aliases: Vec<Address>,
    is_monitor: bool,
    /// The spoilt frames that it has heard since it woke.
    spoilt: u8,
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
    /// From its start: its power at the end of each link.
    signals: Vec<Power>,
    /// The sender, if it is in this region.
    sender: Option<u32>,
}

impl Medium {
    /// The medium of `region`, whose radios' seats must be numbered from zero.
    pub fn new(deployment: &Deployment, seats: Arc<[Seat]>, region: u8) -> Self {
        let Deployment { seed, radios, mac, .. } = deployment;
        let mut ids: Vec<_> = (0..radios.len()).filter(|&id| seats[id].region == region).collect();
        ids.sort_unstable_by_key(|&id| seats[id].index);
        let wake_interval =
            |radio: &Radio| mac.wake_interval.filter(|_| radio.battery < Energy::MAINS);
        let mut tariffs = Vec::new();
        let station = |&id: &usize| Station {
            id: RadioId(id as u32),
            mac: Mac::new(seed.stream(Purpose::Backoff, id as u64)),
            battery: Battery::new(
                Tariff::shared(&mut tariffs, radios[id].hardware, wake_interval(&radios[id])),
                radios[id].battery,
            ),
            aliases: Vec::new(),
            is_monitor: false,
            spoilt: 0,
            data_frames: 0,
            acks: 0,
            digest: 0,
        };
        let receiver = |&id: &usize| {
            let address = match radios[id].identity {
                Identity::Mote(address) => address,
                Identity::Beside(_) => Address::BROADCAST,
            };
            let phase =
                |interval| Checks::new(seed.stream(Purpose::WakePhase, id as u64).within(interval));
            Receiver::new(address, mix(0, id as u64) as u32, wake_interval(&radios[id]).map(phase))
        };
        let channel = Channel::new(deployment, region, seats);
        Self {
            settings: *mac,
            thresholds: Thresholds::new(
                channel.propagation.cca_threshold(),
                mac.wake_interval.is_some(),
            ),
            success_tx: deployment.radio.success_tx.get(),
            frame_key: seed.key(Purpose::Frame),
            channel,
            agenda: Agenda::default(),
            on_air: Slab::new(),
            receivers: ids.iter().map(receiver).collect(),
            stations: ids.iter().map(station).collect(),
            receptions: Vec::new(),
            spare_signals: Vec::new(),
        }
    }

    /// The radios of this region, by seat.
    pub fn ids(&self) -> impl Iterator<Item = RadioId> {
        self.stations.iter().map(|station| station.id)
    }

    /// Takes in another region's frame, which must not have started yet.
    pub fn admit(&mut self, transmission: Transmission) {
        let Transmission { sender, start, payload, .. } = &transmission;
        let audience = self.channel.audience(*sender, payload.reach(), *start);
        let end = *start + phy::airtime(payload.bytes());
        self.put_on_air(transmission, end, audience, None);
    }

    pub fn set_watch(&mut self, now: Time, radio: u32, watch: Watch) {
        let (receiver, station) = self.radio(radio);
        station.is_monitor = matches!(watch, Watch::Resting | Watch::Listening);
        receiver.overhearing = matches!(watch, Watch::Listening | Watch::Eavesdropping);
        let rest = if receiver.overhearing {
            Rest::Listening
        } else {
            station.battery.tariff.usual_rest()
        };
        station.set_rest(receiver, now, rest);
    }

    pub fn set_aliases(&mut self, radio: u32, mut aliases: Vec<Address>) {
        aliases.sort_unstable();
        let (receiver, station) = self.radio(radio);
        receiver.has_aliases = !aliases.is_empty();
        station.aliases = aliases;
    }

    /// A frame on the air is finished; those in the queue come back as lost.
    pub fn switch_off(&mut self, now: Time, radio: u32, for_good: bool) {
        self.set_watch(now, radio, Watch::Off);
        self.set_aliases(radio, Vec::new());
        let (receiver, station) = self.radio(radio);
        station.set_rest(receiver, now, Rest::Off);
        if for_good {
            station.battery.fail(now);
        }
    }

    pub fn switch_on(&mut self, now: Time, radio: u32) {
        self.set_watch(now, radio, Watch::Off);
    }

    /// Charges for the IDS's computing.
    pub fn compute(&mut self, now: Time, radio: u32, cycles: u64) {
        self.stations[radio as usize].battery.compute(now, cycles);
    }

    #[inline]
    pub fn is_running(&mut self, now: Time, radio: u32) -> bool {
        self.stations[radio as usize].battery.is_running(now)
    }

    /// How long from `now` every battery is sure to last; `None` if one has gone flat.
    pub fn sure_life(&mut self, now: Time) -> Option<Span> {
        self.stations
            .iter_mut()
            .map(|station| station.battery.sure_life(now))
            .min()
            .unwrap_or(Some(Span::LIMIT))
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

    pub fn joules_left(&mut self, now: Time, radio: u32) -> f64 {
        self.stations[radio as usize].battery.gauge(now).left.joules()
    }

    pub fn gauges(&mut self, now: Time) -> impl Iterator<Item = (RadioId, Gauge)> {
        self.stations.iter_mut().map(move |station| (station.id, station.battery.gauge(now)))
    }

    pub fn totals(&mut self, now: Time) -> impl Iterator<Item = RadioTotals> {
        let totals = move |station: &mut Station| RadioTotals {
            id: station.id,
            consumption: station.battery.consumption(now),
            data_frames: station.data_frames,
            acks: station.acks,
            digest: station.digest,
        };
        self.stations.iter_mut().map(totals)
    }

    #[inline]
    fn radio(&mut self, radio: u32) -> (&mut Receiver, &mut Station) {
        (&mut self.receivers[radio as usize], &mut self.stations[radio as usize])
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
        let (links, signals) = (audience.links, self.spare_signals.pop().unwrap_or_default());
        let slot = self.on_air.insert(OnAir { transmission, end, key, links, signals, sender });
        self.agenda.add_frame(start, end, id, key, slot as u32);
    }
}

impl Station {
    /// Keeps a dozing radio on from `from` to `until`, paying at `now`. False if its mote cannot.
    #[inline]
    fn stay_awake(
        &mut self,
        receiver: &mut Receiver,
        now: Time,
        (from, until): (Time, Time),
        account: Account,
    ) -> bool {
        if until <= receiver.awake_until {
            return true;
        }
        let span = until - from.max(receiver.awake_until);
        let paid = self.battery.spend(now, Activity::StayAwake, span, until, account);
        if paid {
            receiver.awake_until = until;
        }
        paid
    }

    fn set_rest(&mut self, receiver: &mut Receiver, now: Time, rest: Rest) {
        if rest != self.battery.rest {
            self.battery.set_rest(now, rest);
            receiver.awake_until = if rest == Rest::Listening { Time::NEVER } else { now };
            if rest == Rest::Dozing {
                self.stay_awake(receiver, now, (now, receiver.busy_until()), Account::Ids);
            }
        }
    }
}
