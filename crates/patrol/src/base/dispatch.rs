//! Decides where each agent goes next, and replaces those that fall silent.

use std::collections::BTreeMap;

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Message, Order};

use super::map::{GOOD_HOP, Map, Place};

/// How far an agent goes in one move, as a route's cost, unless no patrol so near is free.
const USUAL_COST: u32 = 3 * GOOD_HOP;
const FARTHEST_COST: u32 = 12 * GOOD_HOP;
/// A patrol that could not be reached is left alone for this long.
const PENALTY: Span = Span::minutes(5);
/// An agent that has not said by then that it is stuck has made its move.
const MOVE_WAIT: Span = Span::secs(30);

#[derive(Debug, Default)]
pub(super) struct Dispatcher {
    patrols: BTreeMap<Place, Patrol>,
    agents: Vec<Tour>,
    tickets: u32,
    /// The agent on each move that is under way, by the move's ticket.
    travellers: BTreeMap<u32, u32>,
    /// Agents travel by way of the base, as the map's routes do not last.
    pub(super) through_base: bool,
    migrates: bool,
    /// The patrols that an agent has failed to reach or to leave, since it was last emptied.
    pub(super) doubtful: Vec<Place>,
}

#[derive(Clone, Copy, Debug)]
struct Patrol {
    cluster: Option<Place>,
    visited: Time,
    /// The agent that is there, or on its way.
    agent: Option<u32>,
    /// Its agent has a case until then.
    busy_until: Time,
}

#[derive(Debug)]
struct Tour {
    /// Where it was last heard from, and its ticket there.
    stop: Place,
    ticket: u32,
    /// Where it has been sent since.
    next: Option<Leg>,
    heard: Time,
}

#[derive(Debug)]
struct Leg {
    to: Place,
    ticket: u32,
    order: Order,
}

/// An agent that the base must send out.
#[derive(Debug)]
pub(super) struct Issue {
    pub(super) agent: u32,
    pub(super) to: Place,
    pub(super) ticket: u32,
}

impl Dispatcher {
    pub(super) fn new(migrates: bool) -> Self {
        Self { migrates, ..Self::default() }
    }

    /// Takes on new patrols, each with its cluster, and issues agents until there are `wanted`:
    /// first one to each cluster, then a second, and so on.
    pub(super) fn reorganise(
        &mut self,
        now: Time,
        patrols: &[(Place, Option<Place>)],
        wanted: usize,
    ) -> Vec<Issue> {
        let before = std::mem::take(&mut self.patrols);
        let mut per_cluster = BTreeMap::<_, usize>::new();
        let mut free = Vec::new();
        for &(place, cluster) in patrols {
            let patrol = before.get(&place).copied().unwrap_or(Patrol {
                cluster,
                visited: now,
                agent: None,
                busy_until: now,
            });
            self.patrols.insert(place, Patrol { cluster, ..patrol });
            let rank = per_cluster.entry(cluster).or_default();
            *rank += 1;
            free.extend(patrol.agent.is_none().then_some((*rank, place)));
        }
        free.sort_by_key(|(rank, _)| *rank);
        free.truncate(wanted.min(patrols.len()).saturating_sub(self.agents.len()));
        free.into_iter()
            .map(|(_, place)| self.issue(now, self.agents.len() as u32, place))
            .collect()
    }

    /// Answers an agent that asks where to go. It is `stuck` if it could not make its last move.
    pub(super) fn direct(
        &mut self,
        now: Time,
        map: &Map,
        agent: u32,
        ticket: u32,
        stuck: bool,
    ) -> Order {
        let Some(tour) = self.agents.get_mut(agent as usize) else { return Order::Retire };
        if let Some(leg) = tour.next.take_if(|leg| leg.ticket == ticket) {
            self.travellers.remove(&ticket);
            (tour.stop, tour.ticket) = (leg.to, ticket);
        }
        if tour.ticket != ticket {
            return Order::Retire;
        }
        tour.heard = now;
        let here = tour.stop;
        if let Some(leg) = tour.next.as_ref().filter(|_| !stuck) {
            return leg.order.clone();
        }
        if let Some(failed) = self.cancel_move(agent) {
            self.give_up(failed.to, agent, now);
        }
        let is_kept =
            !self.migrates || self.patrols.get(&here).is_some_and(|it| now < it.busy_until);
        let next = (!is_kept).then(|| self.next_patrol(now, map, here)).flatten();
        let Some((to, mut hops)) = next else {
            self.occupy(here, agent, now);
            return Order::Stay;
        };
        // A move may have failed for a relay that the map does not know to be dead.
        hops.truncate(if self.through_base || stuck { 0 } else { hops.len() - 1 });
        hops.reverse();
        self.send(now, agent, (here, to), hops)
    }

    pub(super) const fn has_agents(&self) -> bool {
        !self.agents.is_empty()
    }

    /// Whether an agent is with this patrol, or on its way there.
    pub(super) fn has_agent(&self, place: Place) -> bool {
        self.patrols.get(&place).is_some_and(|it| it.agent.is_some())
    }

    pub(super) fn retain(&mut self, place: Place, until: Time) {
        if let Some(patrol) = self.patrols.get_mut(&place) {
            patrol.busy_until = patrol.busy_until.max(until);
        }
    }

    /// Calls the nearest idle agent to `to`. Returns where that is, and what to tell it.
    pub(super) fn summon(
        &mut self,
        now: Time,
        map: &Map,
        to: Place,
        pace: u64,
    ) -> Option<(Place, Message)> {
        let idle_at = |place: Place| {
            let patrol = self.patrols.get(&place).filter(|it| now >= it.busy_until)?;
            let tour = &self.agents[patrol.agent? as usize];
            let ticket = match &tour.next {
                Some(leg) => (now >= tour.heard + MOVE_WAIT * pace).then_some(leg.ticket)?,
                None => tour.ticket,
            };
            Some((place, patrol.agent?, ticket))
        };
        let mut search = map.routes_from(to);
        let nearby = search.by_ref().skip(1).take_while(|&(_, cost)| cost <= FARTHEST_COST);
        let (host, agent, ticket) = nearby.filter_map(|(place, _)| idle_at(place)).next()?;
        let hops = if self.through_base { Vec::new() } else { search.way_back(host).split_off(1) };
        let tour = &mut self.agents[agent as usize];
        (tour.stop, tour.ticket, tour.heard) = (host, ticket, now);
        Some((host, Message::Orders { ticket, order: self.send(now, agent, (host, to), hops) }))
    }

    fn send(
        &mut self,
        now: Time,
        agent: u32,
        (here, to): (Place, Place),
        hops: Vec<Address>,
    ) -> Order {
        self.vacate(here, agent, now);
        self.occupy(to, agent, now);
        self.cancel_move(agent);
        self.tickets += 1;
        self.travellers.insert(self.tickets, agent);
        let order = Order::Move { new_ticket: self.tickets, hops };
        self.agents[agent as usize].next =
            Some(Leg { to, ticket: self.tickets, order: order.clone() });
        order
    }

    /// Where the move with this ticket is from and to.
    pub(super) fn ends_of(&self, ticket: u32) -> Option<(Place, Place)> {
        let agent = *self.travellers.get(&ticket)?;
        Some((self.agents[agent as usize].stop, self.destination(agent)))
    }

    fn cancel_move(&mut self, agent: u32) -> Option<Leg> {
        let leg = self.agents.get_mut(agent as usize)?.next.take()?;
        self.travellers.remove(&leg.ticket);
        Some(leg)
    }

    /// Issues again, near where they were, the agents not heard from within `patience`.
    pub(super) fn replace_lost(&mut self, now: Time, map: &Map, patience: Span) -> Vec<Issue> {
        let mut issues = Vec::new();
        for agent in 0..self.agents.len() as u32 {
            let tour = &self.agents[agent as usize];
            if now >= tour.heard + patience {
                let last = self.destination(agent);
                self.give_up(last, agent, now);
                let to = self.next_patrol(now, map, last).map_or(last, |(to, _)| to);
                issues.push(self.issue(now, agent, to));
            }
        }
        issues
    }

    /// The free patrol nearby that has waited longest, in another cluster if any has one, and the way
    /// back from it.
    fn next_patrol(&self, now: Time, map: &Map, from: Place) -> Option<(Place, Vec<Address>)> {
        let own_cluster = self.patrols.get(&from).map(|patrol| patrol.cluster);
        let mut search = map.routes_from(from);
        let mut best: Option<(bool, Time, Place)> = None;
        for (place, cost) in search.by_ref().skip(1) {
            if cost > FARTHEST_COST
                || (cost > USUAL_COST && best.is_some_and(|(at_home, ..)| !at_home))
            {
                break;
            }
            if let Some(patrol) =
                self.patrols.get(&place).filter(|it| it.agent.is_none() && it.visited <= now)
            {
                let candidate = (Some(patrol.cluster) == own_cluster, patrol.visited, place);
                best = best.into_iter().chain([candidate]).min();
            }
        }
        best.map(|(.., place)| (place, search.way_back(place)))
    }

    /// An agent that has yet to set out cannot have fallen silent.
    pub(super) fn expect_from(&mut self, agent: u32, departure: Time) {
        self.agents[agent as usize].heard = departure;
    }

    /// Where an agent that has just had its orders is to be next.
    pub(super) fn destination(&self, agent: u32) -> Place {
        let tour = &self.agents[agent as usize];
        tour.next.as_ref().map_or(tour.stop, |leg| leg.to)
    }

    pub(super) fn issue(&mut self, now: Time, agent: u32, to: Place) -> Issue {
        self.cancel_move(agent);
        self.tickets += 1;
        let tour = Tour { stop: to, ticket: self.tickets, next: None, heard: now };
        match self.agents.get_mut(agent as usize) {
            Some(lost) => *lost = tour,
            None => self.agents.push(tour),
        }
        self.occupy(to, agent, now);
        Issue { agent, to, ticket: self.tickets }
    }

    fn occupy(&mut self, place: Place, agent: u32, now: Time) {
        if let Some(patrol) = self.patrols.get_mut(&place) {
            (patrol.agent, patrol.visited) = (Some(agent), now);
        }
    }

    fn give_up(&mut self, place: Place, agent: u32, now: Time) {
        self.vacate(place, agent, now + PENALTY);
        self.doubtful.push(place);
    }

    fn vacate(&mut self, place: Place, agent: u32, visited: Time) {
        if let Some(patrol) = self.patrols.get_mut(&place).filter(|it| it.agent == Some(agent)) {
            (patrol.agent, patrol.visited) = (None, visited);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::map::tests::grid;
    use crate::second;

    const PATIENCE: Span = Span::secs(100);

    /// One agent, at patrol 1. Patrol 2 is in its cluster; 7 and 8 are in another.
    fn dispatcher() -> (Dispatcher, Map, u32) {
        let mut dispatcher = Dispatcher::new(true);
        let issues = dispatcher.reorganise(
            second(0),
            &[(1, Some(4)), (2, Some(4)), (7, Some(6)), (8, Some(6))],
            1,
        );
        assert_eq!(issues.iter().map(|issue| issue.to).collect::<Vec<_>>(), [1]);
        (dispatcher, grid(3), issues[0].ticket)
    }

    fn destination(order: Order) -> (Address, u32) {
        let Order::Move { new_ticket, hops } = order else { panic!("{order:?}") };
        (*hops.last().unwrap(), new_ticket)
    }

    #[test]
    fn an_agent_changes_cluster_at_each_move_and_visits_every_patrol() {
        let (mut dispatcher, map, mut ticket) = dispatcher();
        let mut visits = Vec::new();
        for time in 1..=4 {
            let (to, next) = destination(dispatcher.direct(second(time), &map, 0, ticket, false));
            visits.push(to.0);
            ticket = next;
        }
        assert_eq!(visits, [7, 2, 8, 1]);
        assert_eq!((dispatcher.travellers.len(), dispatcher.ends_of(ticket)), (1, Some((8, 1))));
    }

    #[test]
    fn a_lost_order_is_repeated_and_a_failed_move_is_replaced() {
        let (mut dispatcher, map, ticket) = dispatcher();
        let order = dispatcher.direct(second(1), &map, 0, ticket, false);
        assert_eq!(dispatcher.direct(second(2), &map, 0, ticket, false), order);
        let Order::Move { new_ticket, hops } = dispatcher.direct(second(3), &map, 0, ticket, true)
        else {
            panic!()
        };
        assert_eq!(
            (dispatcher.ends_of(new_ticket), hops, &dispatcher.doubtful[..]),
            (Some((1, 8)), vec![], &[7][..])
        );
        let (_, abandoned) = destination(order);
        assert_eq!(dispatcher.ends_of(abandoned), None);
        assert_eq!(dispatcher.direct(second(4), &map, 0, abandoned, false), Order::Retire);
    }

    #[test]
    fn a_silent_agent_is_issued_again_and_its_old_copy_retires() {
        let (mut dispatcher, map, ticket) = dispatcher();
        assert!(dispatcher.replace_lost(second(99), &map, PATIENCE).is_empty());
        assert_eq!(dispatcher.replace_lost(second(100), &map, PATIENCE).len(), 1);
        assert_eq!(dispatcher.direct(second(101), &map, 0, ticket, false), Order::Retire);
    }
}
