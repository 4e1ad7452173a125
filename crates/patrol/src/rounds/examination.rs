//! The patrol paper's Algorithm 3: the isolation table, then the SVMs, then the ontology.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::Message;
use motewatch_mote::rounds::Dispatch;
use motewatch_mote::{GuardContext, Request};

use crate::detector::{Blame, Finding, Observation, consult};
use crate::learned::Library;
use crate::mail::{Mail, To};
use crate::monitor::Window;
use crate::office::Office;
use crate::ontology::Examiner;
use crate::system::System;

/// Two look-ups and a division.
const ONTOLOGY_CYCLES: u64 = 600;
const SAMPLE_GAP: Span = Span::secs(30);
const SAMPLES_AT_ONCE: usize = 2;
const SAMPLE_SPREAD: Span = Span::secs(2);
/// Scores worth looking into. A full one is the isolation table's.
const ALARMING: std::ops::Range<f32> = 0.5..1.0;

/// Keeps the most alarming rows that have led to no verdict, for the base to look into.
#[derive(Debug, Default)]
pub(crate) struct Sampler {
    /// Each subject's last, with the sum of its scores.
    rows: Vec<(f32, Address, Vec<i8>)>,
    next_at: Time,
}

/// Judges a window with an agent's `knowledge`, and charges for that. What is in the isolation
/// table is not detected over again.
pub(crate) fn examine(
    cx: &mut GuardContext,
    (system, library): (&System, &Library),
    office: &Office,
    window: &Window,
    (knowledge, state): (&[u8], &mut Vec<u8>),
) -> Vec<Finding> {
    let is_open = |subject: &Address| !office.isolation.addresses.contains(subject);
    let open = window.subjects.iter().zip(&window.rows).filter(|(it, _)| is_open(it));
    let (subjects, rows): (Vec<Address>, Vec<_>) = open.map(|(&it, &row)| (it, row)).unzip();
    let seen = Observation { knowledge, subjects: &subjects, rows: &rows, frames: &[] };
    let judged = consult(system.detector.as_ref(), &seen, state);

    let each = system.detector.cycles_per_row() + ONTOLOGY_CYCLES * u64::from(library.has_ontology);
    let cycles = each * judged.len() as u64 + library.expert_cycles(&judged);
    cx.requests.push(Request::Compute { cycles });

    let mut judged = judged.into_iter();
    let findings = window.subjects.iter().map(|it| is_open(it).then(|| judged.next()).flatten());
    review(system, library, office, window, findings).into_iter().flatten().collect()
}

/// What a patrol can say of a window that no agent came for: it flags what its table or its slice
/// of the ontology speaks against, and leaves the rest unjudged. None of it is a verdict.
pub(crate) fn without_agent(
    system: &System,
    office: &Office,
    window: &Window,
) -> Vec<Option<Finding>> {
    let Some(library) = system.detector.library() else { return Vec::new() };
    review(system, library, office, window, std::iter::repeat(None))
}

fn review(
    system: &System,
    library: &Library,
    office: &Office,
    window: &Window,
    findings: impl Iterator<Item = Option<Finding>>,
) -> Vec<Option<Finding>> {
    let examiner = library.has_ontology.then(|| Examiner {
        slice: office.slice.as_deref(),
        census: &office.census,
        window,
        threshold: system.settings.similarity.get() as f32,
        trusts_hops: !system.is_shifting() && !system.routes_on_demand,
    });
    let review = |((&subject, row), finding): ((&Address, _), Option<Finding>)| {
        let was_judged = finding.is_some();
        let mut finding = finding.unwrap_or(Finding::new(0.0).blaming(Blame::Nobody));
        if let Some(examiner) = &examiner {
            finding = examiner.review(subject, row, finding);
        }
        if office.isolation.covers(subject) {
            finding.score = 1.0;
        }
        (was_judged || finding.score > 0.0).then_some(finding)
    };
    window.subjects.iter().zip(&window.rows).zip(findings).map(review).collect()
}

impl Sampler {
    pub(crate) fn consider(&mut self, library: &Library, window: &Window, findings: &[Finding]) {
        for ((&subject, row), finding) in window.subjects.iter().zip(&window.rows).zip(findings) {
            if ALARMING.contains(&finding.score) {
                let earlier = self.rows.iter().position(|it| it.1 == subject);
                let sum = earlier.map_or(0.0, |at| self.rows.remove(at).0) + finding.score;
                self.rows.push((sum, subject, library.sample(row)));
            }
        }
    }

    pub(crate) fn send(&mut self, now: Time, mail: &mut Mail) {
        if now >= self.next_at && !self.rows.is_empty() {
            self.next_at = now + SAMPLE_GAP * mail.pace.pow(2);
            self.rows.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, _, sample) in self.rows.drain(..).take(SAMPLES_AT_ONCE) {
                let sample = Message::Round(Dispatch::Sample(sample));
                mail.post_within(now, SAMPLE_SPREAD, To::BASE, sample);
            }
        }
    }
}
