//! The addresses that a mote has heard, and what the base has said of them.

use motewatch_base::Address;
use motewatch_mote::ids::{Neighbour, Standing};

use crate::witness::Dealings;

const CAPACITY: usize = 512;
/// The number of frames that a margin is the mean of.
const MEMORY: u8 = 8;
/// The base is not asked again about an address that it has denied knowing this often.
const MOST_DENIALS: u8 = 8;

/// Whether a link this good cannot be this long. Shadowing lets a faint signal come from afar.
pub(crate) fn is_distant(map_hops: u8, margin: f32) -> bool {
    (map_hops >= 3 && margin >= 2.0) || (map_hops >= 2 && margin >= 3.0)
}

#[derive(Debug, Default)]
pub(crate) struct Census {
    /// Sorted by address.
    entries: Vec<Acquaintance>,
    /// Theirs, close together, since every frame that is heard searches them.
    addresses: Vec<Address>,
    /// From then on, those that it first hears are strangers.
    pub(crate) closed: bool,
    frames: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Acquaintance {
    pub(crate) address: Address,
    /// A running mean, in dB above the sensitivity.
    pub(crate) margin: f32,
    samples: u8,
    /// The census's count of frames when it was last heard.
    last_heard: u64,
    /// First heard after the census closed.
    pub(crate) stranger: bool,
    pub(crate) greeted: bool,
    /// It has addressed a frame to this mote.
    pub(crate) is_client: bool,
    pub(crate) standing: Option<Standing>,
    /// How many times running the base has not known it.
    pub(crate) unregistered: u8,
    pub(crate) dealings: Dealings,
}

impl Acquaintance {
    pub(crate) const fn map_hops(&self) -> Option<u8> {
        match self.standing {
            Some(Standing::Registered { hops, .. }) => Some(hops),
            _ => None,
        }
    }

    /// Whether the link has carried enough frames for its margin to be more than a lucky fade.
    pub(crate) const fn is_well_known(&self) -> bool {
        self.samples == MEMORY
    }

    /// Whether the base may yet have something new to say of it.
    pub(crate) const fn is_in_doubt(&self) -> bool {
        self.map_hops().is_none() && self.unregistered < MOST_DENIALS
    }
}

impl Census {
    /// Returns what is known of the sender, unless there is no room to know it.
    #[inline]
    pub(crate) fn hear(&mut self, address: Address, margin: i16) -> Option<&mut Acquaintance> {
        let index = match self.position(address) {
            Ok(index) => index,
            Err(mut index) => {
                if self.entries.len() == CAPACITY {
                    let passers_by = self.entries.iter().enumerate().filter(|(_, it)| !it.greeted);
                    let (stalest, _) = passers_by.min_by_key(|(_, it)| it.last_heard)?;
                    self.entries.remove(stalest);
                    self.addresses.remove(stalest);
                    index -= usize::from(stalest < index);
                }
                let stranger = self.closed;
                let entry = Acquaintance {
                    address,
                    margin: 0.0,
                    samples: 0,
                    last_heard: 0,
                    stranger,
                    greeted: false,
                    is_client: false,
                    standing: None,
                    unregistered: 0,
                    dealings: Dealings::default(),
                };
                if self.entries.len() == self.entries.capacity() {
                    // Entries are most of a mote's memory, and doubling would leave a third unused.
                    self.entries.reserve_exact(4 + self.entries.len() / 4);
                }
                self.entries.insert(index, entry);
                self.addresses.insert(index, address);
                index
            }
        };
        let entry = &mut self.entries[index];
        self.frames += 1;
        entry.last_heard = self.frames;
        entry.samples = (entry.samples + 1).min(MEMORY);
        entry.margin += (f32::from(margin) - entry.margin) / f32::from(entry.samples);
        Some(entry)
    }

    /// It has acknowledged a frame, which bears out what has been heard of the link.
    pub(crate) fn confirm(&mut self, address: Address) {
        if let Ok(index) = self.position(address) {
            self.entries[index].samples = (self.entries[index].samples + 1).min(MEMORY);
        }
    }

    /// A mote that `is_starting` is new for a good reason, and no stranger.
    pub(crate) fn greet(&mut self, address: Address, is_starting: bool) {
        if let Ok(index) = self.position(address) {
            self.entries[index].greeted = true;
            self.entries[index].stranger &= !is_starting;
        }
    }

    pub(crate) fn learn(&mut self, address: Address, standing: Standing) {
        if let Ok(index) = self.position(address) {
            let entry = &mut self.entries[index];
            entry.standing = Some(standing);
            entry.unregistered = match standing {
                Standing::Unregistered => entry.unregistered.saturating_add(1),
                Standing::Registered { .. } => 0,
            };
        }
    }

    /// Strongest first, without the strangers.
    pub(crate) fn neighbours(&self) -> Vec<Neighbour> {
        let neighbour =
            |entry: &Acquaintance| Neighbour { address: entry.address, margin: entry.margin as i8 };
        let mut neighbours: Vec<_> =
            self.entries.iter().filter(|it| !it.stranger).map(neighbour).collect();
        neighbours.sort_by_key(|neighbour| std::cmp::Reverse(neighbour.margin));
        neighbours
    }

    pub(crate) fn get(&self, address: Address) -> Option<&Acquaintance> {
        self.position(address).ok().map(|index| &self.entries[index])
    }

    pub(crate) fn get_mut(&mut self, address: Address) -> Option<&mut Acquaintance> {
        self.position(address).ok().map(|index| &mut self.entries[index])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Acquaintance> {
        self.entries.iter()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Acquaintance> {
        self.entries.iter_mut()
    }

    fn position(&self, address: Address) -> Result<usize, usize> {
        self.addresses.binary_search(&address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_census_forgets_the_stalest_that_never_greeted() {
        let mut census = Census::default();
        for address in (0..=CAPACITY as u32).map(Address) {
            census.hear(address, 5).unwrap();
            census.greet(Address(0), true);
        }
        let is_known = [0, 1, 2, CAPACITY as u32].map(|it| census.get(Address(it)).is_some());
        assert_eq!(is_known, [true, false, true, true]);
    }
}
