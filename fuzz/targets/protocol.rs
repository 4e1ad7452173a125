//! What a coordinator or a worker may be sent, decoded and then put to use.

use std::io::sink;
use std::sync::LazyLock;

use anyhow::Result;
use motewatch_base::{Span, Time};
use motewatch_engine::{Controls, Pace, World, fuzz};
use motewatch_record::{
    Capture, Dataset, Format, Results, Scorekeeper, write_nodes, write_ontology, write_verdicts,
};
use motewatch_scenario::Plan;
use motewatch_view::{Camera, Caption, Page, Setting};

use super::networks::{self, PLANS, PROGRAM, Run};
use super::tampering::{Tampering, encode};
use crate::assembly::Assembly;
use crate::crew::Job;
use crate::dataset::feature_columns;
use crate::report;
use crate::standing::Standing;

/// Of the rounds that have crossings. Later ones are left alone.
const ROUNDS: usize = 16;

pub(super) static BUSY_WORLDS: LazyLock<Vec<World>> =
    LazyLock::new(|| PLANS.iter().map(busy_world).collect());

/// Each network's checkpoints, and then its report.
static PROGRESS: LazyLock<Vec<Vec<Vec<u8>>>> = LazyLock::new(|| {
    let messages = |plan| {
        let mut run = networks::run(networks::world(plan), Controls::default()).unwrap();
        run.checkpoints.iter_mut().for_each(|(_, batch)| batch.transmissions.truncate(1));
        run.checkpoints.iter().map(encode).chain([encode(&run.report)]).collect()
    };
    PLANS.iter().map(messages).collect()
});

/// Short enough to run for each input, and with readings and attacks from the start.
fn busy_world(plan: &Plan) -> World {
    let mut plan = Plan { duration: Span::millis(300), ..plan.clone() };
    let flows = plan.motes.iter_mut().flat_map(|mote| &mut mote.flows);
    flows.for_each(|flow| flow.interval = Span::millis(150));
    plan.attackers.iter_mut().for_each(|attacker| attacker.schedule.start = Time::ZERO);
    networks::world(&plan)
}

/// The bytes of a link, as they come.
pub(super) fn stream(input: &[u8]) -> Result<()> {
    Ok(fuzz::read_stream::<Job>(input)?)
}

pub(super) fn stream_seeds() -> Vec<Vec<u8>> {
    let Run { mut checkpoints, report } =
        networks::run(busy_world(&PLANS[0]), Controls::default()).unwrap();
    fuzz::streams(networks::job(&PLANS[0]), checkpoints.remove(0), report)
}

pub(super) fn job(input: &[u8]) -> Result<()> {
    let (network, input) = networks::choose(input);
    let honest = encode(&("1e9".parse::<Pace>().ok(), networks::job(&PLANS[network])));
    let (pace, job): (Option<Pace>, Job) = Tampering::new(input, 1).decode(0, &honest)?;
    // To wait for a slow pace is no fault.
    let pace = pace.filter(|pace| !(1e-3..1e3).contains(&pace.factor()));
    networks::start(job, Controls { pace, ..Controls::default() })
}

pub(super) fn rounds(input: &[u8]) -> Result<()> {
    let (network, input) = networks::choose(input);
    let (tampering, mut numbers) = (Tampering::new(input, ROUNDS), 0..);
    let relay = |round: &[u8]| tampering.apply(numbers.next().unwrap_or_default(), round);
    Ok(fuzz::run_in_two(&BUSY_WORLDS[network], relay)?)
}

pub(super) fn progress(input: &[u8]) -> Result<()> {
    let (network, input) = networks::choose(input);
    let (report, checkpoints) = PROGRESS[network].split_last().expect("there is a report");
    let tampering = Tampering::new(input, checkpoints.len() + 1);
    let report = tampering.decode(0, report)?;
    let checkpoints = checkpoints.iter().zip(1..).map(|(it, number)| tampering.decode(number, it));
    score(&PLANS[network], Run { checkpoints: checkpoints.collect::<Result<_>>()?, report })
        .map(drop)
}

/// Makes all that `motewatch run --pcap --dataset` would of `run`, and writes it nowhere.
pub(super) fn score(plan: &Plan, Run { checkpoints, report }: Run) -> Result<Results> {
    let roster = Assembly::new(&PROGRAM, plan.clone(), false)?.roster();
    let mut capture = Capture::new(sink(), roster.clone())?;
    let mut dataset = Dataset::new(sink(), Format::Csv, feature_columns(), roster.clone())?;
    let mut camera = Camera::new(Setting {
        caption: Caption::default(),
        roster: &roster,
        duration: Some(plan.duration),
        motions: plan.motes.iter().map(|mote| &mote.motion).collect(),
        trace: plan.trace.as_deref(),
    });
    let mut scorekeeper = Scorekeeper::new(roster, plan.duration);
    scorekeeper.keep_scenes();
    for (now, batch) in checkpoints {
        let mut batches = [batch];
        dataset.absorb(&scorekeeper.absorb(now, &mut batches)?)?;
        capture.absorb(&batches)?;
        scorekeeper.take_scene().inspect(|scene| camera.shoot(scene));
    }
    let Standing { results, .. } = Standing::new(&scorekeeper, vec![report], true)?;
    scorekeeper.take_last_scene().inspect(|scene| camera.shoot_last(scene));
    Page::Run(&camera.recording(&results.summary)).write(&mut sink())?;
    write_nodes(&results.nodes, sink())?;
    write_verdicts(&results.verdicts, sink())?;
    write_ontology(&results.ontology, &results.nodes, sink())?;
    results.curves.write(sink())?;
    report::print(&results.summary, &mut sink())?;
    Ok(results)
}
