//! A mote's part in the rounds of the patrol paper's systems: it reports its resources, takes its
//! briefing, and keeps the isolation table flowing towards the base.

mod briefing;
mod examination;

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Message, Role};
use motewatch_mote::rounds::{Concept, Dispatch, Funnel, Vitals};
use motewatch_mote::{GuardContext, Request, Way};

pub(crate) use self::briefing::Briefing;
pub(crate) use self::examination::{Sampler, examine, without_agent};
use crate::agent::Assembly;
use crate::mail::{Mail, To, addresses_per_letter};
use crate::office::Office;
use crate::system::System;

/// The first round starts with the first organisation, about this long into the run.
const SET_UP: Span = Span::minutes(2);
/// Reports are spread over this, which ends a tenth as long before the next round starts.
const REPORTING: Span = Span::secs(60);
const GAUGE_TIME: Span = Span::millis(10);
const TABLE_TRIES: u8 = 3;
const TABLE_SPREAD: Span = Span::secs(2);
const STATUS_TRIES: u8 = 2;
/// A patrol gathers its sensors by so many calls, within so long.
const CALLS: u8 = 3;
const CALLING: Span = Span::secs(10);

fn round_length(system: &System) -> Span {
    system.settings.round * system.pace
}

/// Briefings set out over this much of the start of a round.
pub(crate) fn briefing_time(system: &System) -> Span {
    round_length(system) / 10
}

/// When the round ends that `now` is in. Clocks do not drift, so every mote can tell.
pub(crate) fn round_ends(system: &System, now: Time) -> Time {
    let (first, length) = (Time::after(SET_UP * system.pace), round_length(system));
    first + length * (Time::after(now.max(first) - first).periods(length) + 1)
}

#[derive(Debug, Default)]
pub(crate) struct Orderly {
    report: Report,
    assembly: Assembly,
    /// Of the newest briefing of which a piece has come.
    edition: u32,
    /// The head of its cluster, by its last briefing.
    head: Option<Address>,
    /// How many entries of its isolation table it has sent.
    entries_sent: usize,
    whole_table_at: Time,
    /// When its place on the data path lapses.
    funnel_until: Option<Time>,
}

#[derive(Clone, Copy, Debug, Default)]
enum Report {
    #[default]
    Unplanned,
    Due(Time),
    /// The gauge has been asked, and will have answered by then.
    Gauging(Time, Vitals),
}

impl Orderly {
    pub(crate) const fn take_vitals(&mut self, vitals: Vitals) {
        if let Report::Gauging(_, read) = &mut self.report {
            *read = vitals;
        }
    }

    /// Only once the mote has enrolled.
    pub(crate) fn handle_timers(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        role: Role,
    ) -> Time {
        if self.funnel_until.take_if(|until| *until <= cx.now).is_some() {
            cx.requests.push(Request::Funnel(Funnel::default()));
        }
        self.report_status(cx, system, &mut office.mail)
            .min(self.send_table(cx.now, system, office, role))
            .min(self.funnel_until.unwrap_or(Time::NEVER))
    }

    pub(crate) fn handle_dispatch(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        sender: Address,
        dispatch: Dispatch,
    ) {
        match dispatch {
            Dispatch::Briefing { edition, index, count, bytes } => {
                // Editions start again when the base does, so only its own word can go back.
                if edition >= self.edition || sender == system.base {
                    self.edition = edition;
                    let whole = self.assembly.add(edition, index, count, bytes);
                    if let Some(briefing) = whole.and_then(|it| postcard::from_bytes(&it).ok()) {
                        self.take_briefing(cx, system, office, briefing);
                    }
                }
            }
            Dispatch::Table(addresses) => {
                addresses.into_iter().for_each(|it| _ = office.isolation.isolate(cx, it));
            }
            Dispatch::Gather(wards) if wards.contains(&office.address) => {
                self.funnel(cx, system, Funnel { next: Some(sender), merges_over: None });
            }
            Dispatch::Gather(_) | Dispatch::Status(_) | Dispatch::Sample(_) => {}
        }
    }

    fn take_briefing(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        briefing: Briefing,
    ) {
        let Office { address, census, isolation, mail, .. } = office;
        let is_head = briefing.head == *address;
        if is_head {
            for &patrol in &briefing.relay_to {
                briefing.post(
                    mail,
                    cx.now,
                    *address,
                    self.edition,
                    To::Way(Way::Neighbour(patrol)),
                );
            }
        }
        let Briefing { head, mut isolated, slice, .. } = briefing;
        isolated.retain(|&it| census.get(it).is_some() && isolation.isolate(cx, it));
        isolation.announce(cx, mail, &isolated);
        self.head = Some(head);
        if system.settings.aggregate {
            let patrol_of = |it: &Concept| slice.concepts.get(usize::from(it.patrol?.0));
            let is_ward = |it: &&Concept| patrol_of(it).is_some_and(|it| it.address == *address);
            let wards: Vec<_> =
                slice.concepts.iter().filter(is_ward).map(|it| it.address).collect();
            for some in wards.chunks(addresses_per_letter(*address, &Way::AllNeighbours)) {
                for _ in 0..CALLS {
                    let call = Message::Round(Dispatch::Gather(some.to_vec()));
                    mail.post_within(cx.now, CALLING, To::NEIGHBOURS, call);
                }
            }
            let next = Some(head).filter(|_| !is_head && census.get(head).is_some());
            self.funnel(cx, system, Funnel { next, merges_over: Some(system.settings.window) });
        }
        office.slice = Some(Box::new(slice));
    }

    fn funnel(&mut self, cx: &mut GuardContext, system: &System, funnel: Funnel) {
        cx.requests.push(Request::Funnel(funnel));
        // By then the next round's briefings have come.
        self.funnel_until = Some(round_ends(system, cx.now) + briefing_time(system) * 2);
    }

    fn report_status(&mut self, cx: &mut GuardContext, system: &System, mail: &mut Mail) -> Time {
        let spread = REPORTING * system.pace;
        self.report = match self.report {
            Report::Unplanned => Report::Due(cx.now + mail.random.within(spread)),
            Report::Due(due) if due <= cx.now => {
                cx.requests.push(Request::Vitals);
                Report::Gauging(cx.now + GAUGE_TIME, Vitals::default())
            }
            Report::Gauging(due, vitals) if due <= cx.now => {
                mail.insist(
                    cx.now,
                    To::BASE,
                    Message::Round(Dispatch::Status(vitals)),
                    STATUS_TRIES,
                );
                let ends = round_ends(system, cx.now + spread + spread / 5).elapsed();
                Report::Due(Time::after(ends - spread / 10 - mail.random.within(spread)))
            }
            waiting => waiting,
        };
        match self.report {
            Report::Due(due) | Report::Gauging(due, _) => due,
            Report::Unplanned => Time::NEVER,
        }
    }

    /// New entries go at once, as an emergency, and the whole table twice a round.
    fn send_table(&mut self, now: Time, system: &System, office: &mut Office, role: Role) -> Time {
        let way = match (role, self.head) {
            (Role::Sensor, _) => return Time::NEVER,
            (Role::Patrol, Some(head))
                if office.census.get(head).is_some() && !office.isolation.covers(head) =>
            {
                Way::Neighbour(head)
            }
            _ => Way::ToBase,
        };
        let Office { address, isolation, mail, .. } = office;
        let Self { entries_sent: told, whole_table_at: due, .. } = self;
        if *due <= now {
            (*told, *due) = (0, now + mail.random.around(round_length(system) / 2));
        }
        if *told < isolation.addresses.len() {
            for some in isolation.addresses[*told..].chunks(addresses_per_letter(*address, &way)) {
                let at = now + mail.random.within(TABLE_SPREAD * mail.pace);
                let table = Message::Round(Dispatch::Table(some.to_vec()));
                mail.insist(at, To::Way(way.clone()), table, TABLE_TRIES);
            }
        }
        *told = isolation.addresses.len();
        *due
    }
}
