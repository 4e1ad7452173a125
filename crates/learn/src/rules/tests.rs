use std::cell::Cell;

use motewatch_base::{Purpose, Seed, Stream};
use proptest::prelude::*;

use super::grid::{Grid, Scale};
use super::reduction::{self, Relevance};
use super::*;
use crate::{Fault, Feature, FeatureKind};

const LEARNERS: [(Method, bool); 4] = [
    (Method::Fuzzy, false),
    (Method::Fuzzy, true),
    (Method::Neutrosophic, false),
    (Method::Neutrosophic, true),
];

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn numeric(name: &str) -> Feature {
    Feature { name: name.into(), kind: FeatureKind::Numeric }
}

fn table(
    features: Vec<Feature>,
    classes: &[&str],
    rows: usize,
    seed: u64,
    row: impl Fn(&mut Stream) -> (Vec<f32>, u16),
) -> Samples {
    let mut random = Seed(seed).stream(Purpose::Learning, 1);
    let (values, labels): (Vec<_>, _) = (0..rows).map(|_| row(&mut random)).unzip();
    Samples { features, values: values.concat(), classes: names(classes), labels }
}

/// Relays that drop much are blackholes, and a mote that has no delay to report is a jammer.
fn motes(seed: u64) -> Samples {
    let role = FeatureKind::Symbolic(names(&["leaf", "cluster head", "not"]));
    let features = vec![
        numeric("drop \"ratio\""),
        Feature { name: "role".into(), kind: role },
        numeric("delay"),
        numeric("constant"),
        numeric("noise"),
    ];
    table(features, &["normal", "black hole", "jammer"], 1500, seed, |random| {
        let (drops, role, jams) =
            (random.unit() as f32, random.below(3) as f32, random.chance(0.1));
        let delay = if jams { f32::NAN } else { random.unit() as f32 };
        let label = if jams { 2 } else { u16::from(drops > 0.7 && role == 1.0) };
        (vec![drops, role, delay, 4.0, random.unit() as f32], label)
    })
}

fn learn(method: Method, paper: bool, max_rules: usize, samples: &Samples) -> RuleBase {
    train(method, samples, &Options { paper, max_rules }, Seed(1), &|_, _| {})
}

fn accuracy(base: &RuleBase, samples: &Samples) -> f64 {
    let right = |&(row, &label): &(usize, &u16)| base.predict(samples.row(row)).class == label;
    samples.labels.iter().enumerate().filter(right).count() as f64 / samples.labels.len() as f64
}

fn read(text: &str) -> Result<RuleBase, Fault> {
    let Samples { features, classes, .. } = motes(0);
    RuleBase::from_text(text, &features, &classes)
}

#[test]
fn both_learners_find_numbers_symbols_and_gaps_that_tell_the_class() {
    for method in [Method::Fuzzy, Method::Neutrosophic] {
        let base = learn(method, false, 8, &motes(1));
        assert!(accuracy(&base, &motes(2)) > 0.99, "{method:?}");
        assert!(!base.features_used().contains(&3));
    }
}

#[test]
fn the_papers_methods_learn_an_attack_that_raises_two_features() {
    let wormholes = |seed| {
        let features = ["noise", "hops", "more noise", "power"].map(numeric).to_vec();
        table(features, &["normal", "wormhole"], 600, seed, |random| {
            let attack = random.chance(0.3);
            let shifts = [0.0, 3.0, 0.0, 3.0].map(|shift| if attack { shift } else { 0.0 });
            (shifts.map(|shift| shift + random.unit() as f32).to_vec(), attack.into())
        })
    };
    let fuzzy = learn(Method::Fuzzy, true, 32, &wormholes(1));
    assert!(fuzzy.features_used().iter().all(|feature| [1, 3].contains(feature)));
    assert!(accuracy(&fuzzy, &wormholes(2)) > 0.99);
    assert!(accuracy(&learn(Method::Neutrosophic, true, 32, &wormholes(1)), &wormholes(2)) > 0.99);
}

#[test]
fn a_seed_gives_one_rule_base_within_the_limit() {
    for (method, paper) in LEARNERS {
        for max_rules in [0, 1, 3] {
            let base = learn(method, paper, max_rules, &motes(1));
            assert!(base.rule_count() <= max_rules);
            assert_eq!(base, learn(method, paper, max_rules, &motes(1)));
        }
    }
}

/// Twelve features: five that tell the class to different degrees, near copies of them, and noise.
fn twelve_features(seed: u64) -> Samples {
    let features = (0..12).map(|index| numeric(&format!("f{index}"))).collect();
    table(features, &["normal", "attack"], 1000, seed, |random| {
        let mut row: Vec<f32> = (0..12).map(|_| random.unit() as f32).collect();
        for copy in 5..9 {
            row[copy] = row[copy - 5] + 0.2 * row[copy];
        }
        let attack =
            ((row[0] > 0.5) != (row[1] > 0.5)) && row[2] + 0.7 * row[3] + 0.5 * row[4] > 0.9;
        (row, attack.into())
    })
}

#[test]
fn the_ga_finds_the_best_of_the_781_subsets() {
    let subsets: Vec<Vec<usize>> = (0..1u32 << 12)
        .filter(|bits| (2..=4).contains(&bits.count_ones()))
        .map(|bits| (0..12).filter(|column| bits >> column & 1 == 1).collect())
        .collect();
    assert_eq!(subsets.len(), 781);
    let mut found = [0, 0];
    let tried = Cell::new(0);
    for data in 0..5 {
        let samples = twelve_features(data);
        let rows: Vec<_> = (0..samples.labels.len()).collect();
        let scales = Scale::learn_all(&samples, 4, 0, &mut Seed(data).stream(Purpose::Learning, 0));
        let grid = Grid::new(&scales, &samples, rows.iter().copied());
        let relevance = Relevance::new(&samples, &rows);
        let ours = |columns: &[usize]| {
            relevance.of(columns.iter().map(|&column| &grid.columns[column][..]))
        };
        let papers = reduction::mean_correlation(&grid, &samples, &rows);
        for (found, fitness) in found.iter_mut().zip([&ours as &dyn Fn(&[usize]) -> f64, &papers]) {
            let best = &subsets[first_greatest(subsets.iter().map(|subset| fitness(subset)))];
            let counted = |subset: &[usize]| {
                tried.set(tried.get() + 1);
                fitness(subset)
            };
            let evolved = |seed| {
                reduction::evolve(12, &counted, &mut Seed(seed).stream(Purpose::Learning, data))
            };
            *found += (0..20).filter(|&seed| evolved(seed)[0] == *best).count();
        }
    }
    println!(
        "of 100 runs, {} found the best by our fitness and {} by the paper's",
        found[0], found[1]
    );
    println!("a run tried {} subsets on average", tried.get() / 200);
    assert!(found.iter().all(|&found| found >= 95), "{found:?}");
}

#[test]
fn fuzzy_rough_selection_keeps_what_tells_the_classes_apart() {
    let features = ["noise", "first", "more noise", "second"].map(numeric).to_vec();
    let samples = table(features, &["normal", "attack"], 400, 1, |random| {
        let (first, second) = (random.chance(0.5), random.chance(0.5));
        let row = vec![random.unit() as f32, first.into(), random.unit() as f32, second.into()];
        (row, (first && second).into())
    });
    let random = &mut Seed(1).stream(Purpose::Learning, 0);
    let scales = Scale::learn_all(&samples, 9, 0, random);
    let kept = rough::select(&scales, &samples, 2, random);
    assert_eq!(kept.iter().map(|scale| scale.feature).collect::<Vec<_>>(), [1, 3]);
}

const SLOW: &str = "call delay slow from 4 fading to 0 # seconds\n";

#[test]
fn rules_past_the_limits_are_refused() {
    let refusal = |rules: String| read(&format!("infer by centroid\n{SLOW}{rules}")).unwrap_err();
    let many = refusal("if delay is slow then normal\n".repeat(30_000));
    assert_eq!(many, Fault::new(20_002, "the limit is 20000 sets and rules"));
    let long = refusal(format!("if {}", "delay is slow and ".repeat(300)));
    assert_eq!(long, Fault::new(3, "the limit is 1000 words in a sentence"));
}

#[test]
fn mamdani_rules_score_by_the_centroid() {
    let base = read(&format!("infer by centroid\n{SLOW}if delay is slow then jammer")).unwrap();
    let at = |delay| base.predict(&[0.0, 0.0, delay]);
    // Triangles clipped at 3/4 and 1/4 keep 15/16 and 7/16 of their areas.
    assert_eq!((at(3.0).class, at(3.0).score), (2, 15.0 / 22.0));
    assert_eq!((at(1.0).class, at(1.0).score), (0, 7.0 / 22.0));
    assert_eq!((at(f32::NAN).class, at(f32::NAN).indeterminacy), (0, None));
}

#[test]
fn under_min_max_the_truest_rule_wins() {
    let rules = "if delay is slow then jammer\nif role is \"cluster head\" then \"black hole\"";
    let base = read(&format!("infer by min-max\n{SLOW}{rules}")).unwrap();
    let at = |role, delay| base.predict(&[0.0, role, delay]);
    assert_eq!([at(0.0, 1.0), at(0.0, 3.0), at(1.0, 3.0)].map(|p| p.class), [0, 2, 1]);
    let doubts = [0.0, 2.0, 4.0, f32::NAN].map(|delay| at(0.0, delay).indeterminacy);
    assert_eq!(doubts, [0.0, 1.0, 0.0, 1.0].map(Some));
}

#[test]
fn votes_are_unsure_between_sets_and_without_the_deciding_value() {
    let rules =
        "if delay is slow and role is not leaf then jammer with weight 10\nstart normal at 5";
    let base = read(&format!("infer by vote\n{SLOW}{rules}")).unwrap();
    let at = |role, delay| base.predict(&[0.0, role, delay]);
    let sure = [at(1.0, 0.0), at(1.0, 9.0), at(f32::NAN, 9.0), at(0.0, f32::NAN)];
    assert_eq!(sure.map(|p| p.class), [0, 2, 2, 0]);
    assert!(sure.iter().all(|p| p.indeterminacy < Some(0.01)));
    assert!([at(1.0, 2.0), at(1.0, f32::NAN)].iter().all(|p| p.indeterminacy > Some(0.99)));
}

#[test]
fn mistakes_in_a_rule_file_are_named_with_their_line() {
    for (sentence, message) in [
        ("if dealy is slow then jammer", "`dealy` is not a feature, such as"),
        ("if delay is fast then jammer", "from an earlier `call`, such as `slow`"),
        ("if role is sink then jammer", "`sink` is not a symbol of `role`"),
        ("if delay is slow then wormhole", "`wormhole` is not a class"),
        ("if delay is slow or role is leaf", "expected `and` or `then`, found `or`"),
        ("if delay is slow then jammer", "expected `with weight`, but the line ends"),
        ("if \"delay is slow", "never closed"),
        ("call delay slow up to 1 fading to 2", "already has a set called `slow`"),
        ("call delay fast up to 2 fading to 1", "fades outwards"),
        ("call role low up to 1 fading to 2", "holds symbols"),
        ("start normal at NaN", "not a finite number"),
        ("start normal at 1 2", "expected the end of the line"),
        ("otherwise normal", "expected `call`, `if` or `start`"),
    ] {
        let error = read(&format!("infer by vote\n{SLOW}{sentence}")).unwrap_err();
        assert!(error.line == 3 && error.message.contains(message), "{sentence}: {error}");
    }
    assert!(read("# nothing").unwrap_err().message.contains("must begin with"));
}

fn awkward_samples() -> impl Strategy<Value = Samples> {
    let value = prop_oneof![
        (0..4u8).prop_map(f32::from),
        proptest::num::f32::ANY,
        proptest::sample::select(vec![f32::NAN, f32::INFINITY, f32::MAX, f32::MIN]),
    ];
    let name = "not|missing|if|[a \"\\\\#\r\n]{0,4}|\\PC{1,3}";
    let names = |count| proptest::collection::btree_set(name, count).prop_map(Vec::from_iter);
    let rows = proptest::collection::vec((proptest::array::uniform4(value), 0..3u16), 1..40);
    (names(0..5), names(3..4), rows).prop_map(|(features, classes, rows)| Samples {
        values: rows.iter().flat_map(|(row, _)| &row[..features.len()]).copied().collect(),
        labels: rows.iter().map(|&(_, label)| label).collect(),
        features: (features.into_iter().enumerate())
            .map(|(index, name)| match index {
                1 => Feature { name, kind: FeatureKind::Symbolic(classes.clone()) },
                _ => numeric(&name),
            })
            .collect(),
        classes,
    })
}

proptest! {
    #[test]
    fn any_small_table_gives_rules_that_read_back_exactly(samples in awkward_samples()) {
        for (method, paper) in LEARNERS {
            let base = learn(method, paper, 3, &samples);
            let text = base.to_text(&samples.features, &samples.classes);
            let read = RuleBase::from_text(&text, &samples.features, &samples.classes);
            prop_assert_eq!(read.as_ref(), Ok(&base), "{}", text);
            for row in 0..samples.labels.len() {
                let prediction = base.predict(samples.row(row));
                prop_assert!((0.0..=1.0).contains(&prediction.score) && prediction.class < 3);
                prop_assert!((0.0..=1.0).contains(&prediction.indeterminacy.unwrap_or(0.0)));
            }
        }
    }
}
