//! What a recording says once, as it does not change during the run.

use motewatch_base::Time;
use motewatch_mote::Protocol;
use motewatch_record::{AttackerEntry, Roster};
use serde::Serialize;

use crate::cast::{Cast, Neighbourhood};
use crate::grid::Grid;

/// The rest show only in the totals.
pub(crate) const MOST_ATTACKERS: usize = 1_500;

/// What the page says of the scenario. A folder with no report of its own tells only some of it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Caption {
    pub name: String,
    /// The resolved scenario's text.
    pub scenario: String,
    pub protocol: Option<Protocol>,
    pub detector: Option<String>,
    pub threshold: Option<f64>,
    /// Whether verdicts are acted on.
    pub isolates: Option<bool>,
    pub range_m: Option<f64>,
    pub reading_interval_s: Option<f64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Stage {
    #[serde(flatten)]
    pub(crate) caption: Caption,
    pub(crate) nodes: usize,
    pub(crate) seed: String,
    /// None if the run ends at the first death.
    pub(crate) duration_s: Option<f64>,
    /// The places are made up, as a link trace has none.
    pub(crate) is_schematic: bool,
    /// Only the state at the end is known.
    pub(crate) is_outline: bool,
    /// The first so many motes of the recording have a track in each still. The cells' follow.
    pub(crate) tracked: usize,
    pub(crate) grid: Option<Grid>,
    pub(crate) neighbourhoods: Vec<Neighbourhood>,
    pub(crate) columns: &'static [&'static str],
    pub(crate) joules_per_unit: f64,
    pub(crate) metres_per_unit: f64,
    pub(crate) attackers: Vec<Attacker>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Attacker {
    kind: String,
    motes: Vec<u32>,
    /// It only stands beside those motes.
    is_hidden: bool,
    start_s: f64,
    stop_s: Option<f64>,
    /// On, and then off.
    bursts_s: Option<(f64, f64)>,
}

impl Attacker {
    pub(crate) fn new(entry: &AttackerEntry, cast: &mut Cast, roster: &Roster) -> Self {
        let schedule = entry.schedule;
        Self {
            kind: entry.kind.clone(),
            motes: entry.sites.iter().map(|&site| cast.enlist(site, roster)).collect(),
            is_hidden: entry.radios != entry.sites,
            start_s: schedule.start.as_secs(),
            stop_s: (schedule.stop != Time::NEVER).then(|| schedule.stop.as_secs()),
            bursts_s: schedule.bursts.map(|(on, off)| (on.as_secs(), off.as_secs())),
        }
    }
}
