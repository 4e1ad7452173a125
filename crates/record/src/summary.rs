//! `summary.json`. It depends on the scenario and the seed alone.

use std::collections::BTreeMap;

use motewatch_mote::Loss;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub format: u32,
    pub complete: bool,
    pub seed: u64,
    pub nodes: usize,
    pub simulated_s: f64,
    /// Covers every transmission and reception.
    pub digest: String,
    pub traffic: Traffic,
    pub radio: RadioCounts,
    pub energy: EnergyUse,
    pub detection: Detection,
    pub patrol: PatrolCounts,
}

impl Summary {
    pub const FORMAT: u32 = 1;
}

/// Honest motes' readings. Each one generated is delivered, in flight or lost.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Traffic {
    pub generated: u64,
    pub delivered: u64,
    pub in_flight: u64,
    /// Copies that reached a relay or a sink after another had.
    pub duplicates: u64,
    pub lost: BTreeMap<Loss, u64>,
    pub pdr: f64,
    pub mean_delay_ms: f64,
    pub mean_hops: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RadioCounts {
    /// All but ACKs, retries included.
    pub data_frames: u64,
    pub acks: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EnergyUse {
    pub spent_j: f64,
    pub by_state_j: BTreeMap<&'static str, f64>,
    pub ids_j: f64,
    pub alive: usize,
    pub first_death_s: Option<f64>,
    /// These are of the motes that have a battery.
    pub half_death_s: Option<f64>,
    pub last_death_s: Option<f64>,
    pub mean_duty_cycle: Option<f64>,
    pub worst_mote: Option<WorstMote>,
}

/// The mote that dies first, or is projected to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WorstMote {
    pub id: String,
    pub duty_cycle: f64,
    pub power_mw: f64,
    pub projected_days: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Detection {
    pub by_attack: BTreeMap<String, AttackScore>,
    pub honest: usize,
    pub honest_accused: usize,
    pub collateral: usize,
    pub windows: Confusion,
    pub packets: PacketConfusion,
    /// Over the rows that an agent judged.
    #[serde(flatten)]
    pub judged: Areas,
    /// The rows that none did. `windows` counts them as not flagged.
    pub unjudged_rows: u64,
    /// With those ranked below every score.
    pub all_rows: Areas,
    pub attackers: Vec<AttackerScore>,
}

/// Under the ROC and precision-recall curves; none unless there are both positive and negative rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Areas {
    pub roc_auc: Option<f64>,
    pub average_precision: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AttackScore {
    pub attackers: u64,
    pub active: u64,
    pub detected: u64,
    pub contained: u64,
    pub median_delay_s: Option<f64>,
    pub hostile_acts: u64,
    pub readings_captured: u64,
    pub readings_destroyed: u64,
    pub packets: u64,
    pub packets_flagged: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AttackerScore {
    pub kind: String,
    /// The motes that it runs on or stands beside.
    pub nodes: Vec<String>,
    pub active: bool,
    pub contained: bool,
    pub first_act_s: Option<f64>,
    /// From its first hostile act to the first true verdict, if there was one.
    pub delay_s: Option<f64>,
    pub hostile_acts: u64,
    /// Readings that honest motes handed to it after its first hostile act.
    pub readings_captured: u64,
    /// Readings that were lost because it dropped them.
    pub readings_destroyed: u64,
    /// Its share of the positives in [`Detection::packets`], and of the true ones.
    pub packets: u64,
    pub packets_flagged: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Confusion {
    pub tp: u64,
    pub fp: u64,
    pub tn: u64,
    #[serde(rename = "fn")]
    pub false_negatives: u64,
}

impl Confusion {
    pub(crate) fn count(&mut self, is_positive: bool, flagged: bool, weight: u64) {
        *match (is_positive, flagged) {
            (true, true) => &mut self.tp,
            (false, true) => &mut self.fp,
            (false, false) => &mut self.tn,
            (true, false) => &mut self.false_negatives,
        } += weight;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct PacketConfusion {
    #[serde(flatten)]
    pub heard: Confusion,
    /// Hostile frames that no monitor decoded.
    pub unheard: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PatrolCounts {
    pub migrations: u64,
    pub agents_lost: u64,
    pub max_agent_bytes: u32,
    /// Alive at the end of the run.
    pub clusters: usize,
    pub patrols: usize,
    /// Only where the base has refined it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub knowledge: Option<Refinement>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Refinement {
    /// Those that have ended.
    pub rounds: u32,
    /// The most that an agent is now given.
    pub bytes: u32,
    pub converged_s: Option<f64>,
}
