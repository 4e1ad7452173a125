//! The rows of a trace.

use std::ops::Range;
use std::time::{Duration, UNIX_EPOCH};

use rustc_hash::FxHashMap;

use crate::layout::table::numbers::parse;
use crate::layout::table::rows::{Row, Rows, Separator};
use crate::layout::{Input, is_among, too_many_motes};
use crate::names::without_zero_fraction;
use crate::wording::quoted;
use crate::{Error, limits};

/// A receiver may count a frame twice, so ratios up to this are taken as 1.
const HIGHEST_RATIO: f64 = 1.1;

pub(super) struct Measurement {
    /// Since 1970.
    pub(super) time: Duration,
    /// The sender and the receiver.
    pub(super) link: [u32; 2],
    /// A bit for each channel, if the row names any.
    pub(super) channels: Option<u64>,
    pub(super) rssi: Option<f32>,
    pub(super) pdr: f32,
}

#[derive(Default)]
pub(super) struct Measurements {
    pub(super) rows: Vec<Measurement>,
    /// The id of each number in a link, and the first row to name it.
    pub(super) motes: Vec<(String, Range<usize>)>,
    /// The channel of each bit.
    pub(super) channels: Vec<u32>,
}

struct Columns {
    time: usize,
    ends: [usize; 2],
    pdr: usize,
    channel: Option<usize>,
    rssi: Option<usize>,
    width: usize,
}

impl Measurements {
    /// Reads from the line of `titles` on.
    pub(super) fn read(input: Input, titles: &str) -> Result<Self, Error> {
        let above = &input.text[..input.span_of(titles).start];
        let offset = above.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let separator = Separator::ALL.into_iter().find(|separator| separator.occurs_in(titles));
        let mut rows = Rows::new(input, offset, separator.unwrap_or(Separator::Comma));
        let mut row = Row::default();
        rows.read(&mut row)?;
        let columns =
            Columns::new(&row).map_err(|error| input.blame(input.span_of(titles), error))?;
        let (mut all, mut numbers) = (Self::default(), FxHashMap::default());
        while rows.read(&mut row)? {
            let blame = |error| input.blame(row.span.clone(), error);
            let measurement = all.measurement(&row, &columns).map_err(blame)?;
            let ends = columns.ends.map(|column| without_zero_fraction(row.cell(column)));
            // A row without one of its ends sums up many links.
            if ends.contains(&"") {
                continue;
            }
            let link = ends.map(|id| {
                numbers.get(id).copied().unwrap_or_else(|| {
                    let number = all.motes.len() as u32;
                    numbers.insert(id.to_owned(), number);
                    all.motes.push((id.into(), row.span.clone()));
                    number
                })
            });
            if all.motes.len() > limits::MOTES as usize {
                return Err(blame(too_many_motes()));
            }
            let measurement = measurement.filter(|_| link[0] != link[1]);
            all.rows.extend(measurement.map(|row| Measurement { link, ..row }));
        }
        Ok(all)
    }

    /// All but its link; `None` if the ratio was not measured.
    fn measurement(&mut self, row: &Row, columns: &Columns) -> Result<Option<Measurement>, Error> {
        row.check_width(columns.width)?;
        let optional = |column: Option<usize>| column.map_or("", |column| row.cell(column));
        let time = row.cell(columns.time);
        let time = since_1970(time).ok_or_else(|| {
            Error::new(format!("cannot read the time {}", quoted(time)))
                .remedy("write it as in `2018-01-31 16:32:22`")
        })?;
        let pdr = match number(row.cell(columns.pdr), "pdr")? {
            Some(pdr @ 0.0..=HIGHEST_RATIO) => pdr.min(1.0) as f32,
            Some(pdr) => {
                return Err(Error::new(format!("a `pdr` of {pdr} is out of range"))
                    .remedy("write a share from 0 to 1, not a percentage"));
            }
            None if row.len() <= columns.pdr => {
                return Err(Error::new("this row ends before its `pdr`")
                    .remedy("complete it, or remove it"));
            }
            None => return Ok(None),
        };
        let rssi = number(optional(columns.rssi), "mean_rssi")?.filter(|_| pdr > 0.0);
        if let Some(rssi) = rssi.filter(|rssi| !(-180.0..=30.0).contains(rssi)) {
            return Err(Error::new(format!("a `mean_rssi` of {rssi} is out of range"))
                .remedy("write dBm, from -180 to 30, or leave the cell empty"));
        }
        let channels = self.channel_bits(optional(columns.channel))?;
        Ok(Some(Measurement {
            time,
            link: [0; 2],
            channels,
            rssi: rssi.map(|dbm| dbm as f32),
            pdr,
        }))
    }

    /// Older traces list several channels in a cell, as in `[11;12]`.
    fn channel_bits(&mut self, cell: &str) -> Result<Option<u64>, Error> {
        let mut bits = None;
        let is_list = cell.starts_with('[');
        for word in
            cell.split(|mark| matches!(mark, '[' | ']' | ';' | ' ') || is_list && mark == ',')
        {
            let Some(channel) = number(word, "channel")? else { continue };
            if channel < 0.0 || channel.fract() != 0.0 {
                return Err(Error::new(format!("{} is not a channel", quoted(word)))
                    .remedy("write its number, or leave the cell empty"));
            }
            let known = self.channels.iter().position(|other| *other == channel as u32);
            let bit = known.unwrap_or(self.channels.len());
            if bit == limits::CHANNELS {
                return Err(Error::new(format!("the trace has more than {bit} channels")));
            }
            self.channels.extend(known.is_none().then_some(channel as u32));
            *bits.get_or_insert(0) |= 1 << bit;
        }
        Ok(bits)
    }
}

impl Columns {
    fn new(titles: &Row) -> Result<Self, Error> {
        let plain = |title: &str| title.replace(['_', '-', ' '], "").to_lowercase();
        let find =
            |names: &[&str]| titles.cells().position(|title| names.contains(&&*plain(title)));
        let need = |names: &[&str]| {
            find(names).ok_or_else(|| {
                Error::new(format!("this link trace has no `{}` column", names[0]))
                    .remedy("K7's columns are `datetime,src,dst,channel,mean_rssi,pdr,tx_count`")
            })
        };
        Ok(Self {
            time: need(&["datetime", "timestamp", "time"])?,
            ends: [need(&["src"])?, need(&["dst"])?],
            pdr: need(&["pdr"])?,
            channel: find(&["channel", "channels"]),
            rssi: find(&["meanrssi", "rssi"]),
            width: titles.len(),
        })
    }
}

/// `None` for the ways in which data frames write a missing value.
fn number(cell: &str, title: &str) -> Result<Option<f64>, Error> {
    if cell.is_empty() || is_among("nan na n/a none null", cell) {
        return Ok(None);
    }
    let value = parse(cell).filter(|value| value.is_finite());
    value
        .map(Some)
        .ok_or_else(|| Error::new(format!("expected a number for `{title}`, not {}", quoted(cell))))
}

/// An ISO 8601 time, with or without a zone.
fn since_1970(cell: &str) -> Option<Duration> {
    let zone_at = cell.rfind(['+', '-']).filter(|at| *at > "2018-01-31".len());
    let (local, zone) = cell.split_at(zone_at.unwrap_or(cell.len()));
    let time =
        humantime::parse_rfc3339_weak(local.trim_end()).ok()?.duration_since(UNIX_EPOCH).ok()?;
    let Some((sign, digits)) = zone.split_at_checked(1) else { return Some(time) };
    let clock: u16 = format!("{:0<4}", digits.replace(':', "")).parse().ok()?;
    let shift = Duration::from_secs(u64::from(clock / 100 * 60 + clock % 100) * 60);
    if sign == "+" { time.checked_sub(shift) } else { time.checked_add(shift) }
}
