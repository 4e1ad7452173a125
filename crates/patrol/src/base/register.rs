//! Enters motes in the map, and says what the map has on an address.

use motewatch_base::{Address, Time};
use motewatch_mote::ids::{Message, Neighbour, Role, Standing};
use rustc_hash::FxHashMap;

use super::map::Place;
use super::organisation::Pending;
use super::{Base, TRIES};
use crate::mail::{Mail, To};
use crate::system::System;

/// Greater distances on the map are all just "far".
pub(crate) const FAR_HOPS: u8 = 5;
/// A mote that has a route registers before the base has denied knowing it this often.
pub(crate) const DENIALS: u8 = 3;
/// Until the network has grown by this much, late motes are watched by the patrols that there are.
const GROWTH_PERCENT: usize = 10;

impl Base {
    pub(super) fn register(
        &mut self,
        now: Time,
        system: &System,
        mail: &mut Mail,
        mote: Address,
        parent: Option<Address>,
        neighbours: Vec<Neighbour>,
    ) {
        let has_office = |role: &&Role| **role != Role::Sensor;
        // One that is known already has rebooted, and forgotten its role.
        let role = self.map.place_of(mote).and_then(|place| self.roles.get(place));
        if let Some(&role) = role.filter(has_office) {
            mail.insist(now, To::Mote(mote), Message::Appoint(role), TRIES);
        }
        let (is_sink, is_late) = (system.sinks.contains(&mote), self.organised_for > 0);
        let is_new = self.map.register(mote, is_sink, parent, neighbours, is_late);
        let is_awaited = system.roles.get(&mote).filter(has_office).is_some();
        let has_grown = self.map.registered * 100 > self.organised_for * (100 + GROWTH_PERCENT);
        if is_new && (is_awaited || has_grown) {
            self.pending = Some(Pending::after_a_lull(now, system.pace, self.pending));
        }
    }

    /// While motes are still registering, "unregistered" would mean nothing.
    pub(super) const fn is_register_complete(&self) -> bool {
        self.pending.is_none()
    }

    pub(super) fn standings(
        &self,
        asker: Place,
        addresses: &[Address],
        is_mobile: bool,
    ) -> Vec<(Address, Standing)> {
        let mut search = self.map.around(asker, u32::from(FAR_HOPS) - 1);
        let mut found = FxHashMap::default();
        let mut standing = |address| {
            let Some(place) = self.map.place_of(address) else { return Standing::Unregistered };
            // Where motes move, any may have become a neighbour.
            if is_mobile {
                found.insert(place, 1);
            }
            while !found.contains_key(&place)
                && let Some((reached, hops)) = search.next()
            {
                found.insert(reached, hops);
            }
            let hops = found.get(&place).map_or(FAR_HOPS, |&hops| hops as u8);
            Standing::Registered { sink: self.map[place].is_sink, hops }
        };
        addresses.iter().map(|&address| (address, standing(address))).collect()
    }
}
