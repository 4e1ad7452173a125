//! All the knowledge that the base has, of which each agent gets the portion for its place.

use motewatch_learn::{NORMAL, Portable};

use super::knowledge::{Knowledge, Machine, REFERRAL};
use crate::detector::Finding;
use crate::features::Features;

/// A sample's features are logarithms, in steps of 5%.
const STEPS: f32 = 20.0;

/// The knowledge of `pids` or `owids`.
#[derive(Debug)]
pub struct Library {
    whole: Knowledge,
    /// The features that any of it reads.
    features: Vec<usize>,
    pub(crate) has_ontology: bool,
}

/// A bit for each of the library's experts.
pub(crate) type Experts = u8;

/// The library's screen, as the base has refined it.
#[derive(Debug)]
pub(crate) struct Screen(Portable);

impl Library {
    pub(super) fn new(whole: Knowledge, has_ontology: bool) -> Self {
        let machines = whole.experts.iter().chain([&whole.screen]);
        let mut features: Vec<_> = machines.flat_map(|it| it.model.features()).collect();
        features.sort_unstable();
        features.dedup();
        Self { whole, features, has_ontology }
    }

    pub(crate) fn all_experts(&self) -> Experts {
        (1 << self.whole.experts.len()) - 1
    }

    /// The most that these findings have cost a mote's CPU, beyond their screening.
    pub(crate) fn expert_cycles(&self, findings: &[Finding]) -> u64 {
        let referred = findings.iter().filter(|it| it.score >= REFERRAL).count() as u64;
        referred * self.whole.experts.iter().map(Machine::cycles).sum::<u64>()
    }

    /// The bytes of an agent's knowledge.
    pub(crate) fn portion(&self, refined: Option<&Screen>, experts: Experts) -> Vec<u8> {
        let mut knowledge = self.whole.clone();
        if let Some(Screen(model)) = refined {
            knowledge.screen.model = model.clone();
        }
        let mut bits = (0..).map(|bit| experts >> bit & 1 == 1);
        knowledge.experts.retain(|_| bits.next() == Some(true));
        knowledge.to_bytes()
    }

    /// The experts that would bring a charge on this row.
    pub(crate) fn recognising(&self, row: &[f32]) -> Experts {
        let charges =
            |expert: &Machine| self.whole.charge(expert, expert.model.predict(row)).is_some();
        self.whole.experts.iter().zip(0..).map(|(it, bit)| Experts::from(charges(it)) << bit).sum()
    }

    /// The original screen, taught to pass the `cleared` rows and pruned.
    pub(crate) fn refine(&self, cleared: &[Vec<f32>], other: &[Vec<f32>]) -> Screen {
        Screen(match &self.whole.screen.model {
            Portable::Svm(svm) => Portable::Svm(svm.refined(cleared, other)),
            model => model.clone(),
        })
    }

    /// A row in few enough bytes for one frame.
    pub(crate) fn sample(&self, row: &Features) -> Vec<i8> {
        let values = row.values();
        let level = |value: f32| libm::roundf(STEPS * libm::log1pf(value.abs())).copysign(value);
        self.features.iter().map(|&feature| level(values[feature]) as i8).collect()
    }

    pub(crate) fn row_of(&self, sample: &[i8]) -> Vec<f32> {
        let mut row = vec![f32::NAN; Features::COLUMNS.len()];
        for (&feature, &level) in self.features.iter().zip(sample) {
            let level = f32::from(level);
            row[feature] = libm::expm1f(level.abs() / STEPS).copysign(level);
        }
        row
    }
}

impl Screen {
    pub(crate) fn flags(&self, row: &[f32]) -> bool {
        self.0.predict(row).class != NORMAL
    }

    pub(crate) fn operations(&self) -> usize {
        self.0.operations()
    }
}
