//! What the IDS is shown, and the doing of what it asks.

use motewatch_base::{Account, Address, Content, Packet, Rank, Route, Time, Watch};

use super::Mote;
use crate::backlog::Parcel;
use crate::guard::{FirstHop, Guard, GuardContext, IdsEvent, Request};
use crate::node::{Input, Note, Output};
use crate::routing::Control;

/// The two reasons for which a radio overhears.
#[derive(Debug)]
pub(super) struct Ears {
    monitor: Watch,
    is_eavesdropping: bool,
}

impl Default for Ears {
    fn default() -> Self {
        Self { monitor: Watch::Off, is_eavesdropping: false }
    }
}

impl Ears {
    const fn watch(&self) -> Watch {
        match (self.monitor, self.is_eavesdropping) {
            (watch, false) => watch,
            (Watch::Off, true) => Watch::Eavesdropping,
            (_, true) => Watch::Listening,
        }
    }
}

impl Mote {
    #[inline]
    pub(super) fn show_guard(&mut self, now: Time, at: Time, input: &Input) {
        let Some(guard) = &mut self.guard else { return };
        let is_due = match input {
            Input::Received { frame, rssi, .. } | Input::Overheard { frame, rssi } => {
                guard.hear(at, frame, *rssi)
            }
            Input::Sent { outgoing, result, .. } => guard.hear_own(at, &outgoing.frame, *result),
            Input::AckOverheard { sequence, rssi } => return guard.hear_ack(at, *sequence, *rssi),
            Input::Wired { .. } => false,
        };
        if is_due {
            self.guard_due = now;
        }
    }

    pub(super) fn run_guard<T>(
        &mut self,
        now: Time,
        out: &mut Vec<Output>,
        task: impl FnOnce(&mut dyn Guard, &mut GuardContext) -> T,
    ) -> Option<T> {
        let mut cx = GuardContext { now, parent: self.router.parent(now), requests: Vec::new() };
        let result = task(self.guard.as_deref_mut()?, &mut cx);
        let is_lying =
            self.transmitter.consult(now, self.router.as_ref(), |it, _| it.ignores_verdicts())
                == Some(true);
        for request in cx.requests {
            match request {
                Request::Shun(_)
                | Request::Note(IdsEvent::Verdict(_) | IdsEvent::Ruling { .. })
                    if is_lying => {}
                request => self.carry_out(now, request, out),
            }
        }
        Some(result)
    }

    fn carry_out(&mut self, now: Time, request: Request, out: &mut Vec<Output>) {
        match request {
            Request::Send(way, letter) => {
                let content = Content::Ids(letter.emit());
                self.originate(now, Control { way, hop_limit: u8::MAX, content }, out);
            }
            Request::Hand { first, destination, content } => {
                self.hand(now, first, destination, content, out);
            }
            Request::Shun(neighbour) => {
                self.shunned.push(neighbour);
                self.router.shun(now, neighbour);
            }
            Request::Readmit(neighbour) => {
                self.shunned.retain(|&it| it != neighbour);
                self.router.readmit(neighbour);
            }
            Request::Forget(neighbour) => self.router.shun(now, neighbour),
            Request::Advertise(neighbour) => self.router.advertise_to(neighbour),
            Request::Watch(watch) => {
                self.ears.monitor = watch;
                out.push(Output::Watch(self.ears.watch()));
            }
            Request::Eavesdrop(on) => {
                self.ears.is_eavesdropping = on;
                out.push(Output::Watch(self.ears.watch()));
            }
            Request::Compute { cycles } => out.push(Output::Compute(cycles)),
            Request::Vitals => out.push(Output::ReadGauge),
            Request::Funnel(funnel) => self.hopper.get_or_insert_default().funnel = funnel,
            Request::Note(event) => out.push(Output::Note(Note::Ids(event))),
        }
    }

    fn hand(
        &mut self,
        now: Time,
        first: FirstHop,
        destination: Address,
        content: Content,
        out: &mut Vec<Output>,
    ) {
        let mut route = self.router.advert().route_to(destination);
        if let Route::Up { sender_rank, .. } = &mut route {
            let below = first.rank.unwrap_or(*sender_rank).plus(2 * Rank::HOP);
            *sender_rank = below.max(*sender_rank);
        }
        let packet = Packet::new(self.transmitter.address, route, content);
        let parcel = Parcel { account: Account::Ids, ..Parcel::new(packet, None) };
        self.transmitter.send(now, self.router.as_ref(), first.neighbour, parcel, out);
    }
}
