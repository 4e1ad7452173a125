//! What each column holds, going by its title.

use super::numbers::is_number;
use super::rows::Row;
use crate::Error;
use crate::traits::Column;
use crate::wording::{clipped, quoted};

/// For each meaning, its titles in groups of falling preference, without spaces or punctuation.
type Titles = &'static [&'static [&'static str]];

const ID: Titles = &[
    &["id", "nodeid", "moteid", "sensorid", "deviceid", "identifier"],
    &["node", "mote", "sensor", "device"],
    &["name", "nodename", "motename", "label", "hostname"],
    &["no", "nr", "num", "number", "nodeno", "nodenumber", "index"],
    &["eui64", "eui", "mac", "macaddress", "address", "addr", "uid"],
];
const X: Titles = &[&["x", "posx", "xpos", "xcoord", "coordx"], &["easting", "east"]];
const Y: Titles = &[&["y", "posy", "ypos", "ycoord", "coordy"], &["northing", "north"]];
const Z: Titles = &[
    &["z", "posz", "zpos", "zcoord", "coordz"],
    &["height"],
    &["altitude", "alt", "elevation", "elev", "ele"],
];
const ROLE: Titles =
    &[&["role", "noderole"], &["sink", "issink"], &["type", "nodetype", "motetype", "kind"]];
const LONGITUDE: Titles = &[
    &["longitude", "lon", "long", "lng"],
    &["longitudedeg", "londeg", "longitudedegrees", "decimallongitude", "gpslongitude", "gpslon"],
];
const LATITUDE: Titles = &[
    &["latitude", "lat"],
    &["latitudedeg", "latdeg", "latitudedegrees", "decimallatitude", "gpslatitude", "gpslat"],
];

/// Words that add nothing to a title, as in "Position X in m".
const FILLERS: [&str; 8] =
    ["pos", "position", "coord", "coordinate", "loc", "location", "axis", "in"];

/// In bytes. What follows says nothing of a column's meaning.
const LONGEST_TITLE: usize = 200;

/// Each unit's spellings, and how many of it make how many metres.
const UNITS: [(&[&str], Unit); 5] = [
    (&["m", "metre", "metres", "meter", "meters"], Unit::METRE),
    (&["cm"], Unit { count: 100.0, metres: 1.0 }),
    (&["mm"], Unit { count: 1000.0, metres: 1.0 }),
    (&["km"], Unit { count: 1.0, metres: 1000.0 }),
    (&["ft", "feet"], Unit { count: 10_000.0, metres: 3048.0 }),
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Unit {
    count: f64,
    metres: f64,
}

impl Unit {
    pub(crate) const METRE: Self = Self { count: 1.0, metres: 1.0 };

    fn named(word: &str) -> Option<Self> {
        UNITS.iter().find(|(spellings, _)| spellings.contains(&word)).map(|(_, unit)| *unit)
    }

    pub(crate) fn to_metres(self, length: f64) -> f64 {
        length * self.metres / self.count
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub(crate) column: usize,
    pub(crate) unit: Unit,
}

#[derive(Debug)]
pub(crate) struct Columns {
    pub(crate) id: Option<usize>,
    /// x and y, and z if there is one.
    pub(crate) axes: Vec<Axis>,
    pub(crate) role: Option<usize>,
    pub(crate) traits: Vec<(usize, Column)>,
    pub(crate) width: usize,
    /// Whether x is the longitude and y the latitude.
    pub(crate) in_degrees: bool,
}

impl Columns {
    /// Each axis, and what messages call it.
    pub(crate) fn named_axes(&self) -> impl Iterator<Item = (Axis, &'static str)> {
        let names =
            if self.in_degrees { ["longitude", "latitude", "altitude"] } else { ["x", "y", "z"] };
        self.axes.iter().copied().zip(names)
    }
}

/// A row that names an x and a y column, or else a longitude and a latitude.
pub(crate) struct Header {
    titles: Vec<Title>,
    plane: [usize; 2],
    in_degrees: bool,
}

struct Title {
    text: String,
    /// Its words that matter, in lower case and run together.
    name: String,
    /// What it has in brackets, or a unit among its words.
    unit: Option<String>,
}

impl Header {
    pub(crate) fn new(titles: &[impl AsRef<str>]) -> Option<Self> {
        let titles: Vec<_> = titles.iter().map(|title| Title::new(title.as_ref())).collect();
        let first = |meaning| matching(&titles, meaning).first().copied();
        let metres = first(X).zip(first(Y));
        let plane = metres.or_else(|| first(LONGITUDE).zip(first(LATITUDE)))?.into();
        Some(Self { titles, plane, in_degrees: metres.is_none() })
    }

    /// Whether `titles` make a header. The usual ones are told at a glance, as JSON asks for each mote.
    pub(crate) fn names_a_place(titles: &[impl AsRef<str>]) -> bool {
        let has = |name| titles.iter().any(|title| title.as_ref() == name);
        has("x") && has("y") || Self::new(titles).is_some()
    }

    pub(crate) fn width(&self) -> usize {
        self.titles.len()
    }

    /// Takes the units from `row`, if that is what it has under x and y.
    pub(crate) fn adopt_units(&mut self, row: &Row) -> bool {
        let unit = |column| {
            let title = Title::new(row.cell(column));
            title.unit.filter(|_| title.name.is_empty())
        };
        let names_degrees = |cell: &str| cell.to_lowercase().contains("deg") || cell.contains('°');
        let is_unit = |column| match self.in_degrees {
            true => names_degrees(row.cell(column)) && !row.cell(column).contains(char::is_numeric),
            false => unit(column).is_some(),
        };
        let has_units = self.plane.into_iter().all(is_unit);
        if has_units {
            for (column, title) in self.titles.iter_mut().enumerate() {
                title.unit = unit(column).or(title.unit.take());
            }
        }
        has_units
    }

    /// Whether `row` has numbers where this header puts x and y.
    pub(crate) fn fits(&self, row: &Row) -> bool {
        self.plane.iter().all(|&column| is_number(row.cell(column)))
    }

    pub(crate) fn has_only_known_titles(&self) -> bool {
        let known = [ID, X, Y, Z, LONGITUDE, LATITUDE, ROLE].concat().concat();
        self.titles.iter().all(|title| known.contains(&title.name.as_str()))
    }

    pub(crate) fn columns(&self) -> Result<Columns, Error> {
        let mut axes = Vec::new();
        let in_degrees = self.in_degrees;
        for meaning in if in_degrees { [LONGITUDE, LATITUDE, Z] } else { [X, Y, Z] } {
            if let Some(column) = self.find(meaning)? {
                let is_angle = in_degrees && meaning != Z;
                let unit = if is_angle { Unit::METRE } else { self.titles[column].unit()? };
                axes.push(Axis { column, unit });
            }
        }
        let (id, role) = (self.find(ID)?, self.find(ROLE)?);
        let mut traits = Vec::new();
        for (at, title) in self.titles.iter().enumerate() {
            traits.extend(
                Column::titled(&title.name, title.unit.as_deref())?.map(|column| (at, column)),
            );
        }
        Ok(Columns { id, axes, role, traits, width: self.width(), in_degrees })
    }

    fn find(&self, meaning: Titles) -> Result<Option<usize>, Error> {
        match matching(&self.titles, meaning)[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            [one, other, ..] => {
                let [one, other] = [one, other].map(|column| quoted(&self.titles[column].text));
                let message = format!("both {one} and {other} may be the {}", meaning[0][0]);
                Err(Error::new(message).remedy("rename or remove one of these columns"))
            }
        }
    }
}

/// The columns that have a title from the best group that any has.
fn matching(titles: &[Title], meaning: Titles) -> Vec<usize> {
    let columns = |group: &&[&str]| -> Vec<_> {
        (0..titles.len()).filter(|&column| group.contains(&titles[column].name.as_str())).collect()
    };
    meaning.iter().map(columns).find(|found| !found.is_empty()).unwrap_or_default()
}

impl Title {
    fn new(text: &str) -> Self {
        let text = clipped(text, LONGEST_TITLE);
        let lower = text.to_lowercase();
        let (outside, bracketed) = lower.split_once(['(', '[']).unwrap_or((&lower, ""));
        let (units, name): (Vec<_>, Vec<_>) =
            words(outside).partition(|word| Unit::named(word).is_some());
        let unit = words(bracketed).last().or(units.last().copied()).or_else(|| {
            // Inches, whose name is also a filler.
            bracketed.starts_with("in").then_some("in")
        });
        // At the start, `%` marks a comment.
        let unit = unit.or(lower.trim_start_matches('%').contains('%').then_some("%"));
        Self { text: text.into(), name: name.concat(), unit: unit.map(String::from) }
    }

    fn unit(&self) -> Result<Unit, Error> {
        self.unit.as_deref().map_or(Some(Unit::METRE), Unit::named).ok_or_else(|| {
            Error::new(format!("unknown unit in {}", quoted(&self.text)))
                .remedy("give lengths in m, cm, mm, km or ft")
        })
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty() && !FILLERS.contains(word))
}
