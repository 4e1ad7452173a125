//! The seeds, and a case of each kind of fault that has been found.

use motewatch_base::{
    Account, Address, Content, Frame, Outgoing, Packet, RadioId, Route, Span, Tag, Time,
};
use motewatch_engine::{Controls, Pace, WorkerReport, fuzz};
use motewatch_mote::ids::Role;
use motewatch_mote::rounds::Slice;
use motewatch_mote::{IdsEvent, Loss, Note};
use motewatch_radio::{Energy, Motion, Payload, Transmission};
use motewatch_record::{Journal, Shutter};
use serde::{Deserialize, Serialize};

use super::TARGETS;
use super::networks::{self, PLANS, Run, SHUTTER};
use super::protocol::{self, BUSY_WORLDS};
use super::tampering::encode;
use crate::crew::Job;

/// Places in [`PLANS`].
const WORMHOLE: usize = 0;
const SYBIL: usize = 1;
const STATIC: usize = 3;
const TRACED: usize = 4;

const STRANGER: RadioId = RadioId(10_963);

/// A way to spoil a message, and what the refusal says.
type Case<T> = (fn(&mut T), &'static str);

#[track_caller]
fn assert_refused<T>(outcome: anyhow::Result<T>, phrase: &str) {
    let message = outcome.err().map_or("it was accepted".into(), |error| format!("{error:#}"));
    assert!(message.contains(phrase), "no {phrase:?} in: {message}");
}

fn data(route: Route, bytes: u8, reach: f32) -> Payload {
    let packet = Packet::new(Address(1), route, Content::Reading { number: 0, bytes });
    let frame = Frame { source: Address(1), destination: Address(2), sequence: 0, packet };
    Payload::Data(Outgoing { reach, ..Outgoing::new(frame) })
}

fn off_its_end() -> Route {
    Route::Along { hops: [Address(1), Address(2)].into(), next: 2 }
}

#[test]
fn every_target_accepts_its_seeds() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{}", target.name);
        for (number, seed) in seeds.iter().enumerate() {
            assert_eq!(target.answer(seed), Ok(()), "seed {number} of {}", target.name);
        }
    }
}

#[test]
fn tampering_gets_past_the_decoder() {
    for (name, phrase) in [
        ("job", "no scenario could"),
        ("rounds", "broke the protocol"),
        ("progress", "has reported"),
    ] {
        let target = TARGETS.iter().find(|target| target.name == name).unwrap();
        let mut refusals = (0..=u8::MAX).filter_map(|byte| target.answer(&[0, byte]).err());
        assert!(refusals.any(|refusal| refusal.contains(phrase)), "{name}");
    }
}

#[test]
fn a_worker_refuses_a_job_that_no_scenario_could_give() {
    let cases: &[(usize, Case<Job>)] = &[
        (WORMHOLE, (|job| job.plan.attackers[0].motes[0] = STRANGER, "attack `wormhole`")),
        (WORMHOLE, (|job| job.plan.attackers[0].motes.truncate(1), "attack `wormhole`")),
        (SYBIL, (|job| job.plan.attackers[0].false_addresses.clear(), "attack `sybil`")),
        (
            SYBIL,
            (
                |job| job.plan.attackers[1].schedule.bursts = Some(Default::default()),
                "attack `blackhole`",
            ),
        ),
        (SYBIL, (|job| job.plan.ids.window = Span::ZERO, "`ids.window` is too short")),
        (SYBIL, (|job| job.shutter = Some(Shutter { most: 0, ..SHUTTER }), "shutter")),
        (STATIC, (|job| job.plan.mac.wake_interval = Some(Span::ZERO), "is too short")),
        (STATIC, (|job| job.plan.motes[1].parent = Some(STRANGER), "mote `1`")),
        (STATIC, (|job| job.plan.motes[0].parent = Some(RadioId(1)), "static routes")),
        (STATIC, (|job| job.plan.motes[1].flows[0].interval = Span::ZERO, "mote `1`")),
        (STATIC, (|job| job.plan.motes[1].position.x = f64::NAN, "mote `1`")),
        (STATIC, (|job| job.plan.motes[1].address = job.plan.motes[0].address, "mote `1`")),
        (
            STATIC,
            (
                |job| {
                    job.plan.motes[1].motion =
                        Motion::Roaming { speed: -1.0, corners: Default::default() }
                },
                "mote `1`",
            ),
        ),
        (TRACED, (|job| job.plan.trace = Some(Default::default()), "link trace")),
    ];
    for &(network, (spoil, phrase)) in cases {
        let mut job = networks::job(&PLANS[network]);
        spoil(&mut job);
        assert_refused(networks::start(job, Controls::default()), phrase);
    }
    let pace = rmp_serde::from_slice::<Pace>(&encode(&0.0));
    assert_refused(pace.map_err(Into::into), "from 0.001 to 1e9");
}

/// The engine's own are private.
#[derive(Serialize, Deserialize)]
struct Round((Time, Vec<Time>), Vec<Crossing>);

#[derive(Serialize, Deserialize)]
enum Crossing {
    Air(Transmission),
    Wire((Time, RadioId, u64), RadioId, Frame, Option<Tag>),
}

impl Round {
    fn frames(&mut self, spoil: impl Fn(&mut Transmission)) {
        for crossing in &mut self.1 {
            if let Crossing::Air(transmission) = crossing {
                spoil(transmission);
            }
        }
    }

    fn wire(&mut self, to: RadioId) {
        let Payload::Data(Outgoing { frame, .. }) = data(Route::Bare, 4, 1.0) else { return };
        self.1.push(Crossing::Wire((Time::NEVER, RadioId(0), 0), to, frame, None));
    }
}

#[test]
fn a_worker_refuses_a_round_that_no_region_could_send() {
    const IMPOSSIBLE: &str = "sent what none of its radios could";
    let cases: &[Case<Round>] = &[
        (|round| round.frames(|it| it.sender = STRANGER), IMPOSSIBLE),
        (|round| round.frames(|it| it.start = Time::NEVER), IMPOSSIBLE),
        (|round| round.frames(|it| it.payload = data(Route::Bare, 4, f32::NAN)), IMPOSSIBLE),
        (|round| round.frames(|it| it.payload = data(Route::Bare, 255, 1.0)), IMPOSSIBLE),
        (|round| round.frames(|it| it.payload = data(off_its_end(), 4, 1.0)), IMPOSSIBLE),
        (|round| round.wire(STRANGER), IMPOSSIBLE),
        (|round| (0..6).map(RadioId).for_each(|to| round.wire(to)), IMPOSSIBLE),
        (|round| round.frames(|it| it.start = Time::ZERO), "did not keep its promise"),
        (|round| round.0.1[0] = Time::ZERO, "would hold the clock still"),
        (|round| round.0.1.clear(), "would hold the clock still"),
    ];
    for &(spoil, phrase) in cases {
        let relay = |bytes: &[u8]| {
            let mut round = rmp_serde::from_slice(bytes).unwrap();
            spoil(&mut round);
            encode(&round)
        };
        assert_refused(fuzz::run_in_two(&BUSY_WORLDS[WORMHOLE], relay).map_err(Into::into), phrase);
    }
}

fn honest_run() -> Run {
    networks::run(networks::world(&PLANS[STATIC]), Controls::default()).unwrap()
}

#[test]
fn the_coordinator_refuses_records_of_what_cannot_have_happened() {
    const TAG: Tag = Tag { origin: Address(1), number: 0, born: Time::ZERO, hops: 0 };
    const SINK: RadioId = RadioId(0);
    fn note(journal: &mut Journal, note: Note) {
        journal.note(Time::ZERO, SINK, note);
    }
    fn capture(journal: &mut Journal, start: Time, payload: Payload) {
        journal.committed(start, &Transmission { sender: SINK, start, is_repeat: false, payload });
    }
    let cases: &[Case<Journal>] = &[
        (|it| note(it, Note::Acted), "a hostile act of an honest radio"),
        (|it| note(it, Note::Lost(TAG, Loss::Queue)), "given up twice"),
        (|it| note(it, Note::Merged { part: TAG, whole: TAG }), "given up twice"),
        (
            |it| it.note(Time::ZERO, STRANGER, Note::Ids(IdsEvent::Appointed(Role::Head))),
            "a mote that the run does not have",
        ),
        (|it| it.note(Time::NEVER, SINK, Note::Ids(IdsEvent::AgentLost)), "still to come"),
        (
            |it| note(it, Note::Ids(IdsEvent::Scored { window: u64::MAX, rows: Vec::new() })),
            "still to come",
        ),
        (
            |it| {
                note(
                    it,
                    Note::Ids(IdsEvent::Ontology(vec![Slice {
                        equals: vec![(0, 1)],
                        ..Slice::default()
                    }])),
                )
            },
            "a broken ontology",
        ),
        (|it| capture(it, Time::ZERO, data(off_its_end(), 4, 1.0)), "no radio could have sent"),
        (
            |it| capture(it, Time::NEVER, Payload::Ack { sequence: 0, account: Account::Ids }),
            "no radio could have sent",
        ),
    ];
    for &(spoil, phrase) in cases {
        let (mut run, mut journal) = (honest_run(), Journal::new([], true));
        spoil(&mut journal);
        run.checkpoints[0].1 = journal.take_batch();
        assert_refused(protocol::score(&PLANS[STATIC], run), phrase);
    }
    for now in [Time::ZERO, Time::NEVER] {
        let mut run = honest_run();
        run.checkpoints[1].0 = now;
        assert_refused(protocol::score(&PLANS[STATIC], run), "a checkpoint out of its turn");
    }
}

#[test]
fn the_coordinator_refuses_a_report_that_does_not_add_up() {
    let cases: &[Case<WorkerReport>] = &[
        (|report| report.radios.truncate(2), "do not name each radio once"),
        (|report| report.radios[1].0.id = report.radios[0].0.id, "do not name each radio once"),
        (|report| report.radios[1].0.id = STRANGER, "do not name each radio once"),
        (|report| report.radios[1].0.acks = u64::MAX, "an impossible count"),
        (
            |report| report.radios[1].0.consumption.by_state.fill(Energy::MAINS),
            "an impossible energy",
        ),
        (|report| report.cpu_s = -1.0, "impossible figures of its own work"),
    ];
    for &(spoil, phrase) in cases {
        let mut run = honest_run();
        spoil(&mut run.report);
        assert_refused(protocol::score(&PLANS[STATIC], run), phrase);
    }
}
