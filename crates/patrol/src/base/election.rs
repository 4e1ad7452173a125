//! The first half of the patrol paper's Algorithm 2: who has the energy to be a head or a patrol.

use std::cmp::Reverse;

use motewatch_base::Address;
use motewatch_mote::ids::Role;
use motewatch_mote::rounds::Vitals;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clusters::choose_patrols_by_tier;
use super::map::{Map, Place};

/// Batteries within about 5% of each other are level, and their links decide between them.
const LEVELS_PER_E_FOLD: f64 = 20.0;
/// Candidates for each patrol. With no more than one, there would be no choosing for coverage.
const CANDIDATES_EACH: usize = 3;
/// One patrol in this many is relieved each round, whatever its energy.
const TURNOVER: usize = 3;
/// A mote that misses this many reports running is taken for dead.
const MISSED_REPORTS: u32 = 2;

#[derive(Debug, Default)]
pub(super) struct Electorate {
    round: u32,
    /// Each mote's last report, and the round in which it came.
    reports: FxHashMap<Address, (Vitals, u32)>,
    /// By place: the rounds running that it has patrolled.
    served: Vec<u32>,
    /// The patrols that sit this round out.
    relieved: FxHashSet<Place>,
}

/// Patrols are drawn from these in turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Serving,
    Fit,
    /// More than a hop from its head.
    Outlying,
    /// Low on energy, or just relieved.
    Resting,
}

impl Electorate {
    pub(super) fn hear(&mut self, mote: Address, vitals: Vitals) {
        self.reports.insert(mote, (vitals, self.round));
    }

    pub(super) fn vitals(&self, mote: Address) -> Vitals {
        self.reports.get(&mote).map(|(vitals, _)| *vitals).unwrap_or_default()
    }

    /// A mote that has not reported for this round has none.
    pub(super) fn energy_level(&self, mote: Address) -> u32 {
        let fresh = self.reports.get(&mote).filter(|(_, round)| round + 1 >= self.round);
        let millijoules = fresh.map_or(0, |(vitals, _)| vitals.millijoules);
        (LEVELS_PER_E_FOLD * libm::log1p(millijoules.into())) as u32
    }

    pub(super) fn end_round(&mut self, map: &mut Map, roles: &[Role]) {
        self.served.resize(roles.len(), 0);
        for (served, &role) in self.served.iter_mut().zip(roles) {
            *served = if role == Role::Patrol { *served + 1 } else { 0 };
        }
        let mut patrols: Vec<_> = (0..roles.len()).filter(|&it| self.served[it] > 0).collect();
        patrols.sort_by_key(|&place| {
            (Reverse(self.served[place]), self.vitals(map[place].address).millijoules)
        });
        patrols.truncate(patrols.len().div_ceil(TURNOVER));
        self.relieved = patrols.into_iter().collect();
        for place in map.places() {
            let last = self.reports.get(&map[place].address).map(|(_, round)| round);
            map[place].is_silent |= last.is_some_and(|it| it + MISSED_REPORTS <= self.round);
        }
        self.round += 1;
    }

    /// Patrols come from the motes with most energy that are one hop from their heads. Those on
    /// duty stay, as what they have observed is worth keeping; the rest are chosen for coverage.
    pub(super) fn choose_patrols(
        &self,
        map: &Map,
        heads: &[Option<Place>],
        sensors: impl Iterator<Item = Place>,
        count: usize,
    ) -> Vec<Place> {
        let mut sensors: Vec<_> =
            sensors.map(|it| (self.energy_level(map[it].address), it)).collect();
        sensors.sort_by_key(|&(level, _)| Reverse(level));
        let least = sensors.get(count * CANDIDATES_EACH).map_or(1, |&(level, _)| level.max(1));
        let tier = |level, place: Place| {
            let is_by_its_head = map.neighbours(place, 0).any(|it| heads[place] == Some(it));
            match self.served.get(place) {
                _ if level < least || self.relieved.contains(&place) => Tier::Resting,
                _ if !is_by_its_head => Tier::Outlying,
                Some(1..) => Tier::Serving,
                _ => Tier::Fit,
            }
        };
        choose_patrols_by_tier(map, sensors.iter().map(|&(level, it)| (tier(level, it), it)), count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::clusters::form;
    use crate::base::map::tests::grid;

    /// The heads and patrols of each of `rounds`, when duty costs a patrol `cost` millijoules.
    fn history(rounds: usize, cost: u32) -> Vec<Vec<Role>> {
        let (mut map, mut electorate) = (grid(10), Electorate::default());
        let mut batteries = [2_000; 100];
        let round = |_| {
            for (mote, millijoules) in (0..).zip(batteries) {
                electorate.hear(Address(mote), Vitals { millijoules, sensing: 32 });
            }
            let heads = form(&map, &[None; 100], &|it| electorate.energy_level(it));
            let is_head = |place: Place| heads[place] == Some(place);
            let mut roles: Vec<_> =
                (0..100).map(|it| if is_head(it) { Role::Head } else { Role::Sensor }).collect();
            let sensors = (1..100).filter(|&it| !is_head(it));
            for patrol in electorate.choose_patrols(&map, &heads, sensors, 18) {
                assert!(map.neighbours(patrol, 0).any(|it| heads[patrol] == Some(it)));
                (roles[patrol], batteries[patrol]) = (Role::Patrol, batteries[patrol] - cost);
            }
            (1..100).filter(|&it| is_head(it)).for_each(|head| batteries[head] -= cost / 2);
            electorate.end_round(&mut map, &roles);
            roles
        };
        (0..rounds).map(round).collect()
    }

    fn kept(history: &[Vec<Role>], role: Role) -> usize {
        (0..100).filter(|&mote| history.iter().all(|roles| roles[mote] == role)).count()
    }

    #[test]
    fn with_energy_to_spare_a_third_of_the_patrols_change_each_round() {
        let history = history(4, 0);
        assert_eq!([2, 3, 4].map(|rounds| kept(&history[..rounds], Role::Patrol)), [12, 6, 0]);
    }

    #[test]
    fn offices_go_to_those_with_most_energy_left() {
        let history = history(2, 400);
        assert!(kept(&history[..1], Role::Head) > 8);
        assert_eq!([kept(&history, Role::Patrol), kept(&history, Role::Head)], [0, 0]);
    }
}
