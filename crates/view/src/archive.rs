//! Gets a run's recording back from its folder of results.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use motewatch_base::{Address, Point, RadioId, Seed, Span, Time};
use motewatch_mote::Schedule;
use motewatch_mote::ids::Role;
use motewatch_radio::Energy;
use motewatch_record::{Accounts, AttackerEntry, MoteEntry, Roster, Situation};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::camera::{Camera, Setting};
use crate::events::{Allowance, Event, Name};
use crate::page::{REPORT, data_in};
use crate::recording::Recording;
use crate::stage::Caption;
use crate::stills::Totals;

const MAX_MEGABYTES: u64 = 50;
/// Room for the most motes that a scenario may have.
const MAX_NODES_MEGABYTES: u64 = 500;

#[derive(Debug, thiserror::Error)]
#[error("cannot read `{}`: {cause}", path.display())]
pub struct ArchiveError {
    path: PathBuf,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

/// The recording in the folder's report. If there is none that can be read, the summary and the
/// table of motes still show how the run ended.
pub fn recording_in(folder: &Path) -> Result<Box<RawValue>, ArchiveError> {
    let text = |name| {
        read(folder, name, MAX_MEGABYTES, |bytes| Ok(str::from_utf8(bytes)?.to_owned()))
            .unwrap_or_default()
    };
    if let Some(recording) = recorded(&text(REPORT)) {
        return Ok(recording);
    }
    let (known, summary) = read(folder, "summary.json", MAX_MEGABYTES, |bytes| {
        Ok((serde_json::from_slice(bytes)?, serde_json::from_slice::<Value>(bytes)?))
    })?;
    let nodes: Vec<Node> = read(folder, "nodes.csv", MAX_NODES_MEGABYTES, |bytes| {
        Ok(csv::Reader::from_reader(bytes).deserialize().collect::<Result<_, _>>()?)
    })?;
    let scenario = text("scenario.toml");
    let recording = outline(Caption { scenario, ..Caption::default() }, &known, &nodes, &summary);
    Ok(to_raw_value(&recording.whole()).expect("a recording is plain data"))
}

fn recorded(page: &str) -> Option<Box<RawValue>> {
    #[derive(Deserialize)]
    struct Data {
        run: Box<RawValue>,
    }
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let Data { run } = serde_json::from_str(data_in(page)?).ok()?;
    let Versioned { format } = serde_json::from_str(run.get()).ok()?;
    (format == Recording::FORMAT).then_some(run)
}

fn read<T>(
    folder: &Path,
    name: &str,
    megabytes: u64,
    parse: impl FnOnce(&[u8]) -> Result<T, Box<dyn std::error::Error + Send + Sync>>,
) -> Result<T, ArchiveError> {
    let path = folder.join(name);
    let attempt = || {
        let (mut file, mut bytes) =
            (File::open(&path)?.take(megabytes * 1_000_000 + 1), Vec::new());
        file.read_to_end(&mut bytes)?;
        if file.limit() == 0 {
            return Err(format!("it is over the limit of {megabytes} MB").into());
        }
        parse(&bytes)
    };
    attempt().map_err(|cause| ArchiveError { path, cause })
}

/// The parts of `summary.json` and `nodes.csv` that a map needs.
#[derive(Deserialize)]
struct Summary {
    seed: u64,
    simulated_s: f64,
    detection: Detection,
}

#[derive(Deserialize)]
struct Detection {
    attackers: Vec<Attacker>,
}

#[derive(Deserialize)]
struct Attacker {
    kind: String,
    nodes: Vec<String>,
    first_act_s: Option<f64>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    x: f64,
    y: f64,
    role: String,
    attack: Option<String>,
    generated: u64,
    delivered: u64,
    spent_j: f64,
    ids_j: f64,
    died_s: Option<f64>,
    accused_s: Option<f64>,
    address: String,
}

fn outline(caption: Caption, known: &Summary, nodes: &[Node], summary: &Value) -> Recording {
    let roster = roster(known, nodes);
    let end = moment(known.simulated_s);
    let duration = Some(end.elapsed());
    let setting = Setting { caption, roster: &roster, duration, motions: Vec::new(), trace: None };
    let mut camera = Camera::with(setting, true);
    for (node, mote) in nodes.iter().zip((0..).map(RadioId)) {
        let Some(at) = node.accused_s.map(moment) else { continue };
        let guilty = roster.attackers.iter().position(|it| it.radios.contains(&mote));
        if camera.log.admits(at, Allowance::Verdicts(guilty)) {
            let mote = Some(camera.cast.enlist(mote, &roster));
            let names = vec![Name { address: node.address.clone(), mote }];
            camera.log.push(at, Event::Verdict { by: None, names, guilty: Vec::from_iter(guilty) });
        }
    }
    let accounts = |mote: RadioId| {
        let Node { generated, delivered, spent_j, ids_j, died_s, .. } = nodes[mote.index()];
        let is_running = died_s.is_none();
        Accounts { generated, delivered, handed_on: 0, spent_j, ids_j, is_running }
    };
    let situation = |mote: RadioId| Situation {
        role: match nodes[mote.index()].role.as_str() {
            "head" => Role::Head,
            "patrol" => Role::Patrol,
            _ => Role::Sensor,
        },
        ..Situation::default()
    };
    camera.end();
    camera.expose(end, Totals::default(), accounts, situation);
    camera.recording(summary)
}

fn roster(summary: &Summary, nodes: &[Node]) -> Roster {
    let mote = |node: &Node| MoteEntry {
        id: node.id.clone(),
        position: Point { x: node.x, y: node.y, z: 0.0 },
        is_sink: node.role == "sink",
        address: Address(
            u32::from_str_radix(node.address.trim_start_matches("0x"), 16).unwrap_or(0),
        ),
        // Its size is not on record.
        battery: Energy::MAINS,
    };
    let by_id: BTreeMap<_, _> = nodes.iter().map(|node| &node.id).zip((0..).map(RadioId)).collect();
    let attacker = |attacker: &Attacker| {
        let site = |id: &String| by_id.get(&motewatch_record::as_text(id)).copied();
        let sites: Vec<_> = attacker.nodes.iter().filter_map(site).collect();
        let start = attacker.first_act_s.map_or(Time::NEVER, moment);
        AttackerEntry {
            kind: attacker.kind.clone(),
            schedule: Schedule { start, stop: Time::NEVER, bursts: None },
            radios: sites.iter().copied().filter(|it| nodes[it.index()].attack.is_some()).collect(),
            sites,
        }
    };
    Roster {
        seed: Seed(summary.seed),
        window: Span::ZERO,
        motes: nodes.iter().map(mote).collect(),
        attackers: summary.detection.attackers.iter().map(attacker).collect(),
    }
}

fn moment(seconds: f64) -> Time {
    Time::after(Span::secs(1).scaled(seconds))
}
