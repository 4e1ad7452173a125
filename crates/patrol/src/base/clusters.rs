//! Forms clusters from the map, and chooses the patrols.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use motewatch_base::Address;
use motewatch_mote::ids::Role;

use super::map::{GOOD_MARGIN, Map, Place};

/// A mote with fewer unclaimed neighbours than this joins a cluster nearby rather than head one.
const LEAST_MEMBERS: usize = 4;
/// What it is worth to watch a mote or a link that nobody else does.
const FULL_WORTH: u32 = 1 << 16;
/// Each further monitor is worth this many times less than the one before.
const DIMINUTION: u32 = 16;

/// The head of each place's cluster. Motes whose `fixed` role is head claim their neighbours first,
/// then those with most `energy`, and of those the best connected. Sinks, and motes with another
/// fixed role, head no cluster.
pub(super) fn form(
    map: &Map,
    fixed: &[Option<Role>],
    energy: &dyn Fn(Address) -> u32,
) -> Vec<Option<Place>> {
    let mut heads = vec![None; map.places().len()];
    let mut order: Vec<_> = map.places().filter(|&it| map[it].can_serve()).collect();
    order.sort_by_cached_key(|&place| {
        let address = map[place].address;
        (Reverse(energy(address)), Reverse(map.neighbours(place, 0).count()), address)
    });
    let found = |heads: &mut Vec<Option<Place>>, place, least| {
        let members: Vec<_> = map.neighbours(place, 0).filter(|&it| heads[it].is_none()).collect();
        if members.len() >= least {
            members.into_iter().chain([place]).for_each(|member| heads[member] = Some(place));
        }
    };
    order
        .iter()
        .filter(|&&it| fixed[it] == Some(Role::Head))
        .for_each(|&head| found(&mut heads, head, 0));
    for least in [LEAST_MEMBERS, 0] {
        let claimed = heads.clone();
        for &place in &order {
            if heads[place].is_some() {
                continue;
            }
            heads[place] = map.neighbours(place, i8::MIN).find_map(|neighbour| claimed[neighbour]);
            if heads[place].is_none() && fixed[place].is_none() {
                found(&mut heads, place, least);
            }
        }
    }
    heads
}

/// Chooses up to `count` of `candidates`, each in turn the one that adds most to the watch. A mote
/// is worth watching for itself, and again with its parent, whose forwarding shows only to a
/// monitor that hears both.
pub(super) fn choose_patrols(
    map: &Map,
    candidates: impl Iterator<Item = Place>,
    count: usize,
) -> Vec<Place> {
    choose_patrols_by_tier(map, candidates.map(|place| ((), place)), count)
}

/// The same, but with none from a tier while a lower one has any left.
pub(super) fn choose_patrols_by_tier<Tier: Ord>(
    map: &Map,
    candidates: impl Iterator<Item = (Tier, Place)>,
    count: usize,
) -> Vec<Place> {
    // As indices into `worth`: even ones for motes, and odd ones for their links to their parents.
    let watched_by = |patrol: Place| {
        let heard: Vec<_> = map.neighbours(patrol, GOOD_MARGIN).collect();
        let motes = heard.iter().map(|&mote| 2 * mote);
        let children = heard.iter().copied().chain([patrol]);
        let links =
            children.filter(|&it| map[it].parent.is_some_and(|parent| heard.contains(&parent)));
        motes.chain(links.map(|child| 2 * child + 1)).collect::<Vec<_>>()
    };
    let mut worth = vec![FULL_WORTH; 2 * map.places().len()];
    // Gains only ever fall, so a candidate whose stale gain is still right is the best.
    let mut queue: BinaryHeap<_> = candidates
        .map(|(tier, place)| (Reverse(tier), u32::MAX, map[place].address, place))
        .collect();
    let mut patrols = Vec::new();
    while patrols.len() < count
        && let Some((tier, stale, address, place)) = queue.pop()
    {
        let watched = watched_by(place);
        let gain = watched.iter().map(|&item| worth[item]).sum();
        if gain < stale {
            queue.push((tier, gain, address, place));
        } else {
            watched.into_iter().for_each(|item| worth[item] /= DIMINUTION);
            patrols.push(place);
        }
    }
    patrols
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::map::tests::grid;

    #[test]
    fn every_mote_is_within_two_hops_of_its_head() {
        let map = grid(12);
        let heads = form(&map, &[None; 144], &|_| 0);
        for mote in 1..144 {
            let head = heads[mote].unwrap();
            assert_eq!(heads[head], Some(head));
            assert!(map.hops_from(mote).any(|(place, hops)| place == head && hops <= 2));
        }
    }

    #[test]
    fn a_fifth_of_the_motes_can_watch_nearly_all() {
        let map = grid(12);
        let patrols = choose_patrols(&map, 1..144, 29);
        assert_eq!(patrols.len(), 29);
        let is_watched = |&mote: &Place| map.neighbours(mote, 0).any(|it| patrols.contains(&it));
        assert!(map.places().filter(is_watched).count() >= 137);
    }
}
