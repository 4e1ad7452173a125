//! The features that set a subject beside the others around the monitor.

use motewatch_base::Address;

use super::{Monitor, Window};
use crate::census::{Acquaintance, Census};

/// Fading moves the running mean of one radio's signal by less than this, in dB.
const SAME_RADIO: f32 = 1.0;
/// In dB above the sensitivity.
const INAUDIBLE: f32 = -3.0;
const DISTANT_HOPS: u8 = 3;

impl Monitor {
    pub(super) fn compare_subjects(&mut self, window: &mut Window, census: &Census) {
        let Window { index, subjects, rows, .. } = window;
        let (last_index, last) = &mut self.last_subjects;
        if *last_index + 1 != *index {
            last.clear();
        }
        let stayed = subjects.iter().filter(|it| last.contains(it)).count();
        let churn = subjects.len() + last.len() - 2 * stayed;
        *last_index = *index;
        last.clone_from(subjects);

        let mut hops: Vec<_> = rows.iter().filter_map(|row| row.hops).collect();
        hops.sort_by(f32::total_cmp);
        let margins: Vec<_> = rows.iter().map(|row| row.margin).collect();
        let strangers: Vec<_> = census.iter().filter(|it| it.stranger).collect();
        let routes_of = |address: Address| Some(&self.subjects.get(&address)?.conduct.routes);
        let next_hops: Vec<_> = subjects.iter().map(|&it| routes_of(it)?.next_hop).collect();
        for ((row, &address), &next_hop) in rows.iter_mut().zip(&*subjects).zip(&next_hops) {
            let margin = row.margin;
            let is_twin = |other: f32| (other - margin).abs() <= SAME_RADIO;
            let strange_twins = |is_wanted: fn(&Acquaintance) -> bool| {
                let twins =
                    strangers.iter().filter(|it| it.address != address && is_twin(it.margin));
                twins.filter(|it| is_wanted(it)).count() as u32
            };
            let onward_hops = next_hop.and_then(routes_of).and_then(|it| it.hops);
            row.next_hop_least_hops = next_hop.and_then(routes_of).and_then(|it| it.least_hops);
            row.next_hop_is_sink = next_hop.map(|it| self.sinks.contains(&it));
            row.hops_over_next = row.hops.zip(onward_hops).map_or(1.0, |(own, next)| own - next);
            row.clients = next_hops.iter().filter(|&&it| it == Some(address)).count() as u32;
            row.power_rise = match row.stranger {
                _ if !census.closed => 0.0,
                true => row.power - INAUDIBLE,
                false => row.power_shift,
            };
            row.neighbours = subjects.len() as u32;
            row.neighbour_churn = churn as u32;
            row.hops_over_neighbours = row.hops.map_or(0.0, |own| own - hops[hops.len() / 2]);
            row.twins = margins.iter().filter(|&&it| is_twin(it)).count() as u32 - 1;
            row.unregistered_twins = strange_twins(|it| it.unregistered > 0);
            row.distant_twins = strange_twins(|it| it.map_hops() >= Some(DISTANT_HOPS));
        }
    }
}
