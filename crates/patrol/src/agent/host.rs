//! A patrol's care of the agents that visit it.
//!
//! The base issues a ticket for every move. An agent that asks for orders with any but its latest
//! tickets is a stale copy, and is retired.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Message, Order};
use motewatch_mote::{GuardContext, IdsEvent, Way};

use super::Agent;
use super::shipment::{Assembly, ship};
use crate::mail::{Mail, To};

const ORDERS_WAIT: Span = Span::secs(8);
/// Longer than relays remember a packet, or they would take a second try for a duplicate.
const LANDING_WAIT: Span = Span::secs(7);
const SHIPPING_TRIES: u8 = 3;
/// After each so many questions with no answer, the wait for orders doubles.
const PATIENT_QUESTIONS: u8 = 4;
const MOST_DOUBLINGS: u8 = 5;

#[derive(Debug)]
pub(crate) struct Host {
    own: Address,
    dwell: Span,
    guests: Vec<Guest>,
    assembly: Assembly,
    last_landed: Option<u32>,
}

#[derive(Debug)]
struct Guest {
    agent: Agent,
    ticket: u32,
    /// When to ask for orders or, on its way out, to try again.
    due: Time,
    /// How often it has asked in vain.
    unanswered: u8,
    departure: Option<Departure>,
}

#[derive(Debug)]
struct Departure {
    ticket: u32,
    way: Way,
    bytes: Vec<u8>,
    tries: u8,
}

impl Host {
    pub(crate) fn new(own: Address, dwell: Span) -> Self {
        Self { own, dwell, guests: Vec::new(), assembly: Assembly::default(), last_landed: None }
    }

    /// Installs an agent that never leaves.
    pub(crate) fn settle(&mut self, agent: Agent) {
        self.guests.push(Guest {
            agent,
            ticket: 0,
            due: Time::NEVER,
            unanswered: 0,
            departure: None,
        });
    }

    pub(crate) fn agent(&mut self) -> Option<&mut Agent> {
        self.guests.last_mut().map(|guest| &mut guest.agent)
    }

    /// Returns whether an agent has just been resumed.
    pub(crate) fn handle_message(
        &mut self,
        cx: &mut GuardContext,
        mail: &mut Mail,
        back: To,
        message: Message,
    ) -> bool {
        match message {
            Message::Fragment { ticket, index, count, bytes } => {
                let Some(bytes) = self.assembly.add(ticket, index, count, bytes) else {
                    return false;
                };
                let Some(agent) = Agent::unpack(&bytes) else { return false };
                if agent.last_host.is_some() {
                    mail.post(cx.now, back, Message::Landed { ticket });
                }
                let is_new = self.last_landed.replace(ticket) != Some(ticket);
                if is_new {
                    cx.note(IdsEvent::AgentLanded {
                        from: agent.last_host,
                        bytes: bytes.len() as u32,
                    });
                    let due = cx.now + self.dwell + mail.random.within(self.dwell / 8);
                    self.guests.push(Guest { agent, ticket, due, unanswered: 0, departure: None });
                }
                return is_new;
            }
            Message::Landed { ticket } => {
                self.guests
                    .retain(|guest| guest.departure.as_ref().is_none_or(|it| it.ticket != ticket));
            }
            Message::Orders { ticket, order } => self.obey(cx.now, ticket, order),
            _ => {}
        }
        false
    }

    pub(crate) fn handle_timers(&mut self, now: Time, mail: &mut Mail) -> Time {
        for guest in self.guests.iter_mut().filter(|guest| guest.due <= now) {
            match &mut guest.departure {
                Some(departure) if departure.tries < SHIPPING_TRIES => {
                    departure.tries += 1;
                    let Departure { ticket, way, bytes, .. } = departure;
                    guest.due =
                        ship(mail, now, self.own, way, *ticket, bytes) + LANDING_WAIT * mail.pace;
                }
                departure => {
                    let (agent, ticket, stuck) =
                        (guest.agent.id, guest.ticket, departure.is_some());
                    mail.post(now, To::BASE, Message::WhereTo { agent, ticket, stuck });
                    let doublings = (guest.unanswered / PATIENT_QUESTIONS).min(MOST_DOUBLINGS);
                    guest.due = now + mail.random.around(ORDERS_WAIT * (mail.pace << doublings));
                    guest.unanswered = guest.unanswered.saturating_add(1);
                }
            }
        }
        self.guests.iter().map(|guest| guest.due).min().unwrap_or(Time::NEVER)
    }

    fn obey(&mut self, now: Time, ticket: u32, order: Order) {
        let Some(index) = self.guests.iter().position(|guest| guest.ticket == ticket) else {
            return;
        };
        let guest = &mut self.guests[index];
        guest.unanswered = 0;
        match order {
            Order::Move { new_ticket, .. }
                if guest.departure.as_ref().is_some_and(|it| it.ticket == new_ticket) => {}
            Order::Move { new_ticket, hops } => {
                guest.agent.last_host = Some(self.own);
                let way = if hops.is_empty() { Way::ToBase } else { Way::Along(hops.into()) };
                let bytes = guest.agent.pack();
                guest.departure = Some(Departure { ticket: new_ticket, way, bytes, tries: 0 });
                guest.due = now;
            }
            Order::Stay => (guest.departure, guest.due) = (None, now + self.dwell),
            Order::Retire => drop(self.guests.remove(index)),
        }
    }
}
