//! Seals a verdict against an address, and gets the warrant to the motes that it concerns.

use motewatch_base::{Address, Span};
use motewatch_mote::ids::{Message, Subject, Warrant};
use motewatch_mote::{Evidence, GuardContext, IdsEvent, Way};

use super::TRIES;
use super::docket::Statement;
use crate::base::Base;
use crate::mail::{To, room};
use crate::office::Office;
use crate::system::System;
use crate::warrants::seal;

/// Of the term, for an address that is convicted again and again.
const MOST_DOUBLINGS: u8 = 16;
/// The neighbours of a subject that are sent its warrant, if the base was the only witness.
const STAND_IN_COURIERS: usize = 2;
/// How far a warrant goes beyond the motes that know its subject, where that may move away.
const MOBILE_HOPS: u8 = 16;
/// What a warrant needs of a letter's room, with some to spare for a route that is longer than the
/// map's.
const WARRANT_BYTES: usize = 52;

/// The latest against one address.
#[derive(Debug)]
pub(super) struct Sentence {
    pub(super) warrant: Warrant,
    /// How many there were before it.
    earlier: u8,
}

impl Base {
    pub(super) fn sentence(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        subject: Address,
        statements: &[Statement],
    ) {
        let earlier =
            self.court.sentences.get(&subject).map_or(0, |it| it.earlier.saturating_add(1));
        let factor = 1u32 << earlier.min(MOST_DOUBLINGS);
        let term = system.settings.term.scaled(factor.into()).min(Span::LIMIT);
        let warrant = seal(system, subject, cx.now + term);
        self.court.sentences.insert(subject, Sentence { warrant, earlier });
        self.court.docket.convict(subject);
        self.court.next_due = Some(cx.now);

        let mut grounds: Vec<_> = statements.iter().map(|it| in_words(system, it)).collect();
        if self.map.place_of(subject).is_none() {
            grounds.push(format!("The base: {}.", Evidence::Unregistered));
        }
        office.isolation.isolate(cx, subject);
        let evidence = grounds.join(" ");
        cx.note(IdsEvent::Ruling { subject: Subject::Address(subject), evidence });
        self.serve(cx, system, office, warrant, self.couriers(system, subject, statements));
    }

    /// Witnesses are where the trouble is. The map may place a stolen address far from it.
    fn couriers(
        &self,
        system: &System,
        subject: Address,
        statements: &[Statement],
    ) -> Vec<Address> {
        let witnesses = statements.iter().map(|it| it.witness).filter(|&it| it != system.base);
        let mut couriers: Vec<_> = witnesses.collect();
        if let Some(place) = self.map.place_of(subject).filter(|_| couriers.is_empty()) {
            let neighbours = self.map.neighbours(place, 0).take(STAND_IN_COURIERS);
            couriers.extend(neighbours.map(|it| self.map[it].address));
        }
        couriers
    }

    fn serve(
        &self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        warrant: Warrant,
        couriers: Vec<Address>,
    ) {
        let hops_left = if system.is_mobile { MOBILE_HOPS } else { 1 };
        let mut own_hops = 0;
        for courier in couriers {
            let way = self.map.place_of(courier).and_then(|place| self.way_by_map(place));
            let (to, hops_left) = match &way {
                // The seal leaves no room for so long a route, so it is flooded that far from the sink.
                Some(way @ Way::Along(hops)) if room(system.base, way) < WARRANT_BYTES => {
                    (hops[0], u8::try_from(hops.len()).unwrap_or(u8::MAX).max(hops_left))
                }
                _ => (courier, hops_left),
            };
            if to == system.base {
                own_hops = own_hops.max(hops_left);
            } else {
                let message = Message::Warrant { warrant, hops_left };
                office.mail.insist(cx.now, To::Mote(to), message, TRIES + 1);
            }
        }
        office.handle_warrant(cx, system, warrant, own_hops);
    }
}

fn in_words(system: &System, Statement { witness, voice, .. }: &Statement) -> String {
    let who = if *witness == system.base { "The base".into() } else { format!("Mote {witness}") };
    let again = if voice.times > 1 { format!(", {} times", voice.times) } else { String::new() };
    format!("{who}{again}: {}.", voice.evidence)
}
