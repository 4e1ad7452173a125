//! Each mote's own part of the plan: its hardware, its battery, its readings and its role.

use motewatch_base::{Address, AddressBook, Purpose, RadioId, Seed, Span, Time};
use motewatch_mote::ids::Role;
use motewatch_mote::{Flow, Protocol};
use motewatch_patrol::Overhearing;
use motewatch_radio::Energy;

use crate::document::Document;
use crate::field::Field;
use crate::hardware::Catalogue;
use crate::names::Directory;
use crate::settings::Settings;
use crate::traits::Traits;
use crate::wording::{grouped, quoted};
use crate::{Error, PlannedMote, limits};

/// The motes as the common settings, then the layout, then the `[[motes]]` blocks have them.
pub(crate) fn plan(
    field: &Field,
    directory: &Directory,
    book: AddressBook,
    settings: &mut Settings,
    document: &Document,
) -> Result<Vec<PlannedMote>, Error> {
    let catalogue = Catalogue::new(&mut settings.hardware, settings.mac.wake_interval, document)?;
    let hardware = catalogue
        .find(&settings.mote.hardware)
        .map_err(|error| document.blame(&["mote.hardware"], error))?;
    settings.ids.fill_in(match settings.mac.wake_interval {
        Some(_) => Overhearing::Waking,
        None if hardware.overhears_for_free() => Overhearing::Free,
        None => Overhearing::PerFrame,
    });
    let battery = Energy::from_joules(settings.mote.battery.get());
    let longest_payload = settings.routing.protocol.longest_payload(book.address(0));
    let usual = usual_flow(settings);
    check_payload(usual.payload.into(), longest_payload)
        .map_err(|error| document.blame(&["traffic.payload"], error))?;
    let is_static = settings.routing.protocol == Protocol::Static;
    let plan = |(index, id): (usize, &String)| PlannedMote {
        id: id.clone(),
        position: field.positions[index],
        is_sink: field.is_sink(index),
        address: book.address(index as u32),
        hardware,
        battery: if field.is_sink(index) { Energy::MAINS } else { battery },
        parent: is_static.then(|| field.static_parent(index as u32)).flatten().map(RadioId),
        motion: field.motion(index),
        flows: (!field.is_sink(index) && settings.traffic.flows.is_none())
            .then_some(usual)
            .into_iter()
            .collect(),
        outages: Vec::new(),
        fades: Vec::new(),
        role: None,
    };
    let mut motes: Vec<_> = field.ids.iter().enumerate().map(plan).collect();
    add_pairs(&mut motes, field, settings, document)?;

    let fitter = Fitter { catalogue, battery, longest_payload };
    for (mote, traits, line) in &field.described.motes {
        fitter
            .fit(&mut motes[*mote as usize], traits)
            .map_err(|(_, error)| error.in_file(&format!("{}:{line}", field.described.file)))?;
    }
    for (number, traits) in settings.motes.iter().enumerate() {
        let key = format!("motes.{number}");
        if traits.nodes.is_empty() {
            return Err(document.blame(
                &[key],
                Error::new("this block names no motes").remedy("list them, as in `nodes = [3, 7]`"),
            ));
        }
        for mote in directory.find_distinct(&traits.nodes, &format!("{key}.nodes"), document)? {
            fitter
                .fit(&mut motes[mote.index()], traits)
                .map_err(|(name, error)| document.blame(&[format!("{key}.{name}")], error))?;
        }
    }
    let names = settings.ids.patrol_ids.as_deref().unwrap_or_default();
    for (at, mote) in
        directory.find_distinct(names, "ids.patrol_ids", document)?.into_iter().enumerate()
    {
        make_patrol(&mut motes[mote.index()])
            .map_err(|error| document.blame(&[format!("ids.patrol_ids.{at}")], error))?;
    }
    Ok(motes)
}

/// To any sink, as `[traffic]` has it.
pub(crate) fn usual_flow(settings: &Settings) -> Flow {
    let traffic = &settings.traffic;
    Flow {
        destination: Address::ROOT,
        pattern: traffic.pattern,
        interval: traffic.interval,
        payload: traffic.payload.get() as u8,
        start: Time::after(traffic.start.unwrap_or_default()),
        stop: traffic.stop.map_or(Time::NEVER, Time::after),
    }
}

/// Each reading is held in memory for the `latency`.
pub(crate) fn check_backlog(
    motes: &[PlannedMote],
    latency: Span,
    document: &Document,
) -> Result<(), Error> {
    let held =
        |flow: &Flow| Time::after(latency.min(flow.stop - flow.start)).periods(flow.interval);
    if motes.iter().flat_map(|mote| &mote.flows).map(held).sum::<u64>() <= limits::BACKLOG {
        return Ok(());
    }
    let limit = grouped(limits::BACKLOG);
    let error =
        Error::new(format!("more than {limit} readings would wait for their motes at once"))
            .remedy("shorten `mote.latency`, or lengthen the intervals between readings");
    Err(document.blame(&["mote.latency", "traffic.interval"], error))
}

/// Draws `traffic.flows` pairs. No mote is a source twice until all have been one.
fn add_pairs(
    motes: &mut [PlannedMote],
    field: &Field,
    settings: &Settings,
    document: &Document,
) -> Result<(), Error> {
    let Some(count) = settings.traffic.flows else { return Ok(()) };
    let mut ends: Vec<_> = field
        .reach
        .order
        .iter()
        .map(|&mote| mote as usize)
        .filter(|&mote| !field.is_sink(mote))
        .collect();
    let refusal = match settings.routing.protocol {
        Protocol::Aodv if ends.len() >= 2 => None,
        Protocol::Aodv => Some(
            Error::new("a flow needs two connected motes that are not sinks")
                .remedy("add motes, or remove `flows`"),
        ),
        _ => Some(
            Error::new("only AODV has routes between any two motes")
                .remedy(r#"set `routing.protocol = "aodv"`, or remove `flows`"#),
        ),
    };
    if let Some(error) = refusal {
        return Err(document.blame(&["traffic.flows", "routing.protocol"], error));
    }
    let mut random = Seed(settings.seed).stream(Purpose::Flows, 0);
    ends.sort_unstable();
    random.shuffle(&mut ends);
    for source in (0..ends.len()).cycle().take(count.get() as usize) {
        let other = (source + 1 + random.below(ends.len() as u64 - 1) as usize) % ends.len();
        let destination = motes[ends[other]].address;
        motes[ends[source]].flows.push(Flow { destination, ..usual_flow(settings) });
    }
    Ok(())
}

struct Fitter {
    catalogue: Catalogue,
    /// For a mote that is taken off the mains.
    battery: Energy,
    longest_payload: usize,
}

impl Fitter {
    /// An error comes with the name of the trait at fault. Sinks keep their mains power.
    fn fit(&self, mote: &mut PlannedMote, traits: &Traits) -> Result<(), (&'static str, Error)> {
        if let Some(name) = &traits.hardware {
            mote.hardware = self.catalogue.find(name).map_err(|error| ("hardware", error))?;
        }
        if traits.battery.is_some_and(|joules| !limits::BATTERY.contains(&joules.get())) {
            let (least, most) = limits::BATTERY.into_inner();
            let remedy = format!("give from {least:e} to {most:e} joules");
            return Err(("battery", Error::new("this battery is out of range").remedy(remedy)));
        }
        let battery = traits.battery.map(|joules| Energy::from_joules(joules.get()));
        mote.battery = match traits.mains {
            _ if mote.is_sink => Energy::MAINS,
            Some(true) => Energy::MAINS,
            Some(false) if mote.battery == Energy::MAINS => battery.unwrap_or(self.battery),
            _ => battery.unwrap_or(mote.battery),
        };
        if traits.interval.is_some_and(|interval| interval < limits::SHORTEST_INTERVAL) {
            let remedy = format!(
                "give at least {}, or set `silent` for no readings",
                limits::SHORTEST_INTERVAL
            );
            return Err(("interval", Error::new("this interval is too short").remedy(remedy)));
        }
        let payload = traits.payload.map(|bytes| bytes.get() as u8);
        check_payload(payload.unwrap_or(0).into(), self.longest_payload)
            .map_err(|error| ("payload", error))?;
        mote.flows.retain(|_| traits.silent != Some(true));
        for flow in &mut mote.flows {
            (flow.interval, flow.payload) =
                (traits.interval.unwrap_or(flow.interval), payload.unwrap_or(flow.payload));
        }
        match traits.patrol {
            Some(true) => make_patrol(mote).map_err(|error| ("patrol", error))?,
            Some(false) => mote.role = Some(Role::Sensor),
            None => {}
        }
        Ok(())
    }
}

fn make_patrol(mote: &mut PlannedMote) -> Result<(), Error> {
    if mote.is_sink {
        return Err(Error::new(format!(
            "mote {} is a sink, and cannot be a patrol",
            quoted(&mote.id)
        ))
        .remedy("name another mote"));
    }
    mote.role = Some(Role::Patrol);
    Ok(())
}

fn check_payload(payload: usize, longest: usize) -> Result<(), Error> {
    if payload <= longest {
        return Ok(());
    }
    let error = Error::new(format!("a payload of {payload} bytes does not fit in a frame"));
    Err(error.remedy(format!(
        "the routing protocol's headers, with this many motes' addresses, leave room for {longest}"
    )))
}
