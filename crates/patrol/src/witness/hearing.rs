//! What a witness makes of each frame that the mote receives or sends.

use motewatch_base::{Address, Content, Frame, Rank, Route, RplMessage, SendError, Span, Time};
use motewatch_mote::ids::Letter;
use motewatch_mote::{Evidence, Request};

use super::claims::Response;
use super::{WELL_HEARD, Witness};
use crate::census::Acquaintance;
use crate::office::Office;
use crate::readings::forwardable;
use crate::settings::Part;
use crate::system::System;

/// Fainter strangers come and go with the fading.
const WORTH_HAILING: i16 = 2;
const CLIENT_MEMORY: Span = Span::minutes(2);

/// What the mote that hears a frame knows of itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listener {
    pub(crate) address: Address,
    pub(crate) is_monitor: bool,
    pub(crate) is_enrolled: bool,
    /// Neither it nor the sender is isolated.
    pub(crate) is_interested: bool,
}

impl Witness {
    /// Returns whether the timers are now due.
    #[inline]
    pub(crate) fn hear(
        &mut self,
        at: Time,
        system: &System,
        (frame, margin): (&Frame, i16),
        sender: &mut Acquaintance,
        me: Listener,
    ) -> bool {
        (self.last_heard, self.uncharged_frames) = (at, self.uncharged_frames + 1);
        let dealings = &mut sender.dealings;
        dealings.rank = frame.packet.claimed_rank().or(dealings.rank);
        if let Content::Rpl(RplMessage::Dio { rank, .. }) = frame.packet.content {
            dealings.advertised = Some(rank);
        }
        if let Some(check) = &mut self.check {
            check.hear(at, frame);
        }
        for audit in &mut self.audits {
            audit.hear(at, frame, dealings.advertised, system.pace);
        }
        let is_repeat = dealings.sequence.replace(frame.sequence) == Some(frame.sequence);
        let swells = !system.is_shifting() && dealings.link.measure(sender.margin, !me.is_enrolled);
        if is_repeat || !me.is_enrolled || !me.is_interested {
            return false;
        }
        let is_for_me = frame.destination == me.address;
        let mut is_due = if frame.is_broadcast() {
            self.hear_hello(at, system, frame, sender)
        } else {
            is_for_me && self.hear_client(at, system, frame, sender)
        };
        // Where motes move, there are too many new neighbours for every mote to hail them all.
        let is_notable = margin >= WORTH_HAILING && (!system.is_mobile || me.is_monitor);
        let is_unproven = !sender.greeted || sender.dealings.link.is_mute();
        if (swells || (is_unproven && (is_notable || is_for_me))) && system.uses(Part::Hails) {
            sender.dealings.link.sight(margin);
            is_due |= sender.dealings.link.wants_hail(at) && self.hailer.queue(sender.address);
        }
        is_due
    }

    pub(crate) fn hear_own(
        &mut self,
        at: Time,
        office: &mut Office,
        frame: &Frame,
        result: Result<(), SendError>,
    ) -> bool {
        let to = frame.destination;
        match (&frame.packet.content, &frame.packet.route) {
            (Content::Reading { .. }, _) => {
                if let Some(check) = &mut self.check {
                    check.hear_own(at, frame, result.is_ok());
                }
                let audit = self.audits.iter_mut().find(|it| it.subject == to && result.is_ok());
                if let Some((audit, reading)) = audit.zip(forwardable(to, &frame.packet)) {
                    audit.accepted(at, reading);
                }
            }
            (&Content::Rpl(RplMessage::Dio { rank, .. }), _) => {
                self.advertised = if frame.is_broadcast() { rank } else { self.advertised };
                for known in office.census.iter_mut() {
                    // A DIO whose ACK was lost may have been heard all the same.
                    match (known.address == to, result) {
                        (true, Ok(())) => known.dealings.claims.acknowledged(at, rank),
                        (false, _) if !frame.is_broadcast() => {}
                        _ => known.dealings.claims.broadcast(rank),
                    }
                }
            }
            (Content::Ids(bytes), Route::Neighbour) => {
                if let Some(Letter { message, .. }) = Letter::parse(bytes) {
                    self.hailer.hear_own(at, &mut office.mail, to, &message, result);
                    return true;
                }
            }
            _ => {}
        }
        false
    }

    fn hear_hello(
        &mut self,
        at: Time,
        system: &System,
        frame: &Frame,
        sender: &mut Acquaintance,
    ) -> bool {
        let rate = sender.dealings.hellos.hear(at, frame).filter(|_| system.uses(Part::Hellos));
        let Some(share) = rate.map(|rate| rate / system.most_hellos) else { return false };
        let rank = frame.packet.claimed_rank().filter(|&it| it != Rank::INFINITE);
        if system.sinks.contains(&sender.address) {
            return false;
        }
        let evidence = if rank.is_some_and(|rank| rank <= Rank::ROOT) {
            Evidence::FalseRoot
        } else if share >= 1.0 {
            Evidence::Flood { percent: (share * 100.0) as u8 }
        } else {
            let is_tout = rank.is_some_and(|it| sender.dealings.touting.hear(at, it, system.pace))
                && sender.margin >= WELL_HEARD;
            self.touts.extend(is_tout.then_some(sender.address));
            return is_tout;
        };
        sender.dealings.hello_fault = Some((at, evidence));
        self.testimony.note(at, sender, evidence)
    }

    fn hear_client(
        &mut self,
        at: Time,
        system: &System,
        frame: &Frame,
        sender: &mut Acquaintance,
    ) -> bool {
        if !frame.packet.route.is_hop_by_hop() {
            return false;
        }
        let dealings = &mut sender.dealings;
        if std::mem::replace(&mut dealings.client_until, at + CLIENT_MEMORY) == Time::ZERO {
            dealings.claims.broadcast(self.advertised);
        }
        let Some(claimed) = frame.packet.claimed_rank().filter(|_| system.uses(Part::Ranks)) else {
            return false;
        };
        match dealings.claims.hear(at, claimed, system.pace) {
            Response::None => return false,
            Response::Tell => {}
            // A tunnel may have acknowledged the DIO, and lost it.
            Response::Accuse(_) if !dealings.link.is_direct && system.uses(Part::Hails) => {
                self.hailer.queue_first(sender.address);
            }
            Response::Accuse(evidence) => drop(self.testimony.note(at, sender, evidence)),
        }
        self.errands.push(Request::Advertise(sender.address));
        true
    }
}
