//! Cooja simulations (`.csc`): the motes and the radio medium. Firmware and scripts are ignored.

mod xml;

use std::ops::RangeInclusive;

use motewatch_base::{Point, Positive, Share};

use self::xml::Element;
use super::{Disk, Entry, Extra, Input, Layout, Roster};
use crate::wording::quoted;
use crate::{Error, limits};

/// UDGM's own defaults, in metres.
const RANGE: f64 = 50.0;
const INTERFERENCE_RANGE: f64 = 100.0;

pub(super) fn recognises(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

pub(super) fn read(input: Input) -> Result<Layout, Error> {
    let document = Element::document(input)?;
    let root = document.child("simconf").unwrap_or(&document);
    let simulation = root.child("simulation").ok_or_else(|| {
        let error = Error::new("this XML is not a Cooja simulation: it has no `<simulation>`");
        let span = document.children.first().map_or(0..0, |root| root.span(input));
        input.blame(
            span,
            error.remedy("save a `.csc` file from Cooja, or give a table of positions"),
        )
    })?;

    let mut roster = Roster::new(input);
    // Newer files put each mote inside its type.
    let motes = simulation.children.iter().flat_map(|child| match child.name {
        "motetype" => &child.children[..],
        _ => std::slice::from_ref(child),
    });
    for (number, mote) in (1..).zip(motes.filter(|element| element.name == "mote")) {
        roster.add(entry(mote, number, input)?)?;
    }
    if roster.entries.is_empty() {
        let error = Error::new("the simulation has no motes").remedy("add some in Cooja");
        return Err(input.blame(simulation.span(input), error));
    }

    let mut extra = Extra::Nothing;
    if let Some(medium) = simulation.child("radiomedium") {
        match medium.class() {
            "UDGM" | "StandardRadioMedium" => extra = Extra::Disk(disk(medium, input)?),
            other => {
                let warning = format!(
                    "the radio medium {} is not UDGM, so only the positions are used; the \
                     scenario's `[radio]` decides who hears whom",
                    quoted(other)
                );
                roster.warn(&medium.span(input), &warning);
            }
        }
    }
    if let Some(plugin) = root.all("plugin").find(|plugin| plugin.class() == "Mobility") {
        roster.warn(&plugin.span(input), "the Mobility plugin's movements are not read");
    }
    Ok(Layout { extra, ..roster.finish()? })
}

/// A mote with no id gets `number`, as Cooja counts from 1.
fn entry(mote: &Element, number: u32, input: Input) -> Result<Entry, Error> {
    let interfaces = || mote.all("interface_config");
    let place = interfaces().find(|interface| interface.class() == "Position");
    let place = place.map(|place| place.child("pos").unwrap_or(place));
    let coordinate = |axis| {
        let range = -limits::COORDINATE..=limits::COORDINATE;
        place.map_or(Ok(None), |place| number_in(place, axis, range, input))
    };
    let (Some(x), Some(y), z) = (coordinate("x")?, coordinate("y")?, coordinate("z")?) else {
        let error =
            Error::new("this mote has no position").remedy("give it an x and a y, or remove it");
        return Err(input.blame(mote.span(input), error));
    };
    let id = interfaces().find_map(|interface| interface.child("id")).map(|id| id.text.trim());
    Ok(Entry {
        id: Some(id.filter(|id| !id.is_empty()).map_or_else(|| number.to_string(), String::from)),
        position: Point { x, y, z: z.unwrap_or(0.0) },
        is_sink: false,
        span: mote.span(input),
    })
}

fn disk(medium: &Element, input: Input) -> Result<Disk, Error> {
    let share = |name| number_in(medium, name, 0.0..=1.0, input);
    let range = number_in(medium, "transmitting_range", limits::RANGE, input)?;
    let interference_range =
        number_in(medium, "interference_range", 0.0..=*limits::RANGE.end(), input)?;
    Ok(Disk {
        range: Positive::new(range.unwrap_or(RANGE)),
        interference_range: interference_range.unwrap_or(INTERFERENCE_RANGE),
        // The oldest files have one ratio.
        success_tx: Share::new(
            share("success_ratio_tx")?.or(share("success_ratio")?).unwrap_or(1.0),
        ),
        success_rx: Share::new(share("success_ratio_rx")?.unwrap_or(1.0)),
    })
}

fn number_in(
    parent: &Element,
    name: &str,
    range: RangeInclusive<f64>,
    input: Input,
) -> Result<Option<f64>, Error> {
    let Some(element) = parent.child(name) else { return Ok(None) };
    let text = element.text.trim();
    text.parse().ok().filter(|value| range.contains(value)).map(Some).ok_or_else(|| {
        let error = Error::new(format!("`{name}` cannot be {}", quoted(text))).remedy(format!(
            "write a number from {} to {}",
            range.start(),
            range.end()
        ));
        input.blame(element.span(input), error)
    })
}
