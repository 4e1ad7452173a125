//! Who is really who.

use motewatch_base::{Address, Point, RadioId, Seed, Span};
use motewatch_mote::Schedule;
use motewatch_radio::Energy;

#[derive(Clone, Debug)]
pub struct Roster {
    pub seed: Seed,

    /// The length of the IDS's windows.
    pub window: Span,
    /// By [`RadioId`]. Radios beyond these are attackers' hidden ones.
    pub motes: Vec<MoteEntry>,
    pub attackers: Vec<AttackerEntry>,
}

#[derive(Clone, Debug)]
pub struct MoteEntry {
    pub id: String,
    pub position: Point,
    pub is_sink: bool,
    pub address: Address,
    pub battery: Energy,
}

#[derive(Clone, Debug)]
pub struct AttackerEntry {
    pub kind: String,
    pub schedule: Schedule,
    /// The radios that it controls.
    pub radios: Vec<RadioId>,
    /// The motes that it runs on or stands beside.
    pub sites: Vec<RadioId>,
}

impl Roster {
    /// Names a radio as the scenario's author would.
    pub fn describe(&self, radio: RadioId) -> String {
        match self.motes.get(radio.index()) {
            Some(mote) => format!("mote {}", mote.id),
            None => {
                let mut ends = self.attackers.iter().flat_map(|it| it.radios.iter().zip(&it.sites));
                let site = ends.find(|(end, _)| **end == radio);
                site.map_or_else(String::new, |(_, &site)| {
                    format!("the hidden radio beside {}", self.describe(site))
                })
            }
        }
    }
}
