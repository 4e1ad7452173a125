//! Which knowledge goes to which place, and its refinement from round to round.
//!
//! The base never learns who really attacked. It goes by the rows that patrols have flagged, what
//! its own experts make of those, and where verdicts have come from.

use std::collections::{BTreeMap, BTreeSet};

use motewatch_mote::IdsEvent;

use super::map::{Map, Place};
use crate::learned::{Experts, Library, Screen};

/// An attack that one patrol has seen concerns all within this many hops.
const PLACE_HOPS: u32 = 2;
const MOST_SAMPLES: usize = 200;
/// The screen has converged when refining changes its answer on at most one sample in this many.
const SETTLED: usize = 20;

#[derive(Debug, Default)]
pub(super) struct Curriculum {
    round: u32,
    /// The attacks seen around each place, in this round and in the one before.
    seen: [BTreeMap<Place, Experts>; 2],
    /// The places around which there has ever been a verdict or a known attack.
    troubled: BTreeSet<Place>,
    /// The newest flagged rows, with the patrols that sent them.
    samples: Vec<(Place, Vec<f32>)>,
    /// None until it is first refined.
    screen: Option<Screen>,
    /// Counts the changes to `screen`.
    version: u32,
    has_converged: bool,
    /// What each agent was issued with.
    issued: BTreeMap<u32, Portion>,
}

#[derive(Clone, Copy, Debug)]
struct Portion {
    round: u32,
    version: u32,
    experts: Experts,
}

impl Curriculum {
    /// Tries every expert on a row that `patrol` has flagged, whether its agent had them or not.
    pub(super) fn study(&mut self, library: &Library, map: &Map, patrol: Place, row: Vec<f32>) {
        let experts = library.recognising(&row);
        if experts != 0 {
            around(map, patrol).for_each(|it| *self.seen[0].entry(it).or_default() |= experts);
            self.troubled.insert(patrol);
        }
        if self.samples.len() == MOST_SAMPLES {
            self.samples.remove(0);
        }
        self.samples.push((patrol, row));
    }

    pub(super) fn note_trouble(&mut self, map: &Map, reporter: Place) {
        self.troubled.extend(around(map, reporter));
    }

    /// Forgets the attacks that a whole round has not shown, and refines the screen: a row that was
    /// flagged where nothing has come of any flag is taken for a false alarm.
    pub(super) fn end_round(&mut self, library: &Library) -> IdsEvent {
        self.round += 1;
        self.seen = [BTreeMap::new(), std::mem::take(&mut self.seen[0])];
        if !self.has_converged {
            let rows = |troubled: bool| -> Vec<_> {
                let samples = self.samples.iter();
                let of_kind =
                    samples.filter(|(patrol, _)| self.troubled.contains(patrol) == troubled);
                of_kind.map(|(_, row)| row.clone()).collect()
            };
            let refined = library.refine(&rows(false), &rows(true));
            self.has_converged = self.screen.as_ref().is_some_and(|old| {
                let changed =
                    self.samples.iter().filter(|(_, it)| old.flags(it) != refined.flags(it));
                !self.samples.is_empty()
                    && changed.count() * SETTLED <= self.samples.len()
                    && refined.operations() >= old.operations()
            });
            if !self.has_converged {
                (self.screen, self.version) = (Some(refined), self.version + 1);
            }
        }
        let portions: BTreeSet<_> = self.seen[1].values().copied().chain([0]).collect();
        let sizes = portions.into_iter().map(|it| library.portion(self.screen.as_ref(), it).len());
        let bytes = sizes.max().unwrap_or(0) as u32;
        IdsEvent::Refined { bytes, has_converged: self.has_converged }
    }

    /// An agent gains an expert as soon as it needs one, but sheds none until the next round.
    pub(super) fn suits(&self, library: &Library, agent: u32, place: Place) -> bool {
        let wanted = self.wanted(library, place);
        self.issued.get(&agent).is_some_and(|it| {
            let is_enough = it.experts & wanted == wanted;
            it.version == self.version
                && (it.experts == wanted || is_enough && it.round == self.round)
        })
    }

    /// The knowledge of an agent that is about to be issued to `place`.
    pub(super) fn equip(&mut self, library: &Library, agent: u32, place: Place) -> Vec<u8> {
        let kept = self.issued.get(&agent).filter(|it| it.round == self.round);
        let experts = self.wanted(library, place) | kept.map_or(0, |it| it.experts);
        self.issued.insert(agent, Portion { round: self.round, version: self.version, experts });
        library.portion(self.screen.as_ref(), experts)
    }

    /// In the first round nothing is known of any place, so each gets all.
    fn wanted(&self, library: &Library, place: Place) -> Experts {
        let seen = self.seen.iter().filter_map(|seen| seen.get(&place));
        seen.fold(if self.round == 0 { library.all_experts() } else { 0 }, |all, it| all | it)
    }
}

fn around(map: &Map, place: Place) -> impl Iterator<Item = Place> {
    map.around(place, PLACE_HOPS).map(|(place, _)| place)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::map::tests::grid;
    use crate::features::Features;

    #[test]
    fn an_expert_goes_where_its_attack_is_seen_and_is_pruned_when_that_has_ended() {
        let detector = crate::learned::owids(None).unwrap();
        let (library, map) = (detector.library().unwrap(), grid(8));
        let (mut curriculum, near, far) = (Curriculum::default(), 10, 63);
        let whole = curriculum.equip(library, 0, near).len();
        curriculum.end_round(library);
        assert!(!curriculum.suits(library, 0, near));
        let bare = curriculum.equip(library, 0, near).len();

        let flood = Features { hello_rate: 2.0, replies: 10, requests: 10, ..Features::default() };
        curriculum.study(library, &map, 9, library.row_of(&library.sample(&flood)));
        assert!(curriculum.suits(library, 0, far) && !curriculum.suits(library, 0, near));
        assert!((bare + 1..whole).contains(&curriculum.equip(library, 0, near).len()));

        let events = [(); 3].map(|()| curriculum.end_round(library));
        assert!(curriculum.equip(library, 0, near).len() <= bare && bare < whole / 2);
        assert!(matches!(events[2], IdsEvent::Refined { has_converged: true, .. }));
    }
}
