//! Which regions exchange rounds, and how far what they hear in them lets each run.
//!
//! A region hears from its neighbours only. It may run to the earliest of their promises, but no
//! further than they could pass on what they have yet to hear themselves. That alone would creep
//! through a quiet spell, so the earliest promise of all also spreads, by one region a round.

use motewatch_base::{LOOKAHEAD, Time};
use motewatch_radio::QUICKEST_ANSWER;
use serde::{Deserialize, Serialize};

/// A bit for each region.
pub(super) type Regions = u64;

/// What a region tells its neighbours in a round, besides its crossings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Outlook {
    /// It has been sent every crossing that takes effect before this.
    safe: Time,
    /// At index n: the earliest promise that was made n rounds ago, within n regions of it. There
    /// are as many as the most steps between two regions.
    promises: Vec<Time>,
}

#[derive(Debug)]
pub(super) struct Neighbourhood {
    neighbours: Regions,
    own: Outlook,
    /// How soon a neighbour could answer what it has yet to hear from its own.
    passed_on: Time,
    agreed: Time,
}

impl Neighbourhood {
    /// `reaches` has, for each region, those that it can send a crossing to.
    pub(super) fn new(own: usize, reaches: &[Regions]) -> Self {
        let regions = || 0..reaches.len();
        let are_linked = |a: usize, b: usize| (reaches[a] >> b | reaches[b] >> a) & 1 == 1;
        let links: Vec<_> =
            regions().map(|a| bits(regions().filter(|&b| a == b || are_linked(a, b)))).collect();
        // Parts of a field that never hear each other must still agree on the time.
        let (neighbours, steps) =
            diameter(&links).map_or((bits(regions()), 1), |it| (links[own], it));
        let start = Time::after(LOOKAHEAD);
        Self {
            neighbours,
            own: Outlook { safe: start, promises: vec![start; steps] },
            passed_on: Time::NEVER,
            agreed: start,
        }
    }

    pub(super) const fn includes(&self, region: usize) -> bool {
        self.neighbours >> region & 1 == 1
    }

    /// This region has been sent every crossing that takes effect before this.
    pub(super) const fn safe(&self) -> Time {
        self.own.safe
    }

    /// So has every region, and all know that after the same round.
    pub(super) const fn agreed(&self) -> Time {
        self.agreed
    }

    /// Begins a round.
    pub(super) fn promise(&mut self, promise: Time) {
        self.own.promises.rotate_right(1);
        (self.own.promises[0], self.passed_on) = (promise, Time::NEVER);
    }

    /// What the neighbours are to be told, before any of them is heard.
    pub(super) const fn outlook(&self) -> &Outlook {
        &self.own
    }

    /// Every region has run to the agreed time, so its new promise is for later.
    pub(super) fn could_hear(&self, Outlook { safe, promises }: &Outlook) -> bool {
        promises.len() == self.own.promises.len()
            && promises[0] > self.agreed
            && *safe >= self.agreed
    }

    pub(super) fn hear(&mut self, neighbour: &Outlook) {
        self.passed_on = self.passed_on.min(neighbour.safe + QUICKEST_ANSWER);
        for (own, theirs) in self.own.promises.iter_mut().zip(&neighbour.promises) {
            *own = (*own).min(*theirs);
        }
    }

    /// Ends a round in which every neighbour has been heard.
    pub(super) fn conclude(&mut self) {
        let Outlook { safe, promises } = &mut self.own;
        self.agreed = self.agreed.max(promises[promises.len() - 1]);
        *safe = promises[0].min(self.passed_on).max(self.agreed).max(*safe);
    }
}

fn bits(regions: impl Iterator<Item = usize>) -> Regions {
    regions.fold(0, |bits, region| bits | 1 << region)
}

/// The most steps between two regions, and at least one; `None` if some cannot reach the others.
fn diameter(links: &[Regions]) -> Option<usize> {
    let regions = || 0..links.len();
    let widen = |reached: &Regions| {
        regions().filter(|it| reached >> it & 1 == 1).fold(0, |bits, it| bits | links[it])
    };
    let spreads =
        std::iter::successors(Some(links.to_vec()), |it| Some(it.iter().map(widen).collect()));
    let everyone = bits(regions());
    (1..=links.len())
        .zip(spreads)
        .find(|(_, it)| it.iter().all(|&it| it == everyone))
        .map(|it| it.0)
}

#[cfg(test)]
mod tests {
    use motewatch_base::Span;

    use super::*;

    fn second(count: u64) -> Time {
        Time::after(Span::secs(count))
    }

    fn field(reaches: &[Regions]) -> Vec<Neighbourhood> {
        (0..reaches.len()).map(|own| Neighbourhood::new(own, reaches)).collect()
    }

    fn round(field: &mut [Neighbourhood], promises: &[Time]) {
        field.iter_mut().zip(promises).for_each(|(it, &promise)| it.promise(promise));
        let told: Vec<_> = field.iter().map(|it| it.outlook().clone()).collect();
        for region in field {
            for (index, outlook) in told.iter().enumerate() {
                if region.includes(index) {
                    region.hear(outlook);
                }
            }
            region.conclude();
        }
    }

    #[test]
    fn regions_that_all_adjoin_run_to_the_earliest_promise_at_once() {
        let mut field = field(&[0b110, 0b100, 0]);
        round(&mut field, &[second(7), second(5), second(9)]);
        assert!(field.iter().all(|it| (it.safe(), it.agreed()) == (second(5), second(5))));
    }

    #[test]
    fn the_far_end_of_a_line_creeps_until_the_earliest_promise_reaches_it() {
        let mut field = field(&[0b0010, 0b0100, 0b1000, 0]);
        assert!(field[3].includes(2) && !field[3].includes(1));
        let promises = [second(5), second(9), second(9), second(9)];
        for steps in 1..3 {
            round(&mut field, &promises);
            assert_eq!(field[3].safe(), Time::after(LOOKAHEAD + QUICKEST_ANSWER * steps));
        }
        round(&mut field, &promises);
        assert!(field.iter().all(|it| (it.safe(), it.agreed()) == (second(5), second(5))));
    }

    #[test]
    fn a_field_in_two_parts_has_every_region_hear_every_other() {
        let field = field(&[0b0010, 0, 0b1000, 0]);
        assert!(field.iter().all(|it| (0..4).all(|region| it.includes(region))));
    }
}
