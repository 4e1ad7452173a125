//! A frame's way from the queue to the air, and on to its ACK.

use motewatch_base::{Outgoing, SendError, Time};

use super::Medium;
use crate::battery::Activity;
use crate::listener::Listener;
use crate::mac::ACK_WAIT;
use crate::phy::{self, TURNAROUND};
use crate::sleep::{ACK_DETECTION, CHECK_SPAN, GAP, PATIENCE};
use crate::transmission::{Payload, Transmission};

impl Medium {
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

    pub(super) fn assessed(&mut self, now: Time, radio: u32, listener: &mut impl Listener) {
        let (receiver, station) =
            (&mut self.receivers[radio as usize], &mut self.stations[radio as usize]);
        if receiver.awake_until + CHECK_SPAN < now {
            let (startup, account) =
                (station.battery.tariff.hardware.startup_time, station.mac.queue[0].account);
            station.battery.spend(now, Activity::StartUp, startup, now, account);
        }
        let began = now - self.thresholds.cca_span;
        station.stay_awake(receiver, now, (began, now), station.mac.queue[0].account);
        if !station.battery.is_running(now) {
            self.flush(now, radio, listener);
        } else if receiver.deaf_until + phy::CCA > now {
            // The radio was sending an ACK, so the assessment has to wait.
            self.agenda.add_assessment(receiver.deaf_until + phy::CCA, station.id, radio);
        } else if receiver.channel_is_busy(now, self.thresholds) {
            match station.mac.defer(now, self.settings.wake_interval) {
                Some(assessed) => self.agenda.add_assessment(assessed, station.id, radio),
                None => self.finish(now, radio, Err(SendError::ChannelBusy), listener),
            }
        } else {
            station.mac.begin_try(now, self.settings.wake_interval);
            self.send_copy(now, radio, listener);
        }
    }

    /// Pays for a frame and starts the turnaround. False if the battery cannot.
    pub(super) fn commit(
        &mut self,
        now: Time,
        radio: u32,
        payload: Payload,
        listener: &mut impl Listener,
    ) -> bool {
        let (receiver, station) = self.radio(radio);
        let (airtime, account) = (phy::airtime(payload.bytes()), payload.account());
        let (start, end) = (now + TURNAROUND, now + TURNAROUND + airtime);
        let is_data = matches!(payload, Payload::Data(_));
        if !station.stay_awake(
            receiver,
            now,
            (now, end + if is_data { GAP } else { PATIENCE }),
            account,
        ) || !station.battery.spend(now, Activity::Transmit, airtime, end, account)
        {
            return false;
        }
        *(if is_data { &mut station.data_frames } else { &mut station.acks }) += 1;
        station.digest =
            motewatch_base::mix(station.digest ^ end.as_nanos(), payload.fingerprint());
        receiver.go_deaf(now, end + TURNAROUND);
        let is_repeat = is_data && station.mac.train.copies > 1;
        let transmission = Transmission { sender: station.id, start, is_repeat, payload };
        let audience =
            self.channel.audience(transmission.sender, transmission.payload.reach(), start);
        listener.committed(now, &transmission, audience.regions);
        self.put_on_air(transmission, end, audience, Some(radio));
        true
    }

    /// The frame in service has left the air.
    pub(super) fn sent(
        &mut self,
        now: Time,
        radio: u32,
        is_broadcast: bool,
        listener: &mut impl Listener,
    ) {
        let wait = if self.settings.wake_interval.is_some() { ACK_DETECTION } else { ACK_WAIT };
        let (receiver, station) = self.radio(radio);
        if is_broadcast && station.mac.train.ends < now + GAP {
            return self.finish(now, radio, Ok(()), listener);
        }
        receiver.awaiting_ack = !is_broadcast;
        self.wait_for_ack(now + wait, radio);
    }

    pub(super) fn acknowledged(&mut self, now: Time, radio: u32, listener: &mut impl Listener) {
        let is_low_power = self.settings.wake_interval.is_some();
        let (receiver, station) = self.radio(radio);
        (receiver.awaiting_ack, station.mac.ack_deadline) = (false, Time::NEVER);
        if is_low_power {
            station.mac.learn_phase(now);
        }
        self.finish(now, radio, Ok(()), listener);
    }

    pub(super) fn ack_overdue(&mut self, now: Time, radio: u32, listener: &mut impl Listener) {
        let (retries, is_low_power) =
            (self.settings.retries.get(), self.settings.wake_interval.is_some());
        let (receiver, station) = self.radio(radio);
        if station.mac.ack_deadline != now {
            return;
        }
        let heard_until = receiver.busy_until();
        if is_low_power
            && receiver.awaiting_ack
            && now < heard_until
            && heard_until <= now + (GAP - ACK_DETECTION)
        {
            // Something as short as an ACK has begun.
            return self.wait_for_ack(heard_until, radio);
        }
        let is_broadcast = !std::mem::take(&mut receiver.awaiting_ack);
        station.mac.ack_deadline = Time::NEVER;
        if is_broadcast || (now + TURNAROUND <= station.mac.train.ends && heard_until <= now) {
            self.send_copy(now, radio, listener);
        } else if u32::from(station.mac.transmissions) > retries {
            self.finish(now, radio, Err(SendError::NoAck), listener);
        } else {
            self.contend(now, radio);
        }
    }

    fn contend(&mut self, now: Time, radio: u32) {
        let station = &mut self.stations[radio as usize];
        let from = now.max(self.receivers[radio as usize].deaf_until);
        self.agenda.add_assessment(
            station.mac.contend(from, self.settings.wake_interval),
            station.id,
            radio,
        );
    }

    fn send_copy(&mut self, now: Time, radio: u32, listener: &mut impl Listener) {
        let mac = &mut self.stations[radio as usize].mac;
        mac.train.add_copy(now + TURNAROUND);
        let payload = Payload::Data(mac.queue[0].clone());
        if !self.commit(now, radio, payload, listener) {
            self.flush(now, radio, listener);
        }
    }

    fn wait_for_ack(&mut self, deadline: Time, radio: u32) {
        let station = &mut self.stations[radio as usize];
        station.mac.ack_deadline = deadline;
        self.agenda.add_ack_deadline(deadline, station.id, radio);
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
