//! The base's part in the rounds of the patrol paper's systems.

use motewatch_base::{Address, Time};
use motewatch_mote::ids::{Order, Role};
use motewatch_mote::rounds::Dispatch;
use motewatch_mote::{GuardContext, IdsEvent};

use super::curriculum::Curriculum;
use super::dispatch::Issue;
use super::election::Electorate;
use super::map::Place;
use super::organisation::Pending;
use super::{Base, survey};
use crate::agent::Agent;
use crate::mail::{Mail, To};
use crate::office::Office;
use crate::rounds::{Briefing, briefing_time, round_ends};
use crate::settings::Monitors;
use crate::system::System;

/// Of the newest entries of the isolation table, how many a briefing or a new agent is given.
const TABLE_ENTRIES: usize = 48;

#[derive(Debug, Default)]
pub(super) struct Rounds {
    pub(super) electorate: Electorate,
    curriculum: Curriculum,
    /// None until the first has started.
    pub(super) ends: Option<Time>,
    editions: u32,
    /// Oldest first.
    table: Vec<Address>,
}

impl Base {
    pub(super) fn handle_dispatch(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        sender: Address,
        dispatch: Dispatch,
    ) {
        let Some(library) = system.detector.library() else { return };
        match (dispatch, self.map.place_of(sender)) {
            (Dispatch::Status(vitals), _) => self.rounds.electorate.hear(sender, vitals),
            (Dispatch::Table(addresses), Some(reporter)) => {
                for address in addresses {
                    self.take_report(cx, system, office, reporter, address);
                }
            }
            (Dispatch::Sample(sample), Some(patrol)) => {
                self.rounds.curriculum.study(library, &self.map, patrol, library.row_of(&sample));
            }
            _ => {}
        }
    }

    /// A patrol or head has had `address` isolated.
    pub(super) fn enter_in_table(&mut self, reporter: Place, address: Address) {
        self.rounds.table.push(address);
        self.rounds.curriculum.note_trouble(&self.map, reporter);
    }

    /// Ends the round if it is time to, which calls for a new organisation.
    pub(super) fn end_round(&mut self, cx: &mut GuardContext, system: &System) {
        let Some(library) = system.detector.library() else { return };
        if self.rounds.ends.take_if(|ends| *ends <= cx.now).is_some() {
            self.rounds.electorate.end_round(&mut self.map, &self.roles);
            // Where every mote holds the detector, no agent brings what has been refined.
            if system.settings.monitors == Monitors::Patrols {
                cx.note(self.rounds.curriculum.end_round(library));
            }
            self.pending = Some(Pending::at(cx.now));
        }
    }

    /// After an organisation: builds the ontology, and sends each head its cluster's part.
    pub(super) fn brief(&mut self, cx: &mut GuardContext, system: &System, mail: &mut Mail) {
        let Some(library) = system.detector.library() else { return };
        self.rounds.ends.get_or_insert(round_ends(system, cx.now));
        self.rounds.editions += 1;
        let all_watch = system.settings.monitors == Monitors::All;
        let is_monitor = |place: Place| all_watch || self.roles[place] == Role::Patrol;
        let clusters = survey::slices(
            &self.map,
            &self.heads,
            &self.roles,
            &self.rounds.electorate,
            &is_monitor,
        );
        let needs_slice = library.has_ontology || system.settings.aggregate;
        for (members, slice) in &clusters {
            let (head, address) = (members[0], |place: Place| self.map[place].address);
            let monitors = members[1..].iter().copied().filter(|&it| is_monitor(it));
            let (near, far): (Vec<_>, Vec<_>) =
                monitors.partition(|&it| self.map.neighbours(head, 0).any(|near| near == it));
            let mut slice = if needs_slice { slice.clone() } else { Default::default() };
            // No patrol reads them, and they are most of the bytes.
            slice.siblings.clear();
            let briefing = Briefing {
                head: address(head),
                relay_to: near.into_iter().map(address).collect(),
                isolated: self.rounds.newest_entries(),
                slice,
            };
            for to in [head].into_iter().chain(far) {
                let at = cx.now + mail.random.within(briefing_time(system));
                briefing.post(mail, at, system.base, self.rounds.editions, To::Mote(address(to)));
            }
        }
        if library.has_ontology {
            cx.note(IdsEvent::Ontology(clusters.into_iter().map(|(_, slice)| slice).collect()));
        }
    }

    /// A new agent, with the knowledge for the place that it is sent to.
    pub(super) fn new_agent(&mut self, system: &System, issue: &Issue) -> Agent {
        let Some(library) = system.detector.library() else {
            return Agent::new(issue.agent, system.detector.knowledge());
        };
        let knowledge = self.rounds.curriculum.equip(library, issue.agent, issue.to);
        let mut agent = Agent::new(issue.agent, knowledge);
        agent.isolated = self.rounds.newest_entries();
        agent
    }

    /// Passes `order` unless the agent has the wrong knowledge for where that sends it. Then it is
    /// retired, and a new one goes there in its place.
    pub(super) fn vet_order(
        &mut self,
        now: Time,
        system: &System,
        mail: &mut Mail,
        agent: u32,
        order: Order,
    ) -> Order {
        let Some(library) = system.detector.library().filter(|_| order != Order::Retire) else {
            return order;
        };
        let destination = self.dispatcher.destination(agent);
        if self.rounds.curriculum.suits(library, agent, destination) {
            return order;
        }
        let issue = self.dispatcher.issue(now, agent, destination);
        self.send_agent(now, system, mail, &issue);
        Order::Retire
    }
}

impl Rounds {
    fn newest_entries(&self) -> Vec<Address> {
        self.table[self.table.len().saturating_sub(TABLE_ENTRIES)..].to_vec()
    }
}
