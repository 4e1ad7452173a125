//! The relays that no patrol can hear.
//!
//! Routes and patrols are chosen by the running network, so they are found by rehearsing the start of
//! the run, which comes out just as the run itself will.

use std::collections::BTreeSet;

use anyhow::Result;
use motewatch_base::{Content, RadioId, Span, Time};
use motewatch_engine::Checkpoint;
use motewatch_patrol::{Monitors, NO_DETECTOR};
use motewatch_radio::{Motion, Payload, Propagation, Space, Transmission};
use motewatch_record::Scorekeeper;
use motewatch_scenario::Plan;

use crate::assembly::{Assembly, ids_pace};
use crate::{Motewatch, external};

/// By then the base has appointed its patrols, at the usual pace.
const SET_UP: Span = Span::minutes(3);
/// Past these a rehearsal would take more than a few seconds.
const MOST_MOTES: usize = 3_000;
const MOST_READINGS: f64 = 60_000.0;
/// Counted from both ends, and once for each `SET_UP` that the rehearsal lasts.
const MOST_LINKS: u64 = 200_000;
/// What a link costs if it has to be found again and again.
const MOVING_LINK: u64 = 8;

pub(crate) enum Coverage {
    /// There are no patrols to speak of: no IDS, or one on every mote. Or the detector is a program,
    /// which `check` does not start.
    Moot,
    TooLarge,
    Unheard(Vec<RadioId>),
}

pub(crate) fn coverage(program: &Motewatch, plan: &Plan) -> Result<Coverage> {
    if [NO_DETECTOR, external::NAME].contains(&plan.ids.detector.as_str())
        || plan.ids.monitors == Monitors::All
    {
        return Ok(Coverage::Moot);
    }
    let duration = SET_UP * ids_pace(plan);
    let flows = plan.motes.iter().flat_map(|mote| &mote.flows);
    let readings: f64 = flows
        .map(|flow| (Time::after(duration) - flow.start).as_secs() / flow.interval.as_secs())
        .sum();
    if plan.motes.len() > MOST_MOTES || readings > MOST_READINGS {
        return Ok(Coverage::TooLarge);
    }
    let propagation = Propagation::new(&plan.radio, plan.seed);
    let space = Space::new(plan.motes.iter().map(|it| it.position));
    if has_too_many_links(plan, &propagation, &space) {
        return Ok(Coverage::TooLarge);
    }
    let rehearsal =
        Plan { duration, stop_at_first_death: false, attackers: Vec::new(), ..plan.clone() };
    let assembly = Assembly::new(program, rehearsal, false)?;
    let (mut scorekeeper, mut relays) =
        (Scorekeeper::new(assembly.roster(), duration), BTreeSet::new());
    let report = motewatch_engine::run_alone(
        assembly.into_world(true, None),
        Default::default(),
        |Checkpoint { now, mut batches, .. }| {
            let transmissions = batches.iter().flat_map(|batch| &batch.transmissions);
            relays.extend(transmissions.filter(|it| is_relayed(it)).map(|it| it.sender));
            scorekeeper.absorb(now, &mut batches).map(drop)
        },
    )?;
    let nodes = scorekeeper.results(&report.radios)?.nodes;
    let is_patrol = |radio: RadioId| nodes[radio.index()].role == "patrol";
    let is_heard = |relay: RadioId| match &plan.trace {
        Some(trace) => {
            trace.0[relay.index()].iter().any(|link| is_patrol(link.to) && link.starts_usable())
        }
        None => propagation
            .reliable_links(&space, relay, plan.motes[relay.index()].position)
            .any(is_patrol),
    };
    relays.retain(|&relay| !plan.motes[relay.index()].is_sink && !is_heard(relay));
    Ok(Coverage::Unheard(relays.into_iter().collect()))
}

fn has_too_many_links(plan: &Plan, propagation: &Propagation, space: &Space) -> bool {
    let is_mobile = plan.motes.iter().any(|mote| mote.motion != Motion::Fixed);
    let most = (MOST_LINKS / ids_pace(plan) / if is_mobile { MOVING_LINK } else { 1 }) as usize;
    if let Some(trace) = &plan.trace {
        return trace.0.iter().flatten().count() > most;
    }
    let motes = (0..).map(RadioId).zip(&plan.motes);
    let mut links = motes.flat_map(|(id, it)| propagation.reliable_links(space, id, it.position));
    links.nth(most).is_some()
}

/// Another mote's reading or, as readings may be rare, its letter to the base.
fn is_relayed(transmission: &Transmission) -> bool {
    let Payload::Data(outgoing) = &transmission.payload else { return false };
    let packet = &outgoing.frame.packet;
    let is_letter = matches!(packet.content, Content::Ids(_)) && packet.is_for_a_sink();
    packet.origin != outgoing.frame.source && (packet.is_reading() || is_letter)
}
