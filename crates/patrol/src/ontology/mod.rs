//! The patrol paper's ontology: its measures of likeness, and the relations that they give.

mod drift;

use motewatch_mote::ids::Role;
use motewatch_mote::rounds::{Concept, Slice};

pub(crate) use self::drift::Examiner;

/// From this likeness on, two motes' resources count as the same.
const SAME_RESOURCES: f32 = 0.9;
const SIBLING_HOPS: std::ops::RangeInclusive<u32> = 2..=3;

/// What the base's map says of two concepts, by their places in the slice.
pub(crate) trait Distances {
    /// `None` if more than three.
    fn hops(&self, one: usize, other: usize) -> Option<u32>;

    fn is_good_link(&self, one: usize, other: usize) -> bool;
}

/// Fills in the patrol layer, gives each sensor its patrol, and relates the sensors to each other.
pub(crate) fn relate(slice: &mut Slice, map: &impl Distances) {
    let Slice { concepts, members, equals, siblings } = slice;
    let most_sensing = concepts.iter().map(|it| it.sensing).max().unwrap_or(0);
    let attributes: Vec<_> = concepts.iter().map(|it| attributes(it, most_sensing)).collect();
    let with_role =
        |role| (0..*members).filter(|&it| concepts[it].role == role).collect::<Vec<_>>();
    let (patrols, sensors) = (with_role(Role::Patrol), with_role(Role::Sensor));

    let mut groups: Vec<_> = patrols.iter().map(|&it| vec![&attributes[it][..]]).collect();
    for &patrol in &patrols {
        concepts[patrol].similarity = percent(similarity(&groups.concat(), &attributes[patrol]));
    }
    for sensor in sensors {
        let own = &attributes[sensor][..];
        let within_reach = (0..patrols.len()).filter(|&it| map.is_good_link(patrols[it], sensor));
        let offers = within_reach.map(|group| (similarity(&groups[group], own), group));
        if let Some((similarity, group)) = offers.max_by(|a, b| a.0.total_cmp(&b.0)) {
            let membership = percent(membership(own, &attributes[patrols[group]]));
            concepts[sensor].patrol = Some((patrols[group] as u16, membership));
            concepts[sensor].similarity = percent(similarity);
            groups[group].push(own);
        }
    }

    let patrol_of = |it: usize| concepts[it].patrol.map(|(patrol, _)| patrol);
    for (one, other) in (0..concepts.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let is_alike = likeness(&attributes[one], &attributes[other]) >= SAME_RESOURCES;
        let shares_a_patrol = patrol_of(one).is_some() && patrol_of(one) == patrol_of(other);
        let pair = (one as u16, other as u16);
        match map.hops(one, other).filter(|_| is_alike) {
            Some(1) => equals.push(pair),
            Some(hops) if SIBLING_HOPS.contains(&hops) && other < *members => siblings.push(pair),
            _ if shares_a_patrol => siblings.push(pair),
            _ => {}
        }
    }
}

/// Energy, nearness to a sink and sensing type, each from 0 to 1.
fn attributes(concept: &Concept, most_sensing: u8) -> [f32; 3] {
    [
        f32::from(concept.energy) / 100.0,
        nearness(concept.hops.into()),
        f32::from(concept.sensing) / f32::from(most_sensing.max(1)),
    ]
}

fn nearness(hops: f32) -> f32 {
    1.0 / hops.max(1.0)
}

/// The intersection of two motes' attributes, over their union.
fn likeness(one: &[f32], other: &[f32]) -> f32 {
    sum_of(f32::min, one, other) / sum_of(f32::max, one, other).max(f32::EPSILON)
}

/// The paper's formulas 1 and 5: the mean likeness of a mote to those of a group.
fn similarity(group: &[&[f32]], mote: &[f32]) -> f32 {
    group.iter().map(|member| likeness(member, mote)).sum::<f32>() / group.len() as f32
}

/// Its formula 4: how much of the patrol's attributes the sensor has.
fn membership(sensor: &[f32], patrol: &[f32]) -> f32 {
    sum_of(f32::min, sensor, patrol) / patrol.iter().sum::<f32>().max(f32::EPSILON)
}

fn sum_of(pick: fn(f32, f32) -> f32, one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(&a, &b)| pick(a, b)).sum()
}

fn percent(share: f32) -> u8 {
    libm::roundf(100.0 * share) as u8
}

#[cfg(test)]
mod tests {
    use motewatch_base::Address;
    use proptest::prelude::*;

    use super::*;

    pub(super) fn concept(address: u32, role: Role, energy: u8, hops: u8) -> Concept {
        let address = Address(address);
        Concept { address, role, energy, hops, sensing: 32, patrol: None, similarity: 0 }
    }

    #[test]
    fn membership_and_similarity_agree_with_sums_by_hand() {
        let (sensor, one, two) = ([0.75, 0.2, 0.7], [0.8, 0.2, 0.9], [0.3, 0.8, 0.8]);
        assert_eq!([one, two].map(|patrol| percent(membership(&sensor, &patrol))), [87, 63]);
        // Those are the paper's example. These groups are ours, as it does not give its own.
        let of_one = similarity(&[&one, &[0.0, 0.2, 0.75], &[0.75, 0.0, 0.6]], &sensor);
        let of_two = similarity(&[&two, &[0.3, 0.0, 0.7]], &sensor);
        assert_eq!([of_one, of_two].map(percent), [74, 56]);
    }

    /// Motes in a row, each a good link from the next two.
    struct Row;

    impl Distances for Row {
        fn hops(&self, one: usize, other: usize) -> Option<u32> {
            Some(one.abs_diff(other).div_ceil(2) as u32)
        }

        fn is_good_link(&self, one: usize, other: usize) -> bool {
            one.abs_diff(other) <= 2
        }
    }

    #[test]
    fn a_sensor_joins_the_likest_patrol_in_reach_and_has_equals_near_and_siblings_far() {
        let concepts = vec![
            concept(0, Role::Sensor, 100, 2),
            concept(1, Role::Patrol, 100, 2),
            concept(2, Role::Sensor, 30, 2),
            concept(3, Role::Sensor, 100, 2),
            concept(4, Role::Patrol, 30, 2),
        ];
        let mut slice = Slice { concepts, members: 5, ..Slice::default() };
        relate(&mut slice, &Row);
        let patrols = [0, 2, 3].map(|it| slice.concepts[it].patrol);
        assert_eq!(patrols, [Some((1, 100)), Some((4, 100)), Some((1, 100))]);
        assert_eq!((slice.equals, slice.siblings), (vec![(0, 1), (1, 3), (2, 4)], vec![(0, 3)]));
        assert_eq!(slice.concepts[1].similarity, 86);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn likeness_is_symmetric_and_no_more_than_membership(
            one in [0.01f32..1.0, 0.0..1.0, 0.0..1.0],
            other in [0.01f32..1.0, 0.0..1.0, 0.0..1.0],
        ) {
            prop_assert_eq!(likeness(&one, &other), likeness(&other, &one));
            prop_assert_eq!(likeness(&one, &one), 1.0);
            prop_assert!(likeness(&one, &other) <= membership(&one, &other));
            prop_assert!(membership(&one, &other) <= 1.0);
        }
    }
}
