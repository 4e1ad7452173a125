//! All that a page knows of one run.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::cast::Mote;
use crate::events::Dated;
use crate::stage::Stage;
use crate::stills::Still;

#[derive(Clone, Debug)]
pub struct Recording {
    pub(crate) stage: Arc<Stage>,
    /// The three lists only grow, except that the stills are thinned when this changes.
    pub(crate) period_s: f64,
    pub(crate) motes: Vec<Mote>,
    pub(crate) stills: Vec<Still>,
    pub(crate) events: Vec<Dated>,
    /// From when some events are left out.
    pub(crate) abridged_s: Option<f64>,
    /// As `summary.json` would be, were the run to end now.
    pub(crate) summary: Value,
    pub(crate) has_ended: bool,
}

/// How much of a recording a viewer has. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bookmark {
    period_s: f64,
    motes: usize,
    stills: usize,
    events: usize,
}

#[derive(Serialize)]
struct Excerpt<'a> {
    format: u32,
    /// With it, the excerpt replaces all that the viewer has.
    stage: Option<&'a Stage>,
    period_s: f64,
    motes: &'a [Mote],
    stills: &'a [Still],
    events: &'a [Dated],
    abridged_s: Option<f64>,
    summary: &'a Value,
    has_ended: bool,
}

impl Recording {
    pub(crate) const FORMAT: u32 = 1;

    pub(crate) fn whole(&self) -> impl Serialize {
        self.excerpt(&mut Bookmark::default())
    }

    /// What comes after `bookmark`, which is moved to the end.
    pub fn excerpt<'a>(&'a self, bookmark: &mut Bookmark) -> impl Serialize + use<'a> {
        let Self { period_s, abridged_s, has_ended, .. } = *self;
        let (motes, stills, events) = (self.motes.len(), self.stills.len(), self.events.len());
        let before = std::mem::replace(bookmark, Bookmark { period_s, motes, stills, events });
        let starts_over = before.period_s != period_s;
        let from = if starts_over { Bookmark::default() } else { before };
        Excerpt {
            format: Self::FORMAT,
            stage: starts_over.then_some(&self.stage),
            period_s,
            motes: &self.motes[from.motes..],
            stills: &self.stills[from.stills..],
            events: &self.events[from.events..],
            abridged_s,
            summary: &self.summary,
            has_ended,
        }
    }
}
