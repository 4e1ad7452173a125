//! All that a page knows of one run.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::cast::Mote;
use crate::events::Dated;
use crate::stage::Stage;
use crate::stills::Still;

/// A viewer who comes late catches up in small steps, which take little memory.
const STILLS_AT_ONCE: usize = 12;
const EVENTS_AT_ONCE: usize = 500;

#[derive(Clone, Debug)]
pub struct Recording {
    pub(crate) stage: Arc<Stage>,
    /// The three lists only grow, except that the stills are thinned when this changes.
    pub(crate) period_s: f64,
    pub(crate) motes: Vec<Mote>,
    pub(crate) stills: Vec<Still>,
    pub(crate) events: Vec<Arc<Dated>>,
    /// From when some events are left out.
    pub(crate) abridged_s: Option<f64>,
    /// As `summary.json` would be, were the run to end now.
    pub(crate) summary: Value,
    pub(crate) has_ended: bool,
}

/// How much of a recording a viewer has. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bookmark {
    period_s: f64,
    motes: usize,
    stills: usize,
    events: usize,
}

#[derive(Serialize)]
pub struct Excerpt<'a> {
    format: u32,
    /// With it, the excerpt replaces all that the viewer has.
    stage: Option<&'a Stage>,
    period_s: f64,
    motes: &'a [Mote],
    stills: &'a [Still],
    events: &'a [Arc<Dated>],
    abridged_s: Option<f64>,
    summary: Option<&'a Value>,
    /// If not, more follows at once.
    pub is_up_to_date: bool,
    has_ended: bool,
}

impl Recording {
    pub(crate) const FORMAT: u32 = 1;

    pub(crate) fn whole(&self) -> Excerpt<'_> {
        self.between(Bookmark::default(), self.end())
    }

    /// Some of what comes after `bookmark`, which is moved on past it.
    pub fn excerpt(&self, bookmark: &mut Bookmark) -> Excerpt<'_> {
        let from = if bookmark.period_s == self.period_s { *bookmark } else { Bookmark::default() };
        let end = self.end();
        *bookmark = Bookmark {
            stills: end.stills.min(from.stills + STILLS_AT_ONCE),
            events: end.events.min(from.events + EVENTS_AT_ONCE),
            ..end
        };
        self.between(from, *bookmark)
    }

    fn end(&self) -> Bookmark {
        let (motes, stills, events) = (self.motes.len(), self.stills.len(), self.events.len());
        Bookmark { period_s: self.period_s, motes, stills, events }
    }

    fn between(&self, from: Bookmark, to: Bookmark) -> Excerpt<'_> {
        let is_up_to_date = to == self.end();
        Excerpt {
            format: Self::FORMAT,
            stage: (from.period_s != to.period_s).then_some(&self.stage),
            period_s: self.period_s,
            motes: &self.motes[from.motes..to.motes],
            stills: &self.stills[from.stills..to.stills],
            events: &self.events[from.events..to.events],
            abridged_s: self.abridged_s,
            summary: is_up_to_date.then_some(&self.summary),
            is_up_to_date,
            has_ended: is_up_to_date && self.has_ended,
        }
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::{Address, Point, Seed, Span, Time};
    use motewatch_radio::Energy;
    use motewatch_record::{Accounts, MoteEntry, Roster, Situation};
    use serde_json::to_value;

    use super::*;
    use crate::{Camera, Caption, Setting};

    #[test]
    fn a_viewer_gets_each_still_once_and_starts_over_when_they_are_thinned() {
        let (position, battery) = (Point::default(), Energy::MAINS);
        let sink =
            MoteEntry { id: "0".into(), position, is_sink: true, address: Address(1), battery };
        let roster =
            &Roster { seed: Seed(1), window: Span::ZERO, motes: vec![sink], attackers: vec![] };
        let caption = Caption::default();
        let mut camera =
            Camera::new(Setting { caption, roster, duration: None, motions: vec![], trace: None });
        let (mut bookmark, mut held, mut starts) = (Bookmark::default(), Vec::new(), 0);
        for count in 1..=241 {
            let accounts = |_| Accounts { handed_on: count * count, ..Accounts::default() };
            let at = Time::after(Span::secs(10 * count));
            camera.expose(at, Default::default(), accounts, |_| Situation::default());
            let (recording, mut is_behind) = (camera.recording(&()), count % 40 == 1);
            while is_behind {
                let excerpt = recording.excerpt(&mut bookmark);
                if excerpt.stage.is_some() {
                    (held, starts) = (Vec::new(), starts + 1);
                }
                held.extend_from_slice(excerpt.stills);
                is_behind = !excerpt.is_up_to_date;
                assert_eq!(
                    to_value(&held).unwrap() != to_value(&recording.stills).unwrap(),
                    is_behind
                );
            }
        }
        assert_eq!((held.len(), starts), (120, 2));
    }
}
