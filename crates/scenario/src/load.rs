//! From a file and its overrides to a plan, step by step.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use motewatch_attack::AttackKind;
use motewatch_base::{Address, AddressBook, RadioId, Seed};
use motewatch_mote::Protocol;
use motewatch_radio::Energy;

use crate::attacks::{self, Block};
use crate::document::Document;
use crate::field::Field;
use crate::names::Directory;
use crate::settings::Settings;
use crate::warnings::warnings;
use crate::wording::{grouped, quoted};
use crate::{Error, Plan, PlannedAttacker, PlannedMote, Survey, checks, limits, placement, text};

/// Where a scenario's text comes from.
#[derive(Clone, Debug)]
pub enum Source {
    File(PathBuf),
    /// It has no folder, so a layout's path is relative to the current one.
    BuiltIn {
        name: &'static str,
        text: &'static str,
    },
}

/// The attacks and detectors that a scenario can name.
#[derive(Clone, Copy, Debug)]
pub struct Registry<'a> {
    pub attacks: &'a [AttackKind],
    /// `"none"` is accepted as well.
    pub detectors: &'a [&'a str],
}

/// A scenario that is ready to run.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub plan: Plan,
    /// Reasons why the results may not be what the user thinks, a sentence each.
    pub warnings: Vec<String>,
    pub survey: Survey,
    /// The names and bytes of the files that, in one folder, give the same plan again:
    /// `scenario.toml`, and a copy of the layout if there is one.
    pub files: Vec<(String, Vec<u8>)>,
}

/// Reads and checks a scenario. Each of the `overrides` is the `KEY=VALUE` of a `--set`.
pub fn load(source: &Source, overrides: &[String], registry: &Registry) -> Result<Scenario, Error> {
    let (name, text) = source.read()?;
    let document = &Document::parse(&name, &text, overrides)?;
    let mut settings = Settings::read(document)?;
    checks::check(&settings, registry.detectors, document)?;
    let blocks = attacks::resolve(&mut settings.attack, registry.attacks, document)?;
    let false_addresses = count_false_addresses(&blocks, document)?;

    let seed = Seed(settings.seed);
    let folder = source.folder().filter(|_| !document.is_overridden("field.layout"));
    let folder = folder.unwrap_or(Path::new(""));
    let mut field = Field::new(&mut settings.field, &settings.radio, seed, folder, document)?;
    let book = AddressBook::new(seed, field.len() + false_addresses);
    check_payload(&settings, book.address(0), document)?;
    let directory = Directory::new(&field.ids);
    let patrols = find_patrols(&settings, &field, &directory, document)?;
    let placed = placement::place(&blocks, &field, &directory, &settings, document)?;

    let (warnings, survey) = (warnings(&settings, &blocks, &field), Survey::of(&field));
    let mut files = vec![("scenario.toml".into(), settings.to_toml()?.into_bytes())];
    files.extend(field.layout_copy.take());
    let patrols = patrols.map(|motes| motes.iter().map(|mote| book.address(mote.0)).collect());
    let plan = Plan {
        seed,
        duration: settings.duration,
        attackers: plan_attackers(&blocks, &placed, book, field.len()),
        motes: plan_motes(field, &settings, book),
        trace: None,
        radio: settings.radio,
        mac: settings.mac,
        latency: settings.mote.latency,
        routing: settings.routing,
        traffic: settings.traffic,
        ids: settings.ids.with_patrol_ids(patrols),
    };
    Ok(Scenario { plan, warnings, survey, files })
}

impl Source {
    /// Its name in messages, and its text.
    pub(crate) fn read(&self) -> Result<(String, Cow<'static, str>), Error> {
        match self {
            Self::BuiltIn { name, text } => Ok((name.to_string(), Cow::Borrowed(text))),
            Self::File(path) => {
                let name = path.display().to_string();
                let (_, text) = text::read(path, limits::SCENARIO_MEGABYTES)
                    .map_err(|why| Error::new(format!("cannot read the scenario {name}: {why}")))?;
                Ok((name, text.into()))
            }
        }
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        match self {
            Self::File(path) => path.parent(),
            Self::BuiltIn { .. } => None,
        }
    }
}

fn count_false_addresses(blocks: &[Block], document: &Document) -> Result<usize, Error> {
    let mut total = 0;
    for block in blocks {
        total += block.count as u64 * u64::from(block.needs.false_addresses);
        if total > limits::FALSE_ADDRESSES {
            let limit = grouped(limits::FALSE_ADDRESSES);
            let error = Error::new(format!("the attackers need more than {limit} false addresses"))
                .remedy("use fewer attackers, or fewer identities for each");
            return Err(block.blame_count(error, document));
        }
    }
    Ok(total as usize)
}

fn check_payload(settings: &Settings, origin: Address, document: &Document) -> Result<(), Error> {
    let payload = settings.traffic.payload.get() as usize;
    let longest = settings.routing.protocol.longest_payload(origin);
    if payload <= longest {
        return Ok(());
    }
    let addresses = if origin.is_short() { "" } else { " and the long addresses of so many motes" };
    let error = Error::new(format!("a payload of {payload} bytes does not fit in a frame"))
        .remedy(format!("the routing protocol's headers{addresses} leave room for {longest}"));
    Err(document.blame(&["traffic.payload"], error))
}

fn find_patrols(
    settings: &Settings,
    field: &Field,
    directory: &Directory,
    document: &Document,
) -> Result<Option<Vec<RadioId>>, Error> {
    let Some(names) = &settings.ids.patrol_ids else { return Ok(None) };
    let patrols = directory.find_distinct(names, "ids.patrol_ids", document)?;
    if let Some(at) = patrols.iter().position(|mote| field.is_sink(mote.index())) {
        let id = quoted(&names[at].0);
        let error = Error::new(format!("mote {id} is a sink, and cannot be a patrol"))
            .remedy("name another mote");
        return Err(document.blame(&[format!("ids.patrol_ids.{at}")], error));
    }
    Ok(Some(patrols))
}

fn plan_motes(mut field: Field, settings: &Settings, book: AddressBook) -> Vec<PlannedMote> {
    let hardware = settings.mote.hardware.into();
    let battery = Energy::from_joules(settings.mote.battery.get());
    let is_static = settings.routing.protocol == Protocol::Static;
    let ids = std::mem::take(&mut field.ids);
    let plan = |(index, id): (usize, String)| PlannedMote {
        id,
        position: field.positions[index],
        is_sink: field.is_sink(index),
        address: book.address(index as u32),
        hardware,
        battery: if field.is_sink(index) { Energy::MAINS } else { battery },
        parent: is_static.then(|| field.static_parent(index as u32)).flatten().map(RadioId),
        motion: Default::default(),
        flows: Vec::new(),
        outages: Vec::new(),
        fades: Vec::new(),
        role: None,
    };
    ids.into_iter().enumerate().map(plan).collect()
}

fn plan_attackers(
    blocks: &[Block],
    placed: &[Vec<RadioId>],
    book: AddressBook,
    motes: usize,
) -> Vec<PlannedAttacker> {
    let mut unused = (motes as u32..).map(|index| book.address(index));
    let mut attackers = Vec::new();
    for (block, motes) in blocks.iter().zip(placed) {
        attackers.extend(motes.chunks(block.motes_each()).map(|motes| PlannedAttacker {
            kind: block.kind.into(),
            keys: block.particular.clone(),
            schedule: block.schedule,
            motes: motes.to_vec(),
            false_addresses: unused.by_ref().take(block.needs.false_addresses as usize).collect(),
        }));
    }
    attackers
}
