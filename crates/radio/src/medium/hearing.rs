//! What a frame does at the radios that sense it.

use motewatch_base::{Account, Outgoing, Time, mix, unit_interval};

use super::{Medium, OnAir, Station};
use crate::battery::Activity;
use crate::channel::Link;
use crate::listener::{Decoded, Listener, Relation};
use crate::receiver::{Receiver, Reception};
use crate::sleep::{PATIENCE, SPOILT_FRAMES, WAKING_POWER};
use crate::transmission::Payload;

impl Medium {
    pub(super) fn start(&mut self, now: Time, slot: u32) {
        let OnAir { transmission, end, key, links, signals, .. } = &mut self.on_air[slot as usize];
        let (payload, end) = (&transmission.payload, *end);
        // In a loop with no branch, the receivers are fetched from memory side by side.
        signals.clear();
        signals.extend(links.iter().map(|link| {
            let salt = self.receivers[link.index as usize].salt;
            self.channel.propagation.faded(link.mean, *key ^ u64::from(salt))
        }));
        for (link, &signal) in links.iter().zip(signals.iter()) {
            let receiver = &mut self.receivers[link.index as usize];
            let station = &mut self.stations[link.index as usize];
            let locks = receiver.signal_starts(now, end, signal, self.thresholds);
            // A woken radio hears the frame out, to learn whether it is wanted.
            let is_woken = receiver.awake_until != Time::NEVER;
            if locks & (is_woken | receiver.overhearing | is_addressed(payload, receiver, station))
            {
                receiver.decode(slot);
                station.stay_awake(receiver, now, (now, end), payload.account());
            } else if let Some(interval) = self.settings.wake_interval
                && !locks
                && signal >= WAKING_POWER
                && let Some(woken) = receiver.check_notices(now, end, interval)
            {
                let station = &mut self.stations[link.index as usize];
                station.spoilt = 0;
                station.stay_awake(receiver, now, (woken, end + PATIENCE), payload.account());
            }
        }
    }

    pub(super) fn end(&mut self, now: Time, slot: u32, listener: &mut impl Listener) {
        let on_air = self.on_air.remove(slot as usize);
        let mut receptions = std::mem::take(&mut self.receptions);
        for (link, &signal) in on_air.links.iter().zip(&on_air.signals) {
            let receiver = &mut self.receivers[link.index as usize];
            if let Some(reception) = receiver.signal_ends(now, slot, signal, self.thresholds) {
                receptions.push((*link, reception));
            }
        }
        for (link, reception) in receptions.drain(..) {
            self.receive(now, &on_air, link, reception, listener);
        }
        self.receptions = receptions;
        if let (Some(radio), Payload::Data(outgoing)) =
            (on_air.sender, &on_air.transmission.payload)
        {
            self.sent(now, radio, outgoing.frame.is_broadcast(), listener);
        }
        self.spare_signals.push(on_air.signals);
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
        let (wake_interval, success_tx) = (self.settings.wake_interval, self.success_tx);
        let (receiver, station) = self.radio(radio);
        let addressed = is_addressed(&transmission.payload, receiver, station);
        let is_wanted = addressed || receiver.overhearing;
        let account =
            if is_wanted && !addressed { Account::Ids } else { transmission.payload.account() };
        if is_wanted
            && !station.battery.spend(
                now,
                Activity::Receive,
                now - transmission.start,
                now,
                account,
            )
        {
            return;
        }
        if !survives(on_air.key, receiver.salt, &reception, link.delivery, success_tx) {
            if receiver.awake_until != Time::NEVER && station.spoilt < SPOILT_FRAMES {
                station.spoilt += 1;
                station.stay_awake(receiver, now, (now, now + PATIENCE), account);
            }
            return;
        }
        if !is_wanted {
            return;
        }
        station.digest = mix(station.digest ^ on_air.key, reception.signal);
        let monitoring = station.is_monitor;
        let relation = match &transmission.payload {
            Payload::Ack { sequence, .. }
                if addressed && *sequence == station.mac.queue[0].frame.sequence =>
            {
                return self.acknowledged(now, radio, listener);
            }
            Payload::Data(Outgoing { frame, .. }) if addressed => {
                let may_repeat = wake_interval.is_some() || !frame.is_broadcast();
                let duplicate = may_repeat && station.mac.is_duplicate(now, frame, wake_interval);
                if !frame.is_broadcast() {
                    self.commit(
                        now,
                        radio,
                        Payload::Ack { sequence: frame.sequence, account },
                        listener,
                    );
                }
                if duplicate { Relation::Duplicate } else { Relation::Addressed }
            }
            _ if receiver.overhearing => Relation::Overheard,
            _ => return,
        };
        let rssi = self.channel.propagation.rssi(reception.signal);
        listener.decoded(now, radio, transmission, Decoded { relation, rssi, monitoring });
    }
}

#[inline]
pub(super) fn is_addressed(payload: &Payload, receiver: &Receiver, station: &Station) -> bool {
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

#[inline]
fn survives(key: u64, salt: u32, reception: &Reception, delivery: f32, success_tx: f64) -> bool {
    let draw = unit_interval(mix(key, salt.into()));
    let (delivery, hazard) = (f64::from(delivery), reception.hazard);
    // e^-hazard lies between 1 - hazard and 1 / (1 + hazard), which settles most frames.
    let is_intact = draw < delivery * (1.0 - hazard)
        || (draw * (1.0 + hazard) < delivery && draw < delivery * libm::exp(-hazard));
    is_intact && (success_tx == 1.0 || unit_interval(mix(key, u64::MAX)) < success_tx)
}
