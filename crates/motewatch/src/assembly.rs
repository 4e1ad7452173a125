//! Turns a plan into radios and the software that runs on each.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use motewatch_attack::{Attack, Equipment, Implant};
use motewatch_base::{Address, Purpose, RadioId, Span, Time, mix};
use motewatch_engine::World;
use motewatch_mote::{Backhaul, Blueprint, Compromise, Fitting, Mote, Node, Protocol, pace};
use motewatch_patrol::{NO_DETECTOR, System, onlookers};
use motewatch_radio::{Deployment, Identity, Propagation, Radio};
use motewatch_record::{AttackerEntry, MoteEntry, Roster, Shutter};
use motewatch_scenario::{Plan, PlannedMote};

use crate::external::{self, External};
use crate::{Motewatch, outflows};

pub(crate) struct Assembly {
    pub(crate) plan: Plan,
    radios: Vec<Radio>,
    /// In the order of the plan's attackers.
    attackers: Vec<Attacker>,
    /// For each radio that an attacker controls, which attacker that is.
    compromised: BTreeMap<RadioId, usize>,
    /// Every address that an attacker has or forges, sorted.
    accomplices: Arc<[Address]>,
    blueprint: Blueprint,
    ids: Option<Arc<System>>,
    /// If that is the detector.
    external: Option<Arc<External>>,
}

struct Attacker {
    attack: Arc<dyn Attack>,
    radios: Vec<RadioId>,
}

impl Assembly {
    /// `for_dataset` puts the monitors' features on record, and has monitors even with no detector.
    pub(crate) fn new(program: &Motewatch, plan: Plan, for_dataset: bool) -> Result<Self> {
        let radio = |mote: &PlannedMote| Radio {
            position: mote.position,
            motion: mote.motion.clone(),
            identity: Identity::Mote(mote.address),
            fades: mote.fades.clone(),
            hardware: mote.hardware,
            battery: mote.battery,
        };
        let mut radios: Vec<_> = plan.motes.iter().map(radio).collect();
        let (mut attackers, mut compromised) = (Vec::new(), BTreeMap::new());
        for planned in &plan.attackers {
            let kind = program.attacks.iter().find(|kind| kind.name == planned.kind);
            let (attack, _) = kind
                .with_context(|| format!("unknown attack `{}`", planned.kind))?
                .parse(planned.keys.clone())?;
            let mut controlled = planned.motes.clone();
            if attack.needs().hidden {
                for site in &mut controlled {
                    radios.push(Radio::new(radios[site.index()].position, Identity::Beside(*site)));
                    *site = RadioId(radios.len() as u32 - 1);
                }
            }
            compromised.extend(controlled.iter().map(|&radio| (radio, attackers.len())));
            attackers.push(Attacker { attack, radios: controlled });
        }
        let own = compromised
            .keys()
            .filter_map(|radio| plan.motes.get(radio.index()))
            .map(|mote| mote.address);
        let mut accomplices: Vec<_> = own
            .chain(plan.attackers.iter().flat_map(|it| it.false_addresses.iter().copied()))
            .collect();
        accomplices.sort_unstable();
        let blueprint = blueprint(&plan)?;
        let ids = (plan.ids.detector != NO_DETECTOR || for_dataset)
            .then(|| ids(program, &plan, &blueprint, for_dataset))
            .transpose()?;
        Ok(Self {
            external: program.external.clone().filter(|_| plan.ids.detector == external::NAME),
            plan,
            radios,
            attackers,
            compromised,
            accomplices: accomplices.into(),
            blueprint,
            ids,
        })
    }

    pub(crate) fn roster(&self) -> Roster {
        let plan = &self.plan;
        let motes = plan.motes.iter().map(|mote| MoteEntry {
            id: mote.id.clone(),
            position: mote.position,
            is_sink: mote.is_sink,
            address: mote.address,
            battery: mote.battery,
        });
        let attackers =
            plan.attackers.iter().zip(&self.attackers).map(|(planned, attacker)| AttackerEntry {
                kind: planned.kind.clone(),
                schedule: planned.schedule,
                radios: attacker.radios.clone(),
                sites: planned.motes.clone(),
            });
        Roster {
            seed: plan.seed,
            window: plan.ids.window,
            motes: motes.collect(),
            attackers: attackers.collect(),
        }
    }

    /// Starts the detector's program, if it has one, in a process that will simulate motes.
    pub(crate) fn ready(self) -> Result<Self> {
        self.external.as_deref().map(External::start).transpose()?;
        Ok(self)
    }

    pub(crate) fn into_world(mut self, capturing: bool, shutter: Option<Shutter>) -> World {
        let Plan { seed, duration, latency, mac, .. } = self.plan;
        let radios = std::mem::take(&mut self.radios);
        // Sinks pass everything but readings on to the base.
        let has_only_readings = self.plan.routing.protocol == Protocol::Static
            && self.ids.is_none()
            && self.attackers.is_empty();
        let has_backhaul = !has_only_readings && self.blueprint.backhaul.sinks.len() > 1;
        World {
            outflows: outflows::foresee(&radios, &self.plan),
            deployment: Deployment {
                seed,
                radio: self.plan.radio.clone(),
                mac,
                radios,
                trace: self.plan.trace.clone(),
            },
            duration,
            latency,
            backhaul: has_backhaul.then_some(Backhaul::DELAY),
            attackers: self.compromised.keys().copied().collect(),
            capturing,
            shutter,
            outages: (0..)
                .map(RadioId)
                .zip(&self.plan.motes)
                .filter(|(_, it)| !it.outages.is_empty())
                .map(|(id, it)| (id, it.outages.clone()))
                .collect(),
            // By then the routes have formed, the motes have registered and Trickle has slowed down.
            settled: Time::after(duration / 4),
            stop_at_first_death: self.plan.stop_at_first_death,
            build_node: Arc::new(move |id, now| self.node(id, now)),
        }
    }

    fn node(&self, id: RadioId, now: Time) -> Box<dyn Node> {
        let (seed, life) = (self.plan.seed, mix(now.as_nanos(), id.0.into()));
        let mut compromise = None;
        if let Some(&index) = self.compromised.get(&id) {
            let (planned, attacker) = (&self.plan.attackers[index], &self.attackers[index]);
            let stream = |part| seed.stream(Purpose::Attack, mix(life, part));
            let equipment = Equipment {
                schedule: planned.schedule,
                false_addresses: planned.false_addresses.clone(),
                peer: attacker
                    .radios
                    .iter()
                    .zip(&planned.motes)
                    .find(|(radio, _)| **radio != id)
                    .map(|(&radio, site)| (radio, self.plan.motes[site.index()].address)),
                accomplices: self.accomplices.clone(),
                traffic: self.plan.traffic,
                sensitivity: self.blueprint.sensitivity,
                random: stream(0),
            };
            match attacker.attack.build(equipment) {
                Implant::Radio(node) => return node,
                Implant::Mote(attacker) => {
                    compromise = Some(Compromise::new(attacker, planned.schedule, stream(1)))
                }
            }
        }
        let PlannedMote { address, ref flows, .. } = self.plan.motes[id.index()];
        let guard =
            self.ids.as_ref().map(|ids| ids.guard(address, seed.stream(Purpose::Patrol, life)));
        Box::new(Mote::new(
            &self.blueprint,
            Fitting { life, now, address, flows, guard, compromise },
        ))
    }
}

fn blueprint(plan: &Plan) -> Result<Blueprint> {
    let sinks = || plan.motes.iter().zip(0..).filter(|(mote, _)| mote.is_sink);
    let backhaul = Backhaul {
        base: sinks().next().context("the plan has no sink")?.0.address,
        sinks: sinks().map(|(sink, id)| (sink.address, RadioId(id))).collect(),
    };
    let routes = plan
        .motes
        .iter()
        .filter_map(|mote| Some((mote.address, plan.motes[mote.parent?.index()].address)));
    Ok(Blueprint {
        seed: plan.seed,
        routing: plan.routing,
        wake_interval: plan.mac.wake_interval,
        sensitivity: Propagation::new(&plan.radio, plan.seed).sensitivity(),
        static_routes: Arc::new(routes.collect()),
        backhaul: Arc::new(backhaul),
    })
}

/// Half the routing's, so that the IDS is ready within a few minutes. Its waits for a neighbour grow
/// with the square of this, and must outlast a slow mote's reaction.
pub(crate) fn ids_pace(plan: &Plan) -> u64 {
    let reactions = Time::after(plan.latency).periods(Span::millis(25));
    pace(plan.mac.wake_interval).div_ceil(2).max(reactions.isqrt() + 1)
}

fn ids(
    program: &Motewatch,
    plan: &Plan,
    blueprint: &Blueprint,
    records_features: bool,
) -> Result<Arc<System>> {
    let name = &plan.ids.detector;
    let kind = program.detectors.iter().find(|kind| kind.name == name);
    let (settings, detector) = if name == NO_DETECTOR {
        onlookers(plan.ids.clone())
    } else if let Some(external) = program.external.clone().filter(|_| name == external::NAME) {
        (plan.ids.clone(), external as _)
    } else {
        let build = kind.with_context(|| format!("unknown detector `{name}`"))?.build;
        (plan.ids.clone(), build(plan.model.as_deref()).map_err(crate::BadInput)?)
    };
    Ok(Arc::new(System {
        settings,
        detector,
        records_features,
        sensitivity: blueprint.sensitivity,
        base: blueprint.backhaul.base,
        roles: plan.motes.iter().filter_map(|mote| Some((mote.address, mote.role?))).collect(),
        is_mobile: plan.motes.iter().any(|mote| {
            mote.motion.top_speed(mote.position) * plan.duration.as_secs()
                > plan.radio.range.get() / 10.0
        }),
        is_erratic: plan.radio.is_erratic(),
        routes_on_demand: plan.routing.protocol == Protocol::Aodv,
        has_fixed_routes: plan.routing.protocol == Protocol::Static,
        pace: ids_pace(plan),
        // Trickle, however often it is reset, sends at most one DIO in two seconds.
        most_hellos: plan
            .routing
            .hello_interval
            .map_or(0.9, |it| (2.0 / it.as_secs() as f32).max(0.9)),
        reading_bytes: plan.traffic.payload.get() as u8,
        secret: plan.seed.key(Purpose::Patrol),
        sinks: Arc::new(
            plan.motes.iter().filter(|mote| mote.is_sink).map(|sink| sink.address).collect(),
        ),
    }))
}
