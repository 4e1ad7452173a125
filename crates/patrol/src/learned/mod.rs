//! The papers' detectors. Each is a trained model that an agent carries, and they differ in which.

mod charge;
mod knowledge;
mod library;

use std::sync::Arc;

use motewatch_learn::svm::Svm;
use motewatch_learn::{Classifier, Misfit, Model};

use self::charge::Charge;
use self::knowledge::{Knowledge, Machine};
pub use self::library::Library;
pub(crate) use self::library::{Experts, Screen};
use crate::agent::KNOWLEDGE_BYTES;
use crate::detector::{Built, Detector, Finding, Observation};
use crate::features::Features;

/// Of a fixed-point multiplication and addition, on a 16-bit CPU with a multiplier.
const CYCLES_PER_OPERATION: u64 = 25;
/// An SVM of the user's that is larger is imitated in this many bytes.
const SVM_BYTES: usize = 1200;
/// What [`Knowledge`] adds to a model's own bytes, with the charges of a dozen classes.
const WRAPPING_BYTES: usize = 24;

/// The scores from which models bring a charge.
const GBF_CERTAINTY: f32 = 0.5;
const PCA_CERTAINTY: f32 = 0.8;
const OWN_SVM_CERTAINTY: f32 = 0.8;
const NEUTROSOPHIC_CERTAINTY: f32 = 0.9;

macro_rules! built_in {
    ($name:literal) => {
        include_str!(concat!("../../knowledge/", $name, ".model"))
    };
}

/// As in the paper, the SVMs know three attacks by name, and identities are left to the ontology.
const EXPERTS: [&str; 3] =
    [built_in!("hello-flood"), built_in!("sinkhole"), built_in!("blackhole")];

struct Learned {
    knowledge: Knowledge,
    library: Option<Library>,
}

/// The kind of model that a detector takes.
#[derive(Clone, Copy)]
enum Learner {
    Svm,
    Rules,
    Pca,
}

pub(crate) fn pids(model: Option<&str>) -> Built {
    patrol_system(model, false)
}

pub(crate) fn owids(model: Option<&str>) -> Built {
    patrol_system(model, true)
}

pub(crate) fn gbf(model: Option<&str>) -> Built {
    tunnel_detector(load(model.unwrap_or(built_in!("gbf")), Learner::Rules)?, GBF_CERTAINTY)
}

pub(crate) fn pca(model: Option<&str>) -> Built {
    tunnel_detector(load(model.unwrap_or(built_in!("pca")), Learner::Pca)?, PCA_CERTAINTY)
}

pub(crate) fn neutrosophic(model: Option<&str>) -> Built {
    let rules = load(model.unwrap_or(built_in!("neutrosophic")), Learner::Rules)?;
    Ok(Arc::new(Learned {
        knowledge: Knowledge::alone(rules, NEUTROSOPHIC_CERTAINTY),
        library: None,
    }))
}

fn patrol_system(model: Option<&str>, has_ontology: bool) -> Built {
    let knowledge = match model {
        Some(text) => Knowledge::alone(load(text, Learner::Svm)?, OWN_SVM_CERTAINTY),
        None => {
            let experts = EXPERTS.iter().map(|text| load(text, Learner::Svm));
            let screen = load(built_in!("screen"), Learner::Svm)?;
            Knowledge::with_experts(screen, experts.collect::<Result<_, _>>()?)
        }
    };
    let library = Some(Library::new(knowledge.clone(), has_ontology));
    Ok(Arc::new(Learned { knowledge, library }))
}

/// An alarm that names no attack is taken for a tunnel.
fn tunnel_detector(mut machine: Machine, certainty: f32) -> Built {
    let unnamed = machine.charges.iter_mut().filter(|charge| **charge == Charge::Unnamed);
    unnamed.for_each(|charge| *charge = Charge::Wormhole);
    Ok(Arc::new(Learned { knowledge: Knowledge::alone(machine, certainty), library: None }))
}

fn load(text: &str, learner: Learner) -> Result<Machine, String> {
    let model = Model::from_text(text).map_err(|fault| fault.to_string())?;
    let room = match (learner, &model.classifier) {
        (Learner::Svm, Classifier::Svm(Svm::Full(_))) => SVM_BYTES,
        (Learner::Svm, Classifier::Svm(_))
        | (Learner::Rules, Classifier::Rules(_))
        | (Learner::Pca, Classifier::Pca(_)) => KNOWLEDGE_BYTES - WRAPPING_BYTES,
        (Learner::Svm, _) => Err("it takes a model from `motewatch train svm`")?,
        (Learner::Rules, _) => {
            Err("it takes rules, from `motewatch train fuzzy` or `neutrosophic`")?
        }
        (Learner::Pca, _) => Err("it takes a model from `motewatch train pca`")?,
    };
    let columns: Vec<_> = Features::COLUMNS.iter().map(|column| column.name).collect();
    let portable = model.portable(&columns, room).map_err(|misfit| match misfit {
        Misfit::Features(_) => format!("{misfit}. Train on a data set that `--dataset` wrote"),
        Misfit::Size { .. } => format!("{misfit} in an agent. Train with fewer rules or features"),
    })?;
    let charges = model.schema.classes().iter().skip(1).map(|it| Charge::named(it)).collect();
    Ok(Machine { model: portable, charges })
}

impl Detector for Learned {
    fn knowledge(&self) -> Vec<u8> {
        self.knowledge.to_bytes()
    }

    fn cycles_per_row(&self) -> u64 {
        self.knowledge.screen.cycles()
    }

    fn judge(&self, seen: &Observation, state: &mut Vec<u8>) -> Result<Vec<Finding>, String> {
        let knowledge: Knowledge = postcard::from_bytes(seen.knowledge)
            .map_err(|why| format!("an agent's knowledge cannot be read: {why}"))?;
        Ok(knowledge.judge(seen, state))
    }

    fn library(&self) -> Option<&Library> {
        self.library.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::Address;

    use super::*;

    fn neighbour() -> Features {
        let hops = Some(3.0);
        let calm =
            Features { frames: 1, originated: 1, usual_originated: 1.0, ..Features::default() };
        Features {
            margin: 8.0,
            greeted: true,
            hops,
            hops_over_next: 1.0,
            map_hops: Some(1),
            ..calm
        }
    }

    /// What the detector makes of the same row in window after window.
    fn blames(build: fn(Option<&str>) -> Built, row: Features) -> Vec<Option<crate::Blame>> {
        let (detector, mut state) = (build(None).unwrap(), Vec::new());
        let knowledge = &detector.knowledge();
        let seen = Observation { knowledge, subjects: &[Address(7)], rows: &[row], frames: &[] };
        let mut judge = || detector.judge(&seen, &mut state).unwrap().remove(0);
        (0..4).map(|_| judge()).map(|it| (it.score >= 0.5).then_some(it.blame)).collect()
    }

    #[test]
    fn all_built_in_knowledge_fits_an_agent_and_lets_a_calm_neighbour_be() {
        for build in [pids, owids, gbf, pca, neutrosophic] {
            assert!(build(None).unwrap().knowledge().len() <= KNOWLEDGE_BYTES);
        }
        for build in [pids, gbf, neutrosophic] {
            assert_eq!(blames(build, neighbour()), [None; 4]);
        }
    }

    #[test]
    fn a_row_is_flagged_at_once_but_a_verdict_takes_three_windows() {
        use crate::Blame::{Link, Nobody, Subject};
        let loud = Features { stranger: true, greeted: false, power_rise: 11.0, ..neighbour() };
        assert_eq!(blames(gbf, loud)[..3], [Nobody, Nobody, Link].map(Some));
        let hellos = Features { replies: 10, requests: 10, usual_replies: 10.0, ..neighbour() };
        let flood = Features { hello_rate: 2.0, hops: Some(0.0), ..hellos };
        assert_eq!(blames(pids, flood)[..3], [Nobody, Nobody, Subject].map(Some));
    }

    #[test]
    fn a_model_of_another_kind_or_on_other_features_is_refused() {
        let refusal = |built: Built| built.err().unwrap();
        assert!(refusal(owids(Some(built_in!("gbf")))).contains("train svm"));
        assert!(refusal(gbf(Some(built_in!("screen")))).contains("train fuzzy"));
        let foreign = built_in!("gbf").replace("drop_ratio", "src_bytes");
        assert!(refusal(gbf(Some(&foreign))).contains("src_bytes"));
    }
}
