//! The patrol paper's data path: readings go one hop to a patrol or head, which merges them.

use motewatch_base::{Address, Content, Frame, Packet, Route, Tag, Time};

use super::Mote;
use crate::backlog::Parcel;
use crate::node::{Loss, Note, Output};
use crate::rounds::Funnel;
use crate::transmitter::note_drop;

#[derive(Debug, Default)]
pub(super) struct Hopper {
    pub(super) funnel: Funnel,
    load: Option<Load>,
}

/// The readings that wait to be merged.
#[derive(Debug)]
struct Load {
    due: Time,
    /// Of the largest. A mean or an extreme is no larger than what it is taken over.
    bytes: u8,
    tags: Vec<Tag>,
}

/// Whether `packet` is a reading on its one hop to a patrol or head.
pub(super) fn is_funnelled(packet: &Packet) -> bool {
    packet.route == Route::Neighbour && packet.is_reading()
}

impl Mote {
    /// Starts one of this mote's own readings on its way.
    pub(super) fn send_reading(&mut self, now: Time, parcel: Parcel, out: &mut Vec<Output>) {
        if self.hopper.is_none() || !parcel.packet.is_for_a_sink() {
            self.forward(now, parcel, out);
        } else if !self.hold(now, &parcel.packet, parcel.tag) {
            self.pass_on(now, parcel, out);
        }
    }

    pub(super) fn take_funnelled(
        &mut self,
        now: Time,
        frame: Frame,
        tag: Option<Tag>,
        out: &mut Vec<Output>,
    ) {
        if self.transmitter.drops(now, self.router.as_ref(), &frame) {
            note_drop(tag, out);
        } else if !self.hold(now, &frame.packet, tag) {
            self.route_instead(now, Parcel::new(frame.packet, tag), out);
        }
    }

    /// For a reading that the data path cannot take any farther.
    pub(super) fn route_instead(&mut self, now: Time, mut parcel: Parcel, out: &mut Vec<Output>) {
        parcel.packet.route = self.router.advert().route_to(Address::ROOT);
        self.forward(now, parcel, out);
    }

    /// Sends the aggregate if it is due, and returns when one next will be.
    #[inline]
    pub(super) fn empty_hopper(&mut self, now: Time, out: &mut Vec<Output>) -> Time {
        let Some(hopper) = &mut self.hopper else { return Time::NEVER };
        let Some(Load { bytes, tags, .. }) = hopper.load.take_if(|load| load.due <= now) else {
            return hopper.load.as_ref().map_or(Time::NEVER, |load| load.due);
        };
        let (origin, number) = (self.transmitter.address, self.sensor.take_number());
        let whole = Tag { origin, number, born: now, hops: 0 };
        let tag = (!tags.is_empty()).then_some(whole);
        let merged = tags.into_iter().map(|part| Note::Merged { part, whole });
        out.extend(tag.map(Note::Generated).into_iter().chain(merged).map(Output::Note));
        let route = self.router.advert().route_to(Address::ROOT);
        let packet = Packet::new(origin, route, Content::Reading { number: number as u16, bytes });
        self.pass_on(now, Parcel::new(packet, tag), out);
        Time::NEVER
    }

    pub(super) fn spill_hopper(&mut self, out: &mut Vec<Output>) {
        let load = self.hopper.as_mut().and_then(|hopper| hopper.load.take());
        load.into_iter().flat_map(|it| it.tags).for_each(|tag| Loss::Death.note(Some(tag), out));
    }

    /// Returns whether this mote merges readings, and so has kept this one.
    fn hold(&mut self, now: Time, packet: &Packet, tag: Option<Tag>) -> bool {
        let Some(Hopper { funnel: Funnel { merges_over: Some(span), .. }, load }) =
            self.hopper.as_deref_mut()
        else {
            return false;
        };
        let load = load.get_or_insert(Load { due: now + *span, bytes: 0, tags: Vec::new() });
        if let Content::Reading { bytes, .. } = packet.content {
            load.bytes = load.bytes.max(bytes);
        }
        load.tags.extend(tag);
        true
    }

    fn pass_on(&mut self, now: Time, mut parcel: Parcel, out: &mut Vec<Output>) {
        let next = self.hopper.as_ref().and_then(|hopper| hopper.funnel.next);
        match next.filter(|next| !self.shunned.contains(next)) {
            Some(next) => {
                parcel.packet.route = Route::Neighbour;
                self.transmitter.send(now, self.router.as_ref(), next, parcel, out);
            }
            None => self.forward(now, parcel, out),
        }
    }
}
