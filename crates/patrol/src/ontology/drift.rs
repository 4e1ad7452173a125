//! A patrol's use of the ontology: is each address known, and is it still like its concept?

use motewatch_base::Address;
use motewatch_mote::rounds::Slice;

use super::{likeness, nearness};
use crate::base::DENIALS;
use crate::census::{Acquaintance, Census, is_distant};
use crate::detector::{Blame, Finding};
use crate::features::Features;
use crate::monitor::Window;

/// Below this, in dB above the sensitivity, a neighbour may have gone unheard during the set-up.
const CLEAR_MARGIN: f32 = 1.0;
/// Shadowing seldom carries a clear signal across this many hops of the map.
const BEYOND_EARSHOT: u8 = 3;
/// In dB. A faint neighbour grows this much louder when a tunnel replays it.
const SWELLING: f32 = 4.0;
/// Routing broadcasts a second. Trickle sends at most half as many.
const FLOOD_RATE: f32 = 0.9;
const SUSPECT: f32 = 0.6;
const CERTAIN: f32 = 0.99;

pub(crate) struct Examiner<'a> {
    /// Until one has come, it goes by what the base has answered.
    pub(crate) slice: Option<&'a Slice>,
    pub(crate) census: &'a Census,
    pub(crate) window: &'a Window,
    /// The least similarity that passes.
    pub(crate) threshold: f32,
    /// Whether the hops that motes claim are to a sink, from where they were at the set-up.
    pub(crate) trusts_hops: bool,
}

impl Examiner<'_> {
    /// What the ontology makes of a row, given the `finding` of the SVMs.
    pub(crate) fn review(&self, subject: Address, row: &Features, finding: Finding) -> Finding {
        let Some(known) = self.census.get(subject) else { return finding };
        let place =
            self.slice.and_then(|it| it.concepts.iter().position(|it| it.address == subject));
        let is_registered = place.is_some() || known.map_hops().is_some();
        let own = if is_registered { self.drift(place, known, row) } else { unknown(known) };
        let score = own.score.max(finding.score);
        // A stranger that has registered, or yet may prove to have, is no false identity. It is heard
        // through a tunnel or its address is stolen, unless it is a flood that carries so far.
        let may_be_honest = known.stranger && row.hello_rate < FLOOD_RATE;
        match (finding.blame, own.blame) {
            (Blame::Subject, _) if !may_be_honest => Finding { score, ..finding },
            (_, Blame::Subject | Blame::Link) => Finding { score, ..own },
            (Blame::Nobody, _) => Finding { score, ..finding },
            _ if is_registered => Finding { score, ..finding }.blaming(Blame::Link),
            _ => Finding { score, ..finding }.blaming(Blame::Nobody),
        }
    }

    /// Sets the two attributes that frames show, the link to this patrol and the nearness to a
    /// sink, beside what the ontology expects.
    fn drift(&self, place: Option<usize>, known: &Acquaintance, row: &Features) -> Finding {
        let hops = known.map_hops().unwrap_or(1);
        let is_out_of_place = (!known.stranger && row.power_rise >= SWELLING)
            || (hops > 1 && known.stranger)
            || (hops >= BEYOND_EARSHOT && known.margin >= CLEAR_MARGIN && self.trusts_hops);
        let claimed = row.hops.filter(|_| self.trusts_hops);
        // A route may well get worse than the map's best.
        let (expected, seen) = match (place.and_then(|it| self.expected_hops(it)), claimed) {
            (Some(expected), Some(claimed)) => (expected, claimed.min(expected)),
            _ => (1.0, 1.0),
        };
        let similarity =
            likeness(&[f32::from(!is_out_of_place), nearness(expected)], &[1.0, nearness(seen)]);
        if similarity >= self.threshold {
            return Finding::new(0.0).blaming(Blame::Nobody);
        }
        if !(known.stranger && is_distant(hops, known.margin)) {
            return Finding::new(SUSPECT).blaming(Blame::Nobody);
        }
        Finding::new(CERTAIN).blaming(Blame::Link).because(format!(
            "Its similarity to its concept has fallen to {similarity:.2}: the ontology has it \
             {hops} or more hops away, yet it is heard {:.0} dB above the sensitivity.",
            known.margin
        ))
    }

    /// Its concept's hops, or fewer if one of its equals has found a shorter way that it could share.
    fn expected_hops(&self, place: usize) -> Option<f32> {
        let (slice, place) = (self.slice?, place as u16);
        let ends = slice.equals.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let claims = ends.filter(|&(own, _)| own == place).filter_map(|(_, equal)| {
            let address = slice.concepts.get(usize::from(equal))?.address;
            self.window.rows[self.window.subjects.iter().position(|&it| it == address)?].hops
        });
        Some(
            claims
                .map(|it| it + 1.0)
                .fold(slice.concepts[usize::from(place)].hops.into(), f32::min),
        )
    }
}

/// A mote that has greeted its neighbours has just started, and is about to register.
fn unknown(known: &Acquaintance) -> Finding {
    let is_clear = known.margin >= CLEAR_MARGIN;
    match known.unregistered {
        _ if known.greeted => Finding::new(0.0).blaming(Blame::Nobody),
        DENIALS.. if is_clear => Finding::new(CERTAIN).because(format!(
            "The address is not in the ontology: it never greeted anyone, and the base has said \
             {DENIALS} times that it is not registered."
        )),
        0 if !(known.stranger && is_clear) => Finding::new(0.0).blaming(Blame::Nobody),
        _ => Finding::new(SUSPECT).blaming(Blame::Nobody),
    }
}

#[cfg(test)]
mod tests {
    use motewatch_mote::ids::{Role, Standing};

    use super::*;
    use crate::ontology::tests::concept;

    const OLD: Address = Address(1);
    const EQUAL: Address = Address(2);
    const NEW: Address = Address(3);

    /// Two equals five hops deep, and a stranger of whom the base has given `answers`.
    fn review(subject: Address, claims: [f32; 2], answers: &[Standing], svm: Blame) -> Finding {
        let mut census = Census::default();
        for address in [OLD, EQUAL, NEW] {
            census.closed = address == NEW;
            census.hear(address, 9);
        }
        answers.iter().for_each(|&it| census.learn(NEW, it));
        let concepts = [1, 2].map(|it| concept(it, Role::Sensor, 100, 5)).into();
        let slice = Slice { concepts, members: 2, equals: vec![(0, 1)], siblings: vec![] };
        let rows = claims.map(|it| Features { hops: Some(it), ..Features::default() });
        let window =
            Window { index: 0, subjects: vec![OLD, EQUAL], rows: rows.into(), frames: vec![] };
        let (slice, census, window) = (Some(&slice), &census, &window);
        let examiner = Examiner { slice, census, window, threshold: 0.7, trusts_hops: true };
        let score = if svm == Blame::Nobody { 0.1 } else { 0.9 };
        examiner.review(subject, &rows[0], Finding::new(score).blaming(svm))
    }

    fn outcome(finding: Finding) -> Option<Blame> {
        (finding.score >= 0.5).then_some(finding.blame)
    }

    #[test]
    fn a_short_route_is_drift_unless_an_equal_has_found_one_too() {
        let of = |claims| outcome(review(OLD, claims, &[], Blame::Nobody));
        assert_eq!(
            [of([1.0, 5.0]), of([1.0, 0.0]), of([9.0, 5.0])],
            [Some(Blame::Nobody), None, None]
        );
    }

    #[test]
    fn a_stranger_is_flagged_at_once_and_judged_on_the_bases_answers() {
        let of = |answers: &[Standing], svm| outcome(review(NEW, [5.0; 2], answers, svm));
        let far = Standing::Registered { sink: false, hops: 4 };
        assert_eq!(of(&[], Blame::Subject), Some(Blame::Nobody));
        assert_eq!(of(&[Standing::Unregistered; 3], Blame::Nobody), Some(Blame::Subject));
        assert_eq!(of(&[far], Blame::Subject), Some(Blame::Link));
        assert_eq!(of(&[Standing::Registered { sink: false, hops: 1 }], Blame::Nobody), None);
    }
}
