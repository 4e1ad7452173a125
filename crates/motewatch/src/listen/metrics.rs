//! `/metrics`. Labels name causes, states, attacks and workers, and never a mote.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use motewatch_base::Span;
use motewatch_engine::Pace;
use motewatch_record::{AttackScore, Results, Summary};
use motewatch_transport::Statistics;
use prometheus::core::Collector;
use prometheus::{CounterVec, GaugeVec, Opts, Registry, TEXT_FORMAT, TextEncoder};
use tokio::sync::watch;

use crate::standing::{Share, Standing};

/// The run only swaps a pointer. Each scrape is worked out from one standing, so its figures agree.
#[derive(Clone)]
pub(crate) struct Metrics {
    duration: Span,
    pace: Option<Pace>,
    latest: watch::Sender<Option<Arc<Standing>>>,
}

impl Metrics {
    pub(crate) fn new(duration: Span, pace: Option<Pace>) -> Self {
        Self { duration, pace, latest: watch::Sender::new(None) }
    }

    pub(crate) fn show(&self, standing: Arc<Standing>) {
        self.latest.send_replace(Some(standing));
    }

    pub(crate) fn routes(&self) -> Router {
        Router::new().route("/metrics", get(scrape)).with_state(self.clone())
    }
}

async fn scrape(State(metrics): State<Metrics>) -> impl IntoResponse {
    let standing = metrics.latest.borrow().clone();
    let page = Page::default();
    let version = [(env!("CARGO_PKG_VERSION"), 1.0)];
    page.by("version", "build_info", "The program's version.", version);
    page.one("duration_seconds", "The virtual time to simulate.", metrics.duration.as_secs());
    let pace = metrics.pace.map_or(0.0, Pace::factor);
    page.one("pace_ratio", "The simulated seconds a second asked for; 0 for full speed.", pace);
    let summary = standing.as_ref().map(|standing| &standing.results.summary);
    let now = summary.map_or(0.0, |summary| summary.simulated_s);
    page.one("virtual_time_seconds", "The virtual time that all regions have reached.", now);
    let complete = summary.is_some_and(|summary| summary.complete);
    page.one("complete", "1 once the run has reached its end.", complete.into());
    if let Some(standing) = &standing {
        traffic(&page, &standing.results.summary);
        energy(&page, &standing.results.summary);
        detection(&page, &standing.results);
        workers(&page, &standing.workers);
    }
    let text = TextEncoder::new().encode_to_string(&page.0.gather());
    ([(CONTENT_TYPE, TEXT_FORMAT)], text.expect("every family has a name and a series"))
}

fn traffic(page: &Page, Summary { traffic, radio, .. }: &Summary) {
    let (generated, delivered) = (traffic.generated as f64, traffic.delivered as f64);
    page.one("readings_generated_total", "Readings that honest motes took.", generated);
    page.one("readings_delivered_total", "Readings that arrived.", delivered);
    page.one("readings_in_flight", "Readings on their way.", traffic.in_flight as f64);
    let lost = traffic.lost.iter().map(|(cause, count)| {
        let name = serde_json::to_value(cause).expect("a cause is a word");
        (name.as_str().unwrap_or_default().to_owned(), *count as f64)
    });
    page.by("cause", "readings_lost_total", "Readings lost, by what took the last copy.", lost);
    let delay = traffic.mean_delay_ms / 1e3 * delivered;
    page.one("delay_seconds_total", "The sum of the delivered readings' delays.", delay);
    let hops = (traffic.mean_hops * delivered).round();
    page.one("hops_total", "The sum of the delivered readings' hops.", hops);
    let frames = [("data", radio.data_frames as f64), ("ack", radio.acks as f64)];
    page.by("kind", "frames_total", "Frames sent, retries included.", frames);
}

fn energy(page: &Page, Summary { energy, nodes, .. }: &Summary) {
    let states = energy.by_state_j.iter().map(|(state, joules)| (state, *joules));
    page.by("state", "energy_joules_total", "Energy spent, by the hardware's state.", states);
    page.one("ids_energy_joules_total", "The part of it that the IDS spent.", energy.ids_j);
    page.one("motes", "Motes, sinks included.", *nodes as f64);
    page.one("motes_alive", "Motes that have neither run flat nor failed.", energy.alive as f64);
}

fn detection(page: &Page, results: &Results) {
    let Summary { detection, patrol, .. } = &results.summary;
    let by_attack = |name, help, count: fn(&AttackScore) -> u64| {
        let counts = detection.by_attack.iter().map(|(kind, score)| (kind, count(score) as f64));
        page.by("attack", name, help, counts);
    };
    by_attack("attackers", "Attackers. A tunnel is one.", |it| it.attackers);
    by_attack("attackers_active", "Those with 10 hostile acts or a true verdict.", |it| it.active);
    by_attack("attackers_detected", "Those that a true verdict has named.", |it| it.detected);
    by_attack("attackers_contained", "Those harmless for five minutes.", |it| it.contained);
    by_attack("hostile_acts_total", "Packets dropped and frames forged.", |it| it.hostile_acts);
    let delays = detection.by_attack.iter();
    let delays = delays.filter_map(|(kind, score)| Some((kind, score.median_delay_s?)));
    page.by("attack", "detection_delay_seconds", "The median delay to a true verdict.", delays);
    let verdicts = detection.attackers.iter().zip(&results.true_verdicts);
    let verdicts = verdicts.map(|(attacker, count)| (&attacker.kind, *count as f64));
    page.by("attack", "true_verdicts_total", "True entries in isolation tables.", verdicts);
    page.one("false_verdicts_total", "Other entries in them.", results.false_verdicts as f64);
    let accused = detection.honest_accused as f64;
    page.one("honest_motes_accused", "Motes that a false verdict has named.", accused);
    page.one("agent_migrations_total", "Agents' moves between patrols.", patrol.migrations as f64);
    page.one("agents_lost_total", "Agents issued again.", patrol.agents_lost as f64);
}

fn workers(page: &Page, workers: &[Share]) {
    let each = |name: &str, help, value: &dyn Fn(&Share) -> f64| {
        page.by("worker", &format!("worker_{name}"), help, workers.iter().map(value).enumerate());
    };
    each("radios", "The radios of its region.", &|it| it.radios as f64);
    each("virtual_time_seconds", "The virtual time reached.", &|it| it.report.reached.as_secs());
    each("lag_seconds", "The wall time by which it is behind its pace.", &|it| {
        it.report.lag.as_secs_f64()
    });
    each("rounds_total", "Exchanges with the other workers.", &|it| it.report.rounds as f64);
    each("cpu_seconds_total", "Its process's CPU time.", &|it| it.report.cpu_s);
    let quic = |name, help, count: fn(&Statistics) -> u64| {
        each(name, help, &|it| it.report.links.iter().map(count).sum::<u64>() as f64);
    };
    quic("quic_sent_bytes_total", "UDP bytes to other workers.", |it| it.bytes_sent);
    quic("quic_received_bytes_total", "UDP bytes from other workers.", |it| it.bytes_received);
    quic("quic_sent_datagrams_total", "Datagrams to other workers.", |it| it.datagrams_sent);
    quic("quic_lost_packets_total", "Packets to other workers that were lost.", |it| {
        it.packets_lost
    });
    each("quic_rtt_seconds", "The longest smoothed round trip to another worker.", &|it| {
        it.report.links.iter().map(|link| link.rtt).max().unwrap_or_default().as_secs_f64()
    });
}

/// The families of one scrape. One whose name ends in `_total` is a counter, and any other a gauge.
#[derive(Default)]
struct Page(Registry);

impl Page {
    fn one(&self, name: &str, help: &str, value: f64) {
        self.add(&[], name, help, [(Vec::new(), value)].into_iter());
    }

    /// Values with the same label add up.
    fn by(
        &self,
        label: &str,
        name: &str,
        help: &str,
        series: impl IntoIterator<Item = (impl ToString, f64)>,
    ) {
        let series = series.into_iter().map(|(label, value)| (vec![label.to_string()], value));
        self.add(&[label], name, help, series);
    }

    fn add(
        &self,
        labels: &[&str],
        name: &str,
        help: &str,
        series: impl Iterator<Item = (Vec<String>, f64)>,
    ) {
        let options = Opts::new(name, help).namespace("motewatch");
        let family: prometheus::Result<Box<dyn Collector>> = if name.ends_with("_total") {
            CounterVec::new(options, labels).map(|family| {
                series.for_each(|(key, value)| family.with_label_values(&key).inc_by(value));
                Box::new(family) as _
            })
        } else {
            GaugeVec::new(options, labels).map(|family| {
                series.for_each(|(key, value)| family.with_label_values(&key).add(value));
                Box::new(family) as _
            })
        };
        family
            .and_then(|family| self.0.register(family))
            .expect("the names are valid and distinct");
    }
}
