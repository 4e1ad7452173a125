//! Gathers the regions' batches into a run's results.

use std::collections::BTreeMap;

use motewatch_base::{Act, RadioId, Span, Time};
use motewatch_mote::IdsEvent;
use motewatch_mote::ids::Role;
use motewatch_mote::rounds::Slice;
use motewatch_radio::RadioTotals;

use crate::audit::{Audit, Unsound, require};
use crate::chronicle::Chronicle;
use crate::curves::{Curves, Rows};
use crate::dataset::Example;
use crate::detection::{Court, by_attack};
use crate::journal::{Batch, Fact, What};
use crate::lifetime::{Baseline, Outlook, energy_use};
use crate::nodes::{NodeRow, as_text};
use crate::readings::Ledger;
use crate::roster::{MoteEntry, Roster};
use crate::scene::Scene;
use crate::summary::{Detection, PatrolCounts, RadioCounts, Summary};
use crate::verdicts::{VerdictRow, with_ids};
use crate::windows::WindowScores;

#[derive(Debug)]
pub struct Scorekeeper {
    roster: Roster,
    now: Time,
    end: Time,
    ledger: Ledger,
    court: Court,
    windows: WindowScores,
    roles: Vec<Role>,
    patrol: PatrolCounts,
    migrations: BTreeMap<(RadioId, RadioId), u64>,
    verdicts: Vec<VerdictRow>,
    ontology: Vec<Slice>,
    chronicle: Option<Chronicle>,
}

#[derive(Debug)]
pub struct Results {
    pub summary: Summary,
    pub nodes: Vec<NodeRow>,
    pub curves: Curves,
    pub verdicts: Vec<VerdictRow>,
    /// The last that the base built; empty if it built none.
    pub ontology: Vec<Slice>,
    /// How many agents went from one patrol to another.
    pub migrations: BTreeMap<(RadioId, RadioId), u64>,
    /// Entries in isolation tables: the true ones, in the order of the attackers, and the others.
    pub true_verdicts: Vec<u64>,
    pub false_verdicts: u64,
}

impl Scorekeeper {
    pub fn new(roster: Roster, duration: Span) -> Self {
        Self {
            now: Time::ZERO,
            end: Time::after(duration),
            ledger: Ledger::default(),
            court: Court::new(&roster),
            windows: WindowScores::new(roster.window),
            roles: vec![Role::default(); roster.motes.len()],
            patrol: PatrolCounts::default(),
            migrations: BTreeMap::new(),
            verdicts: Vec::new(),
            ontology: Vec::new(),
            chronicle: None,
            roster,
        }
    }

    /// Has it keep what scenes need. The run must have a shutter, and each scene be taken.
    pub fn keep_scenes(&mut self) {
        self.chronicle = Some(Chronicle::new(self.roster.motes.len()));
    }

    /// The field at the last checkpoint, if the shutter was open then.
    pub fn take_scene(&mut self) -> Option<Scene<'_>> {
        let chronicle = self.chronicle.as_mut()?;
        std::mem::take(&mut chronicle.is_fresh).then(|| Scene {
            incidents: std::mem::take(&mut chronicle.incidents),
            chronicle,
            roster: &self.roster,
            ontology: &self.ontology,
            ledger: &self.ledger,
            court: &self.court,
            roles: &self.roles,
        })
    }

    /// The same when the run has ended, with the readings still in flight counted as generated.
    pub fn take_last_scene(&mut self) -> Option<Scene<'_>> {
        self.ledger.close();
        self.chronicle.as_mut()?.is_fresh = true;
        self.take_scene()
    }

    pub const fn roster(&self) -> &Roster {
        &self.roster
    }

    /// Takes in every region's batch for the time up to `now`, and leaves them their transmissions.
    /// Returns the rows that came with their features, labelled.
    pub fn absorb(&mut self, now: Time, batches: &mut [Batch]) -> Result<Vec<Example>, Unsound> {
        require((self.now..=self.end).contains(&now), "a checkpoint out of its turn")?;
        let audit = Audit { roster: &self.roster, court: &self.court, now };
        batches.iter().try_for_each(|batch| audit.batch(batch))?;
        let duplicates = batches.iter().map(|batch| batch.duplicates);
        self.ledger.duplicates = duplicates.fold(self.ledger.duplicates, u64::saturating_add);
        for (whole, part) in batches.iter_mut().flat_map(|batch| batch.merges.drain(..)) {
            self.ledger.enclose(whole, part);
        }
        self.ledger.merge(batches.iter_mut().flat_map(|batch| batch.trails.drain()));
        require(!self.ledger.is_overdrawn, "a copy of a reading that was given up twice")?;
        let mut facts: Vec<_> =
            batches.iter_mut().flat_map(|batch| batch.facts.drain(..)).collect();
        // Stable, so each radio's own facts keep their order.
        facts.sort_by_key(|fact| (fact.at, fact.radio));
        let mut examples = Vec::new();
        facts.into_iter().for_each(|fact| self.weigh(fact, &mut examples));
        if let Some(chronicle) = &mut self.chronicle {
            for (batch, region) in batches.iter_mut().zip(0..) {
                chronicle.read_gauges(now, region, std::mem::take(&mut batch.gauges));
            }
        }
        self.windows.prune(now);
        self.now = now;
        Ok(examples)
    }

    /// The results, were the run to end now. `radios` has every radio's totals and what it had
    /// consumed when the network had settled.
    pub fn results<'a>(
        &self,
        radios: impl IntoIterator<Item = &'a (RadioTotals, Baseline)>,
    ) -> Result<Results, Unsound> {
        let mut radios = Vec::from_iter(radios);
        radios.sort_unstable_by_key(|(radio, _)| radio.id);
        Audit { roster: &self.roster, court: &self.court, now: self.now }.totals(&radios)?;
        let mut ledger = self.ledger.clone();
        let traffic = ledger.close();
        let motes = &radios[..self.roster.motes.len()];
        let outlook = |(&(totals, settled), mote): (&&(RadioTotals, Baseline), &MoteEntry)| {
            Outlook::new(mote.battery, *settled, &totals.consumption, self.now)
        };
        let outlooks: Vec<_> = motes.iter().zip(&self.roster.motes).map(outlook).collect();
        let uses: Vec<_> = motes.iter().map(|(totals, _)| &totals.consumption).collect();
        let nodes: Vec<_> = motes
            .iter()
            .zip(&outlooks)
            .map(|((totals, _), outlook)| self.node_row(totals, outlook, &ledger))
            .collect();
        let with_role =
            |role| nodes.iter().filter(|node| node.role == role && node.died_s.is_none()).count();
        let attackers = self.court.scores(&self.roster, self.now, &ledger.destroyed_by);
        let named = || self.court.named.values();
        let mut digest = blake3::Hasher::new();
        for (radio, _) in &radios {
            digest.update(&radio.digest.to_le_bytes());
        }
        let summary = Summary {
            format: Summary::FORMAT,
            complete: true,
            seed: self.roster.seed.0,
            nodes: nodes.len(),
            simulated_s: self.now.as_secs(),
            digest: digest.finalize().to_hex()[..32].to_owned(),
            traffic,
            radio: RadioCounts {
                data_frames: radios.iter().map(|(radio, _)| radio.data_frames).sum(),
                acks: radios.iter().map(|(radio, _)| radio.acks).sum(),
            },
            energy: energy_use(&self.roster.motes, &uses, &outlooks),
            detection: Detection {
                by_attack: by_attack(&attackers),
                honest: nodes
                    .iter()
                    .filter(|node| node.role != "sink" && node.attack.is_none())
                    .count(),
                honest_accused: named().filter(|mote| mote.wrongly).count(),
                collateral: named().filter(|mote| mote.as_collateral).count(),
                windows: self.windows.rows,
                packets: self.windows.packets(),
                judged: self.windows.curves.areas(Rows::Judged),
                unjudged_rows: self.windows.curves.unjudged(),
                all_rows: self.windows.curves.areas(Rows::All),
                attackers,
            },
            patrol: PatrolCounts {
                clusters: with_role("head"),
                patrols: with_role("patrol"),
                ..self.patrol
            },
        };
        Ok(Results {
            summary,
            nodes,
            curves: self.windows.curves.clone(),
            verdicts: self.verdicts.clone(),
            ontology: self.ontology.clone(),
            migrations: self.migrations.clone(),
            true_verdicts: self.court.true_verdicts(),
            false_verdicts: self.court.false_verdicts,
        })
    }

    fn weigh(&mut self, mut fact: Fact, examples: &mut Vec<Example>) {
        if let What::Ids(IdsEvent::Ruling { evidence, .. }) = &mut fact.what {
            let id_of =
                |address| Some(self.roster.motes[self.court.mote_of(address)?.index()].id.as_str());
            *evidence = with_ids(evidence, id_of);
        }
        if let Some(chronicle) = &mut self.chronicle {
            chronicle.witness(&fact, &self.court);
        }
        let Fact { at, radio, what } = fact;
        let address = self.roster.motes.get(radio.index()).map(|mote| mote.address);
        match what {
            What::Acted => self.court.act(at, radio),
            What::SentHostile { act, source, is_repeat } => {
                if !is_repeat {
                    self.court.sent(at, radio, act, source);
                }
                self.windows.hostile_sent();
            }
            What::HeardHostile { act, source, sender, monitoring } => {
                if let (Act::Tunnelled, Some(hearer)) = (act, address) {
                    self.court.carried(sender, source, hearer);
                }
                if monitoring {
                    self.windows.hostile_heard(at, radio, sender, source);
                }
            }
            What::Dropped { is_reading } => {
                if is_reading {
                    self.court.dropped(at, radio)
                } else {
                    self.court.act(at, radio)
                }
                if let Some(address) = address {
                    self.windows.dropped(at, radio, address);
                }
            }
            What::Entrusted => self.court.entrusted(at, radio),
            What::Ids(IdsEvent::Appointed(role)) => self.roles[radio.index()] = role,
            What::Ids(IdsEvent::Verdict(subject)) => self.court.verdict(at, subject),
            What::Ids(IdsEvent::AgentLanded { from, bytes }) => {
                self.patrol.max_agent_bytes = self.patrol.max_agent_bytes.max(bytes);
                if let Some(from) = from.and_then(|address| self.court.mote_of(address)) {
                    self.patrol.migrations += 1;
                    *self.migrations.entry((from, radio)).or_default() += 1;
                }
            }
            What::Ids(IdsEvent::AgentGrew { bytes }) => {
                self.patrol.max_agent_bytes = self.patrol.max_agent_bytes.max(bytes);
            }
            What::Ids(IdsEvent::Ruling { subject, evidence }) => {
                let Self { roster, court, .. } = self;
                self.verdicts.push(VerdictRow::new((at, radio), subject, &evidence, roster, court));
            }
            What::Ids(IdsEvent::Lifted(_) | IdsEvent::Clustered(_)) => {}
            What::Ids(IdsEvent::Ontology(slices)) => self.ontology = slices,
            What::Ids(IdsEvent::Refined { bytes, has_converged }) => {
                let knowledge = self.patrol.knowledge.get_or_insert_default();
                (knowledge.rounds, knowledge.bytes) = (knowledge.rounds + 1, bytes);
                if has_converged {
                    knowledge.converged_s.get_or_insert(at.as_secs());
                }
            }
            What::Ids(IdsEvent::AgentLost) => self.patrol.agents_lost += 1,
            What::Ids(IdsEvent::Scored { window, rows }) => {
                for row in rows {
                    let culprit = self.windows.score(radio, window, &row);
                    let attacker = culprit.and_then(|it| self.court.attacker_of(it));
                    if let Some(attacker) = attacker {
                        self.court.count_packets(attacker, row.frames, row.flagged);
                    }
                    if row.features.is_some() {
                        examples.push(Example { monitor: radio, window, row, attacker });
                    }
                }
            }
        }
    }

    fn node_row(&self, totals: &RadioTotals, outlook: &Outlook, ledger: &Ledger) -> NodeRow {
        let mote = &self.roster.motes[totals.id.index()];
        let tally = ledger.by_origin.get(&mote.address).copied().unwrap_or_default();
        NodeRow {
            id: as_text(&mote.id),
            x: mote.position.x,
            y: mote.position.y,
            role: match self.roles[totals.id.index()] {
                _ if mote.is_sink => "sink",
                Role::Sensor => "sensor",
                Role::Head => "head",
                Role::Patrol => "patrol",
            },
            attack: self
                .court
                .attacker_of(totals.id)
                .map(|it| self.roster.attackers[it].kind.clone()),
            generated: tally.generated,
            delivered: tally.delivered,
            spent_j: totals.consumption.total().joules(),
            died_s: totals.consumption.died.map(Time::as_secs),
            accused_s: self.court.named.get(&totals.id).map(|named| named.first.as_secs()),
            z: mote.position.z,
            address: mote.address.to_string(),
            ids_j: totals.consumption.ids.joules(),
            data_frames: totals.data_frames,
            acks: totals.acks,
            duty_cycle: outlook.duty_cycle,
            power_mw: outlook.power_mw,
            projected_days: outlook.days,
        }
    }
}
