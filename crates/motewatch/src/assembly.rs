//! Turns a plan into radios and the software that runs on each.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use motewatch_attack::{Attack, Equipment, Implant};
use motewatch_base::{Purpose, RadioId};
use motewatch_engine::World;
use motewatch_mote::{Backhaul, Blueprint, Compromise, Mote, Node};
use motewatch_patrol::{NO_DETECTOR, System};
use motewatch_radio::{Deployment, Energy, Propagation, Radio};
use motewatch_record::{AttackerEntry, MoteEntry, Roster};
use motewatch_scenario::Plan;

use crate::Motewatch;

pub(crate) struct Assembly {
    pub(crate) plan: Plan,
    radios: Vec<Radio>,
    /// In the order of the plan's attackers.
    attackers: Vec<Attacker>,
    /// For each radio that an attacker controls, which attacker that is.
    compromised: BTreeMap<RadioId, usize>,
    blueprint: Blueprint,
    ids: Option<Arc<System>>,
}

struct Attacker {
    attack: Arc<dyn Attack>,
    radios: Vec<RadioId>,
}

impl Assembly {
    pub(crate) fn new(program: &Motewatch, plan: Plan) -> Result<Self> {
        let radio = |mote: &motewatch_scenario::PlannedMote| Radio {
            position: mote.position,
            address: Some(mote.address),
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
                    radios.push(Radio {
                        address: None,
                        battery: Energy::MAINS,
                        ..radios[site.index()].clone()
                    });
                    *site = RadioId(radios.len() as u32 - 1);
                }
            }
            compromised.extend(controlled.iter().map(|&radio| (radio, attackers.len())));
            attackers.push(Attacker { attack, radios: controlled });
        }
        let blueprint = blueprint(&plan)?;
        let ids = (plan.ids.detector != NO_DETECTOR)
            .then(|| ids(program, &plan, &blueprint))
            .transpose()?;
        Ok(Self { plan, radios, attackers, compromised, blueprint, ids })
    }

    pub(crate) fn roster(&self) -> Roster {
        let plan = &self.plan;
        let motes = plan.motes.iter().map(|mote| MoteEntry {
            id: mote.id.clone(),
            position: mote.position,
            is_sink: mote.is_sink,
            address: mote.address,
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
            duration: plan.duration,
            window: plan.ids.window,
            motes: motes.collect(),
            attackers: attackers.collect(),
        }
    }

    pub(crate) fn into_world(mut self, capturing: bool) -> World {
        let Plan { seed, duration, latency, mac, .. } = self.plan;
        let radios = std::mem::take(&mut self.radios);
        World {
            deployment: Deployment { seed, radio: self.plan.radio.clone(), mac, radios },
            duration,
            latency,
            attackers: self.compromised.keys().copied().collect(),
            capturing,
            build_node: Box::new(move |id| self.node(id)),
        }
    }

    fn node(&self, id: RadioId) -> Box<dyn Node> {
        let seed = self.plan.seed;
        let mut compromise = None;
        if let Some(&index) = self.compromised.get(&id) {
            let (planned, attacker) = (&self.plan.attackers[index], &self.attackers[index]);
            let stream = |part: u64| seed.stream(Purpose::Attack, part << 32 | u64::from(id.0));
            let equipment = Equipment {
                schedule: planned.schedule,
                false_addresses: planned.false_addresses.clone(),
                peer: attacker.radios.iter().copied().find(|&radio| radio != id),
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
        let address = self.plan.motes[id.index()].address;
        let guard = self
            .ids
            .as_ref()
            .map(|ids| ids.guard(address, seed.stream(Purpose::Patrol, id.0.into())));
        Box::new(Mote::new(&self.blueprint, id, address, guard, compromise))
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
        traffic: plan.traffic,
        sensitivity: Propagation::new(&plan.radio, plan.seed).sensitivity(),
        static_routes: Arc::new(routes.collect()),
        backhaul: Arc::new(backhaul),
    })
}

fn ids(program: &Motewatch, plan: &Plan, blueprint: &Blueprint) -> Result<Arc<System>> {
    let name = &plan.ids.detector;
    let kind = program.detectors.iter().find(|kind| kind.name == name);
    Ok(Arc::new(System {
        settings: plan.ids.clone(),
        detector: (kind.with_context(|| format!("unknown detector `{name}`"))?.build)(),
        sensitivity: blueprint.sensitivity,
        base: blueprint.backhaul.base,
        sinks: plan.motes.iter().filter(|mote| mote.is_sink).map(|sink| sink.address).collect(),
    }))
}
