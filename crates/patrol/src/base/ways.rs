//! The routes between the base and a mote.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::Way;
use motewatch_mote::ids::Message;

use super::Base;
use super::map::Place;
use crate::mail::{Mail, To};
use crate::system::System;

/// Every mote is shown its way home within this.
const SHOWING: Span = Span::secs(80);

impl Base {
    /// Takes turns between the routing protocol's way, which follows changes but can be led astray,
    /// and the map's, which can do neither. So a letter that is repeated tries both. An urgent one
    /// has a `turn` of its own, and starts with the map's.
    pub(crate) fn way_to(&mut self, mote: Address, turn: Option<u8>) -> Way {
        let by_map = self.map.place_of(mote).and_then(|place| {
            self.map[place].letters_sent += 1;
            let turn = turn.map_or(self.map[place].letters_sent, u32::from);
            turn.is_multiple_of(2).then(|| self.way_by_map(place))?
        });
        by_map.unwrap_or(Way::Down(mote))
    }

    /// From the nearest sink.
    pub(super) fn way_by_map(&self, to: Place) -> Option<Way> {
        if self.dispatcher.through_base {
            return None;
        }
        let mut search = self.map.routes_from(to);
        let (sink, _) = search.find(|&(place, _)| self.map[place].is_sink)?;
        Some(Way::Along(search.way_back(sink).into()))
    }

    /// Only where routes are found on demand: the other protocols bring the base's letters by source
    /// routes, which show the way back.
    pub(super) fn show_ways_home(&mut self, now: Time, system: &System, mail: &mut Mail) {
        if system.routes_on_demand && system.holds_trials() {
            let newcomers = std::mem::replace(&mut self.shown, self.map.places().end)..self.shown;
            let motes = newcomers.filter(|&it| self.map[it].can_serve());
            for way in motes.filter_map(|place| self.way_by_map(place)) {
                mail.post_within(now, SHOWING, To::Way(way), Message::WayHome);
            }
        }
    }
}
