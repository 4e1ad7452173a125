//! Records a run's scenes.

use std::sync::Arc;

use motewatch_base::{Point, RadioId, Span, Time};
use motewatch_mote::ids::Role;
use motewatch_radio::{LinkTrace, Motion, Walker};
use motewatch_record::{Accounts, Provenance, Roster, Scene, Shutter, Situation};
use serde::Serialize;
use serde_json::Value;

use crate::cast::Cast;
use crate::clipped;
use crate::events::{Allowance, Event, Log, Namer};
use crate::grid::Grid;
use crate::ontology::ListedSlice;
use crate::recording::Recording;
use crate::rings::rings;
use crate::shutter::shutter;
use crate::stage::{Attacker, Caption, MOST_ATTACKERS, Stage};
use crate::stills::{Reel, Totals};

/// Of a still's table, which has a row for each track. A cell has only the sums and the region.
const COLUMNS: [&str; SUMS + STATES + 2] = [
    "generated",
    "delivered",
    "handedOn",
    "spent",
    "spentOnIds",
    "down",
    "region",
    "role",
    "head",
    "nextHop",
    "tunnel",
    "agent",
    "suspicion",
    "movedX",
    "movedY",
];
/// The columns come in three groups: sums, states and the move.
const SUMS: usize = 6;
const STATES: usize = 7;
/// Energy is kept to within this power over one period.
const LEAST_WATTS: f64 = 5e-6;
/// Beyond any run, and leaves room for a cell's sum whatever a stored file or a worker says.
const LARGEST_SUMMAND: i64 = 1 << 41;
const METRES_PER_UNIT: f64 = 0.1;
const LONGEST_SCENARIO: usize = 50_000;
/// Of a monitor's subjects.
const MOST_WATCHED: usize = 24;
/// Those and the ontology are listed again after this many stills.
const STILLS_PER_LISTING: u64 = 30;

pub struct Setting<'a> {
    pub caption: Caption,
    pub roster: &'a Roster,
    /// None if the run ends at the first death.
    pub duration: Option<Span>,
    /// By mote; none for those that stay put.
    pub motions: Vec<&'a Motion>,
    pub trace: Option<&'a LinkTrace>,
}

#[derive(Debug)]
pub struct Camera {
    stage: Arc<Stage>,
    shutter: Shutter,
    pub(crate) cast: Cast,
    /// The tracks of the motes that move.
    movers: Vec<(usize, Motion, Walker)>,
    /// By track: when its subjects are next to be listed.
    watch_due: Vec<Time>,
    /// An ontology that is built from then on is listed.
    ontology_due: Time,
    /// Column after column. It is kept only for its allocation.
    table: Vec<i64>,
    reel: Reel,
    pub(crate) log: Log,
    has_ended: bool,
}

impl Camera {
    pub fn new(setting: Setting) -> Self {
        Self::with(setting, false)
    }

    pub(crate) fn with(setting: Setting, is_outline: bool) -> Self {
        let Setting { caption, roster, duration, motions, trace } = setting;
        let real_places = || roster.motes.iter().map(|mote| mote.position).collect();
        let mut cast = Cast::new(roster, trace.map_or_else(real_places, |it| rings(roster, it)));
        let tracked = cast.tracked.len();
        let grid = (tracked < roster.motes.len()).then(|| Grid::new(roster, &cast.places));
        let tracks = tracked + grid.as_ref().map_or(0, |grid| grid.cells.len());
        let shutter = shutter(duration, caption.reading_interval_s, tracks);
        let attackers = roster.attackers.iter().take(MOST_ATTACKERS);
        let stage = Stage {
            caption: Caption { scenario: clipped(&caption.scenario, LONGEST_SCENARIO), ..caption },
            nodes: roster.motes.len(),
            seed: roster.seed.0.to_string(),
            duration_s: duration.map(Span::as_secs),
            is_schematic: trace.is_some(),
            is_outline,
            tracked,
            grid,
            neighbourhoods: cast.neighbourhoods.clone(),
            columns: &COLUMNS,
            joules_per_unit: shutter.period.as_secs() * LEAST_WATTS,
            metres_per_unit: METRES_PER_UNIT,
            attackers: attackers.map(|it| Attacker::new(it, &mut cast, roster)).collect(),
        };
        let mover = |(track, mote): (usize, &RadioId)| {
            let motion = *motions.get(mote.index()).filter(|it| ***it != Motion::Fixed)?;
            let walker = Walker::new(cast.places[mote.index()], roster.seed, mote.index());
            Some((track, motion.clone(), walker))
        };
        Self {
            stage: Arc::new(stage),
            shutter,
            movers: cast.tracked.iter().enumerate().filter_map(mover).collect(),
            watch_due: vec![Time::ZERO; tracked],
            ontology_due: Time::ZERO,
            table: vec![0; tracks * COLUMNS.len()],
            reel: Reel::new(shutter, tracks * COLUMNS.len()),
            cast,
            log: Log::new(roster.attackers.len()),
            has_ended: false,
        }
    }

    /// When the run must make its scenes.
    pub const fn shutter(&self) -> Shutter {
        self.shutter
    }

    pub fn shoot(&mut self, scene: &Scene) {
        let at = scene.at();
        for incident in &scene.incidents {
            self.log.add_incident(incident, Namer { scene, cast: &mut self.cast });
        }
        // A run that is stopped at once has no gauges to show.
        if at > Time::ZERO && (self.has_ended || self.reel.wants(at)) {
            let traffic = scene.traffic();
            let totals =
                Totals { delivered: traffic.delivered, lost: traffic.lost, ..Totals::default() };
            self.expose(at, totals, |mote| scene.accounts(mote), |mote| scene.situation(mote));
            self.list_watches(scene);
            self.list_ontology(scene);
        }
    }

    pub fn shoot_last(&mut self, scene: &Scene) {
        self.end();
        self.shoot(scene);
    }

    /// Ends the recording of a run that failed, which may have gone past its last summary.
    pub fn cut_short(&mut self, at_s: f64) {
        self.end();
        self.reel.stills.retain(|still| still.at.as_secs() <= at_s);
        self.log.events.retain(|event| event.at_s <= at_s);
    }

    /// `summary` is as in `summary.json`.
    pub fn recording(&self, summary: &impl Serialize) -> Recording {
        let mut summary = serde_json::to_value(summary).expect("a summary is plain data");
        if let Some(Value::Array(attackers)) = summary.pointer_mut("/detection/attackers") {
            attackers.truncate(MOST_ATTACKERS);
        }
        Recording {
            stage: self.stage.clone(),
            period_s: self.reel.period.as_secs(),
            motes: self.cast.motes.clone(),
            stills: self.reel.stills.clone(),
            events: self.log.events.clone(),
            abridged_s: self.log.full_at.map(Time::as_secs),
            summary,
            has_ended: self.has_ended,
        }
    }

    pub(crate) const fn end(&mut self) {
        self.has_ended = true;
    }

    /// Makes a still. `totals` has its readings already.
    pub(crate) fn expose(
        &mut self,
        at: Time,
        mut totals: Totals,
        accounts: impl Fn(RadioId) -> Accounts,
        situation: impl Fn(RadioId) -> Situation,
    ) {
        let Self { stage, cast, table, .. } = self;
        let tracks = table.len() / COLUMNS.len();
        table.fill(0);
        let mut add = |track: usize, first_column: usize, numbers: &[i64]| {
            for (column, number) in (first_column..).zip(numbers) {
                table[column * tracks + track] += number;
            }
        };
        let units_per_joule = stage.joules_per_unit.recip();
        for mote in (0..stage.nodes as u32).map(RadioId) {
            let accounts = accounts(mote);
            totals.spent_j += accounts.spent_j;
            totals.ids_j += accounts.ids_j;
            totals.running += usize::from(accounts.is_running);
            let cell = stage.grid.as_ref().and_then(|grid| grid.cell_of[mote.index()]);
            let cell_track = cell.map(|cell| stage.tracked as u32 + cell);
            for track in [cast.track_of(mote), cell_track].into_iter().flatten() {
                add(track as usize, 0, &sums(&accounts, units_per_joule));
            }
        }

        for (track, &mote) in cast.tracked.iter().enumerate() {
            add(track, SUMS, &states(&situation(mote), cast));
        }
        for (track, cell) in (stage.tracked..).zip(stage.grid.iter().flat_map(|grid| &grid.cells)) {
            add(track, SUMS, &[situation(cell.first).region.into()]);
        }
        for (track, motion, walker) in &mut self.movers {
            let Point { x, y, .. } = walker.advance(motion, at);
            let start = cast.places[cast.tracked[*track].index()];
            let moved = [x - start.x, y - start.y].map(|it| (it / METRES_PER_UNIT) as i64);
            add(*track, SUMS + STATES, &moved);
        }
        if self.has_ended {
            self.reel.add_last(at, totals, table);
        } else {
            self.reel.add(at, totals, table);
        }
    }

    fn list_ontology(&mut self, scene: &Scene) {
        let at = scene.ontology_built_at();
        if at < self.ontology_due || scene.ontology.is_empty() {
            return;
        }
        self.ontology_due = at + self.reel.period * STILLS_PER_LISTING;
        for slice in scene.ontology {
            let head = slice.concepts.first().and_then(|head| scene.mote_of(head.address));
            if head.and_then(|head| self.cast.track_of(head)).is_some()
                && self.log.admits_much(at, Allowance::Ontology, ListedSlice::size_of(slice))
            {
                let listed = ListedSlice::new(slice, &mut Namer { scene, cast: &mut self.cast });
                self.log.push(at, Event::Slice(listed));
            }
        }
    }

    fn list_watches(&mut self, scene: &Scene) {
        let at = scene.at();
        for ((monitor, &mote), due) in (0..).zip(&self.cast.tracked).zip(&mut self.watch_due) {
            if at < *due || scene.role(mote) != Role::Patrol {
                continue;
            }
            let subjects = scene.watched_by(mote).filter_map(|it| self.cast.track_of(it));
            let subjects: Vec<_> = subjects.take(MOST_WATCHED).collect();
            if !subjects.is_empty() && self.log.admits(at, Allowance::Watches) {
                *due = at + self.reel.period * STILLS_PER_LISTING;
                self.log.push(at, Event::Watch { monitor, subjects });
            }
        }
    }
}

fn sums(accounts: &Accounts, units_per_joule: f64) -> [i64; SUMS] {
    let units = |joules: f64| (joules * units_per_joule + 0.5) as i64;
    [
        accounts.generated as i64,
        accounts.delivered as i64,
        accounts.handed_on as i64,
        units(accounts.spent_j),
        units(accounts.ids_j),
        (!accounts.is_running).into(),
    ]
    .map(|number| number.clamp(0, LARGEST_SUMMAND))
}

pub(crate) const fn role_number(role: Role) -> u8 {
    match role {
        Role::Sensor => 0,
        Role::Head => 1,
        Role::Patrol => 2,
    }
}

/// Another mote is given as 2 more than its track, or 1 if it has none. 0 is no mote.
fn states(situation: &Situation, cast: &Cast) -> [i64; STATES] {
    let mote = |mote: RadioId| cast.track_of(mote).map_or(1, |track| i64::from(track) + 2);
    [
        situation.region.into(),
        role_number(situation.role).into(),
        situation.head.map_or(0, mote),
        situation.next_hop.map_or(0, mote),
        situation.tunnel.map_or(0, |attacker| attacker as i64 + 1),
        situation.agent.map_or(0, |from| match from {
            Provenance::Base => 1,
            Provenance::Patrol(patrol) => mote(patrol),
        }),
        (situation.suspicion.clamp(0.0, 1.0) * 100.0) as i64,
    ]
}
