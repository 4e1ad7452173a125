//! From a file and its overrides to a plan, step by step.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use motewatch_attack::AttackKind;
use motewatch_base::{AddressBook, Purpose, RadioId, Seed, Span};
use motewatch_mote::ids::Role;
use motewatch_mote::{Protocol, pace};
use motewatch_patrol::DetectorKind;
use rustc_hash::FxHashSet;

use crate::attacks::{self, Block};
use crate::document::Document;
use crate::faults::{self, Victims};
use crate::field::Field;
use crate::names::Directory;
use crate::settings::Settings;
use crate::warnings::warnings;
use crate::wording::grouped;
use crate::{
    Error, Plan, PlannedAttacker, PlannedMote, Survey, checks, crowding, limits, model, motes,
    placement, text,
};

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
    pub detectors: &'a [DetectorKind],
}

/// A scenario that is ready to run.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub plan: Plan,
    /// Reasons why the results may not be what the user thinks, a sentence each.
    pub warnings: Vec<String>,
    pub survey: Survey,
    /// The names and bytes of the files that, in one folder, give the same plan again:
    /// `scenario.toml`, and copies of the layout and the model if there are any.
    pub files: Vec<(String, Vec<u8>)>,
}

/// Reads and checks a scenario. Each of the `overrides` is the `KEY=VALUE` of a `--set`.
pub fn load(source: &Source, overrides: &[String], registry: &Registry) -> Result<Scenario, Error> {
    let (name, text) = source.read()?;
    let document = &Document::parse(&name, &text, overrides)?;
    let mut settings = Settings::read(document)?;
    checks::check(&settings, registry.detectors, document)?;
    settings.fill_in();
    let blocks = attacks::resolve(&mut settings.attack, registry.attacks, document)?;
    let false_addresses = count_false_addresses(&blocks, document)?;

    let seed = Seed(settings.seed);
    let folder_of =
        |key| source.folder().filter(|_| !document.is_overridden(key)).unwrap_or(Path::new(""));
    let model = model::read(&mut settings, registry.detectors, folder_of("ids.model"), document)?;
    let (model, model_copy) = model.map(|model| (model.text, model.copy)).unzip();
    let folder = folder_of("field.layout");
    let mut field = Field::new(&mut settings.field, &mut settings.radio, seed, folder, document)?;
    let (radio, duration) = (&settings.radio, settings.duration);
    crowding::check_journeys(
        &field.positions,
        field.scripted_motions(),
        duration,
        radio,
        document,
    )?;
    let book = AddressBook::new(seed, field.len() + false_addresses);
    let directory = Directory::new(&field.ids);
    let mut motes = motes::plan(&field, &directory, book, &mut settings, document)?;
    settle_refresh(&mut settings, &field);
    let placed = placement::place(&blocks, &field, &directory, &motes, &settings, document)?;
    if field.trace.is_none() {
        crowding::check_attackers(&blocks, &placed, &field.positions, &settings.radio, document)?;
    }
    let attackers = plan_attackers(&blocks, &placed, &mut motes, book, seed);
    let victims = Victims {
        usual_flow: motes::usual_flow(&settings),
        motes: &mut motes,
        directory: &directory,
        attackers: placed.iter().flatten().copied().collect(),
    };
    faults::inflict(&mut settings.fault, victims, seed, document)?;
    motes::check_backlog(&motes, settings.mote.latency, document)?;

    let (warnings, survey) = (warnings(&settings, &blocks, &field), Survey::of(&field));
    let mut files = vec![("scenario.toml".into(), settings.to_toml()?.into_bytes())];
    files.extend(field.layout_copy.take().into_iter().chain(model_copy));
    let is_patrol = |mote: &&PlannedMote| mote.role == Some(Role::Patrol);
    let patrols = settings
        .ids
        .patrol_ids
        .as_ref()
        .map(|_| motes.iter().filter(is_patrol).map(|it| it.address).collect());
    let plan = Plan {
        seed,
        duration: settings.duration,
        stop_at_first_death: settings.stop_at_first_death,
        attackers,
        trace: field.trace.clone(),
        motes,
        radio: settings.radio,
        mac: settings.mac,
        latency: settings.mote.latency,
        routing: settings.routing,
        traffic: settings.traffic,
        ids: settings.ids.with_patrol_ids(patrols),
        model,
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
                if text.matches(['[', '{', '.']).nth(limits::TABLE_MARKS).is_some() {
                    let limit = grouped(limits::TABLE_MARKS);
                    let error =
                        Error::new(format!("this file has more than {limit} brackets and dots"))
                            .remedy("give single motes their settings in a layout's columns");
                    return Err(error.in_file(&name));
                }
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

/// By default the sources around each sink take turns, so that there is a flood every ten seconds.
fn settle_refresh(settings: &mut Settings, field: &Field) {
    if settings.routing.protocol == Protocol::Aodv {
        let sources = settings
            .traffic
            .flows
            .map_or(field.len() / field.sinks.len(), |flows| flows.get() as usize);
        let turn = (Span::secs(10) * pace(settings.mac.wake_interval).pow(3))
            .max(settings.traffic.interval);
        settings
            .routing
            .route_refresh
            .get_or_insert((turn * sources.max(6) as u64).min(Span::LIMIT));
    }
}

/// Stolen addresses count towards the limit, but need no room in the address book.
fn count_false_addresses(blocks: &[Block], document: &Document) -> Result<usize, Error> {
    let (mut forged, mut stolen) = (0, 0);
    for block in blocks {
        forged += block.count as u64 * u64::from(block.needs.false_addresses);
        stolen += block.count as u64 * u64::from(block.needs.stolen_addresses);
        if forged + stolen > limits::FALSE_ADDRESSES {
            let limit = grouped(limits::FALSE_ADDRESSES);
            let error = Error::new(format!("the attackers need more than {limit} false addresses"))
                .remedy("use fewer attackers, or fewer identities for each");
            return Err(block.blame_count(error, document));
        }
    }
    Ok(forged as usize)
}

/// Also gives the attackers that need one their role.
fn plan_attackers(
    blocks: &[Block],
    placed: &[Vec<RadioId>],
    motes: &mut [PlannedMote],
    book: AddressBook,
    seed: Seed,
) -> Vec<PlannedAttacker> {
    let mut unused = (motes.len() as u32..).map(|index| book.address(index));
    let mut victims = Vec::new();
    if blocks.iter().any(|block| block.needs.stolen_addresses > 0) {
        let compromised: FxHashSet<_> = placed.iter().flatten().map(|mote| mote.index()).collect();
        victims.extend(
            (0..motes.len())
                .filter(|it| !motes[*it].is_sink && !compromised.contains(it))
                .map(|it| motes[it].address),
        );
        seed.stream(Purpose::Placement, u64::MAX).shuffle(&mut victims);
    }
    let (most_stolen, mut victims) = (victims.len(), victims.into_iter().cycle());
    let mut attackers = Vec::new();
    for (block, chosen) in blocks.iter().zip(placed) {
        for mote in chosen {
            motes[mote.index()].role = block.placement.role().or(motes[mote.index()].role);
        }
        attackers.extend(chosen.chunks(block.motes_each()).map(|ends| {
            let forged = unused.by_ref().take(block.needs.false_addresses as usize);
            let stolen =
                victims.by_ref().take(most_stolen.min(block.needs.stolen_addresses as usize));
            PlannedAttacker {
                kind: block.kind.into(),
                keys: block.particular.clone(),
                schedule: block.schedule,
                motes: ends.to_vec(),
                false_addresses: forged.chain(stolen).collect(),
            }
        }));
    }
    attackers
}
