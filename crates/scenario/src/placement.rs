//! Chooses the motes that attackers run on or stand beside.

use motewatch_base::{Address, Point, Purpose, RadioId, Seed, Stream};
use motewatch_radio::Space;
use rustc_hash::FxHashSet;

use crate::attacks::{Block, Placement};
use crate::document::Document;
use crate::field::Field;
use crate::graph::UNREACHED;
use crate::names::Directory;
use crate::routes::Routes;
use crate::settings::Settings;
use crate::wording::{grouped, quoted};
use crate::{Error, PlannedMote};

/// The motes' worth of traffic that makes a relay a busy one.
const BUSY: f64 = 3.0;
/// How many pairs of ends are tried for one tunnel before the longest of them has to do.
const TUNNEL_TRIES: usize = 1_000;

/// The motes of each block, with a tunnel's ends in pairs.
pub(crate) fn place(
    blocks: &[Block],
    field: &Field,
    directory: &Directory,
    motes: &[PlannedMote],
    settings: &Settings,
    document: &Document,
) -> Result<Vec<Vec<RadioId>>, Error> {
    let mut placed = find_named(blocks, field, directory, document)?;
    let mut taken: Vec<_> = (0..field.len()).map(|mote| field.is_sink(mote)).collect();
    for mote in placed.iter().flatten() {
        taken[mote.index()] = true;
    }
    check_room(blocks.iter().filter(|block| block.named.is_empty()), &taken, document)?;
    place_near_points(blocks, &mut placed, field, &mut taken, document)?;
    let is_drawn =
        |block: &Block| block.named.is_empty() && block.near.is_empty() && block.count > 0;
    let flow_ends = flow_ends(motes);

    let seed = Seed(settings.seed);
    let routes = blocks
        .iter()
        .any(|block| is_drawn(block) && follows_routes(block))
        .then(|| Routes::forecast(field, settings.routing.protocol, &settings.radio, seed))
        .transpose()
        .map_err(|crowding| crowding.explain(document))?;
    for ((number, block), chosen) in (0..).zip(blocks).zip(&mut placed) {
        if is_drawn(block) {
            let random = seed.stream(Purpose::Placement, number);
            let routes = routes.as_ref().filter(|_| follows_routes(block));
            let mut draw =
                Draw { field, motes, flow_ends: &flow_ends, routes, taken: &mut taken, random };
            *chosen = match block.needs.tunnel {
                Some(_) => draw.tunnels(block, settings.radio.range.get()),
                None => draw.attackers(block),
            };
        }
    }
    Ok(placed)
}

/// The motes that send to one another under `traffic.flows`.
fn flow_ends(motes: &[PlannedMote]) -> FxHashSet<Address> {
    let pairs = motes
        .iter()
        .flat_map(|mote| mote.flows.iter().map(|flow| [mote.address, flow.destination]));
    pairs.filter(|pair| pair[1] != Address::ROOT).flatten().collect()
}

/// Takes the free mote nearest to each of the blocks' points, as seen from above.
fn place_near_points(
    blocks: &[Block],
    placed: &mut [Vec<RadioId>],
    field: &Field,
    taken: &mut [bool],
    document: &Document,
) -> Result<(), Error> {
    let Some(first) = blocks.iter().find(|block| !block.near.is_empty()) else { return Ok(()) };
    if field.trace.is_some() {
        let error =
            Error::new("a link trace has no positions").remedy("name the motes, with `nodes`");
        return Err(document.blame(&[format!("{}.near", first.key)], error));
    }
    let space = Space::new(field.positions.iter().map(|at| Point { z: 0.0, ..*at }));
    let mut nearest = |point: &Point| {
        // The last spans the greatest field.
        let mut radii = (0..34).map(|doublings| (1_u64 << doublings) as f64);
        let (mote, _) = radii.find_map(|radius| {
            let free = space.within(*point, radius).filter(|(mote, _)| !taken[*mote as usize]);
            free.min_by(|one, other| one.1.total_cmp(&other.1).then(one.0.cmp(&other.0)))
        })?;
        taken[mote as usize] = true;
        Some(RadioId(mote))
    };
    for (block, chosen) in blocks.iter().zip(placed) {
        chosen.extend(block.near.iter().filter_map(&mut nearest));
    }
    Ok(())
}

fn follows_routes(block: &Block) -> bool {
    block.placement == Placement::Relay || block.needs.least_depth > 1
}

fn find_named(
    blocks: &[Block],
    field: &Field,
    directory: &Directory,
    document: &Document,
) -> Result<Vec<Vec<RadioId>>, Error> {
    let mut compromised = vec![false; field.len()];
    let find = |block: &Block| {
        let key = format!("{}.nodes", block.key);
        let motes = directory.find(&block.named, &key, document)?;
        for (at, mote) in motes.iter().enumerate() {
            let (fault, remedy) = if at % block.motes_each() == 1 && motes[at - 1] == *mote {
                ("is both ends of a tunnel", "name two motes that are far apart")
            } else if block.needs.hidden {
                continue;
            } else if field.is_sink(mote.index()) {
                ("is a sink, and sinks are trusted", "name another mote")
            } else if std::mem::replace(&mut compromised[mote.index()], true) {
                ("is already an attacker", "name another mote: each runs one attack")
            } else {
                continue;
            };
            let error = Error::new(format!("mote {} {fault}", quoted(&field.ids[mote.index()])));
            return Err(document.blame(&[format!("{key}.{at}")], error.remedy(remedy)));
        }
        Ok(motes)
    };
    blocks.iter().map(find).collect()
}

fn check_room<'a>(
    drawn: impl Iterator<Item = &'a Block>,
    taken: &[bool],
    document: &Document,
) -> Result<(), Error> {
    let mut free = taken.iter().filter(|taken| !**taken).count();
    for block in drawn {
        let needed = block.count * block.motes_each();
        free = free.checked_sub(needed).ok_or_else(|| {
            let (needed, free) = (grouped(needed), grouped(free));
            let error = Error::new(format!(
                "more attackers than motes: this attack needs {needed}, and sinks and other \
                 attacks leave {free}"
            ));
            block.blame_count(error.remedy("lower `count`, or use a larger field"), document)
        })?;
    }
    Ok(())
}

/// The drawing of one block's motes.
struct Draw<'a> {
    field: &'a Field,
    motes: &'a [PlannedMote],
    /// They are drawn last, so that the same readings count with and without the attack.
    flow_ends: &'a FxHashSet<Address>,
    routes: Option<&'a Routes>,
    taken: &'a mut [bool],
    random: Stream,
}

impl Draw<'_> {
    fn attackers(&mut self, block: &Block) -> Vec<RadioId> {
        let mut pool = self.suitable(block);
        let draw = |_| {
            let mote = self.sample(&mut pool);
            self.take(mote)
        };
        (0..block.count).map(draw).collect()
    }

    fn tunnels(&mut self, block: &Block, range: f64) -> Vec<RadioId> {
        let (mut pools, ranges_apart) = match block.placement {
            // Flows between pairs have no more use for a short cut to a sink than for any other.
            Placement::Relay if self.flow_ends.is_empty() => (self.shallowest_and_deepest(), 4.0),
            _ => ([self.suitable(block), self.suitable(block)], 3.0),
        };
        (0..block.count).flat_map(|_| self.tunnel(&mut pools, ranges_apart * range)).collect()
    }

    /// An end from each pool, `length` or more apart if such a pair turns up.
    fn tunnel(&mut self, [near, far]: &mut [Pool; 2], length: f64) -> [RadioId; 2] {
        let (mut longest, mut ends) = (-1.0, [0; 2]);
        for _ in 0..TUNNEL_TRIES {
            let pair = [self.sample(near), self.sample(far)];
            let length_squared = self.field.separation_squared(pair);
            if length_squared > longest {
                (longest, ends) = (length_squared, pair);
            }
            if longest >= length * length {
                break;
            }
        }
        let first = self.take(ends[0]);
        let second = if ends[0] == ends[1] { self.sample(far) } else { ends[1] };
        [first, self.take(second)]
    }

    fn suitable(&self, block: &Block) -> Pool {
        const GRADES: usize = 6;
        let relays = self.routes.filter(|_| block.placement == Placement::Relay);
        self.pool(|mote, depth| {
            let traffic = relays.map(|of| (of.sure_traffic[mote], of.likely_traffic[mote]));
            let grade = match traffic {
                Some((BUSY.., _)) => 0,
                Some((1.0.., _)) => 1,
                Some((_, BUSY..)) => 2,
                Some((_, 1.0..)) => 3,
                Some((_, likely)) if likely > 0.0 => 4,
                _ => 5,
            };
            let grade = match (block.placement.role(), self.motes[mote].role) {
                (None, _) => grade,
                (wanted, fixed) if wanted == fixed => 0,
                (_, fixed) => 1 + usize::from(fixed.is_some()),
            };
            if depth < block.needs.least_depth { GRADES + grade } else { grade }
        })
    }

    /// For a short cut: motes next to a sink, and motes in the deepest quarter of the network.
    fn shallowest_and_deepest(&self) -> [Pool; 2] {
        let reached = self.depths().iter().copied().filter(|depth| *depth != UNREACHED);
        let deepest = reached.max().unwrap_or(0);
        let deep = deepest - deepest / 4;
        [
            self.pool(|_, depth| depth as usize),
            self.pool(|_, depth| deep.saturating_sub(depth) as usize),
        ]
    }

    /// All motes but the sinks: those that reach one by rising `rank`, then the others. Taken motes
    /// stay in, so that one block's motes move only if another block names the very same.
    fn pool(&self, rank: impl Fn(usize, u32) -> usize) -> Pool {
        let (mut tiers, mut stranded) = (Vec::new(), Vec::new());
        for (mote, &depth) in self.depths().iter().enumerate() {
            if depth == UNREACHED || self.flow_ends.contains(&self.motes[mote].address) {
                stranded.push(mote as u32);
            } else if depth > 0 {
                let rank = rank(mote, depth);
                tiers.resize_with(tiers.len().max(rank + 1), Vec::new);
                tiers[rank].push(mote as u32);
            }
        }
        tiers.push(stranded);
        tiers.reverse();
        Pool { tiers }
    }

    fn depths(&self) -> &[u32] {
        self.routes.map_or(&self.field.reach.depths, |routes| &routes.depths)
    }

    /// A free mote, uniform over the best tier that has any.
    fn sample(&mut self, pool: &mut Pool) -> u32 {
        loop {
            let tier = pool.tiers.last_mut().expect("room for every attacker has been checked");
            if tier.is_empty() {
                pool.tiers.pop();
                continue;
            }
            let at = self.random.below(tier.len() as u64) as usize;
            if !self.taken[tier[at] as usize] {
                return tier[at];
            }
            tier.swap_remove(at);
        }
    }

    fn take(&mut self, mote: u32) -> RadioId {
        self.taken[mote as usize] = true;
        RadioId(mote)
    }
}

/// Candidates in tiers, the best last.
struct Pool {
    tiers: Vec<Vec<u32>>,
}
