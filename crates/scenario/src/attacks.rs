//! The `[[attack]]` blocks: the keys that all kinds share, and the hand-over of the rest.

use motewatch_attack::{AttackKind, Needs};
use motewatch_base::{Finite, Point, Span, Time};
use motewatch_mote::Schedule;
use motewatch_mote::ids::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checks::{at_least, check_exclusive_keys, stops_too_soon, within};
use crate::document::Document;
use crate::names::Name;
use crate::settings::MoteCount;
use crate::{Error, limits, wording};

const COMMON_KEYS: [&str; 9] =
    ["kind", "count", "nodes", "near", "placement", "start", "stop", "on", "off"];

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct AttackSettings {
    /// Which attack.
    kind: Option<String>,
    /// How many attackers, or tunnels. By default 1.
    count: Option<MoteCount<0>>,
    /// The attackers' ids, in place of `count`. A tunnel's ends come in pairs.
    nodes: Option<Vec<Name>>,
    /// In place of `count`: the motes nearest to these points, each an x and a y.
    #[schemars(length(max = limits::POSITIONS))]
    near: Option<Vec<[Finite; 2]>>,
    /// Which motes attackers are drawn from. By default relays; a liar, patrols.
    placement: Option<Placement>,
    /// When the attack comes on.
    start: Span,
    /// When it ends. By default with the run.
    stop: Option<Span>,
    /// With `off`, makes the attack intermittent: how long each turn lasts.
    on: Option<Span>,
    /// With `on`: how long each pause lasts.
    off: Option<Span>,
    /// The kind reads these itself; serde's `flatten` would lose every key's place in the file.
    #[serde(flatten, skip_deserializing)]
    #[schemars(skip)]
    particular: toml::Table,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Placement {
    /// Motes that others would route through.
    Relay,
    /// Any mote that reaches a sink.
    Random,
    /// A mote that the base is made to appoint a patrol.
    Patrol,
    /// A mote that the base is made to appoint a cluster head.
    Head,
}

impl Placement {
    pub(crate) const fn role(self) -> Option<Role> {
        match self {
            Self::Patrol => Some(Role::Patrol),
            Self::Head => Some(Role::Head),
            Self::Relay | Self::Random => None,
        }
    }
}

impl Default for AttackSettings {
    fn default() -> Self {
        Self {
            kind: None,
            count: None,
            nodes: None,
            near: None,
            placement: None,
            start: Span::minutes(10),
            stop: None,
            on: None,
            off: None,
            particular: toml::Table::new(),
        }
    }
}

/// A checked block, whose motes are still to be chosen.
pub(crate) struct Block {
    /// Its dotted key, such as `attack.0`.
    pub(crate) key: String,
    pub(crate) kind: &'static str,
    pub(crate) particular: toml::Table,
    pub(crate) needs: Needs,
    pub(crate) schedule: Schedule,
    pub(crate) placement: Placement,
    /// Empty if its motes are to be drawn.
    pub(crate) named: Vec<Name>,
    /// Empty unless its motes are those nearest to points.
    pub(crate) near: Vec<Point>,
    /// Attackers, named or drawn.
    pub(crate) count: usize,
}

impl Block {
    pub(crate) fn motes_each(&self) -> usize {
        motes_each(self.needs)
    }

    pub(crate) fn blame_count(&self, error: Error, document: &Document) -> Error {
        let key = &self.key;
        document.blame(&[format!("{key}.count"), format!("{key}.nodes"), key.clone()], error)
    }
}

fn motes_each(needs: Needs) -> usize {
    if needs.tunnel.is_some() { 2 } else { 1 }
}

/// Checks each block and fills in its defaults.
pub(crate) fn resolve(
    blocks: &mut [AttackSettings],
    kinds: &[AttackKind],
    document: &Document,
) -> Result<Vec<Block>, Error> {
    if blocks.len() > limits::ATTACK_BLOCKS {
        let limit = wording::grouped(limits::ATTACK_BLOCKS);
        let error = Error::new(format!("more than {limit} attack blocks"))
            .remedy("give one block many attackers, with `count` or `nodes`");
        return Err(document.blame(&[format!("attack.{}", limits::ATTACK_BLOCKS)], error));
    }
    let mut points = 0;
    for (at, block) in blocks.iter().enumerate() {
        points += block.near.as_ref().map_or(0, Vec::len);
        if points > limits::POSITIONS {
            let limit = wording::grouped(limits::POSITIONS);
            let error = Error::new(format!("more than {limit} points in `near`"))
                .remedy("name the motes, with `nodes`");
            return Err(document.blame(&[format!("attack.{at}.near")], error));
        }
    }
    let numbered = blocks.iter_mut().enumerate();
    numbered.map(|(at, block)| block.resolve(format!("attack.{at}"), kinds, document)).collect()
}

impl AttackSettings {
    fn resolve(
        &mut self,
        key: String,
        kinds: &[AttackKind],
        document: &Document,
    ) -> Result<Block, Error> {
        let kind = self.find_kind(&key, kinds, document)?;
        let needs;
        (needs, self.particular) = read_particular_keys(kind, &key, document)?;
        check_exclusive_keys(&key, document)?;
        let placement = *self.placement.get_or_insert(if needs.office {
            Placement::Patrol
        } else {
            Placement::Relay
        });
        if needs.office && placement.role().is_none() {
            let error = Error::new(format!("a {} has to be a patrol or a cluster head", kind.name))
                .remedy(r#"set `placement` to "patrol" or "head""#);
            return Err(document.blame(&[format!("{key}.placement")], error));
        }
        let near: Vec<_> = self
            .near
            .iter()
            .flatten()
            .map(|[x, y]| Point { x: x.get(), y: y.get(), z: 0.0 })
            .collect();
        for at in near.iter().flat_map(|point| [point.x, point.y]) {
            let range = -limits::COORDINATE..=limits::COORDINATE;
            within(&format!("{key}.near"), Some(at), range, " (metres)", document)?;
        }
        let count = match self.nodes.as_ref().map(Vec::len).or(self.near.as_ref().map(Vec::len)) {
            None => self.count.get_or_insert(MoteCount::new(1)).get() as usize,
            Some(listed) if listed % motes_each(needs) == 0 => listed / motes_each(needs),
            Some(_) => {
                let error = Error::new("a tunnel has two ends")
                    .remedy("list the ends in pairs, as in `nodes = [17, 40]`");
                return Err(document.blame(&[format!("{key}.nodes"), format!("{key}.near")], error));
            }
        };
        Ok(Block {
            kind: kind.name,
            particular: self.particular.clone(),
            needs,
            schedule: self.schedule(&key, document)?,
            placement,
            near,
            named: self.nodes.clone().unwrap_or_default(),
            count,
            key,
        })
    }

    fn find_kind<'k>(
        &self,
        key: &str,
        kinds: &'k [AttackKind],
        document: &Document,
    ) -> Result<&'k AttackKind, Error> {
        let names: Vec<_> = kinds.iter().map(|kind| kind.name).collect();
        let Some(name) = &self.kind else {
            let error = Error::new("this attack has no `kind`")
                .remedy(format!("set `kind` to one of: {}", names.join(", ")));
            return Err(document.blame(&[key], error));
        };
        kinds.iter().find(|kind| kind.name == name).ok_or_else(|| {
            document.blame(&[format!("{key}.kind")], wording::unknown("attack", name, &names))
        })
    }

    fn schedule(&self, key: &str, document: &Document) -> Result<Schedule, Error> {
        if let Some(stop) = self.stop.filter(|stop| *stop <= self.start) {
            return Err(stops_too_soon(key, self.start, stop, document));
        }
        let turns = [format!("{key}.on"), format!("{key}.off")];
        at_least(&turns[0], self.on, Span::millis(1), document)?;
        at_least(&turns[1], self.off, Span::millis(1), document)?;
        if self.on.is_some() != self.off.is_some() {
            let error = Error::new("`on` and `off` go together")
                .remedy(r#"give both, as in `on = "1m"` and `off = "2m"`, or neither"#);
            return Err(document.blame(&turns, error));
        }
        Ok(Schedule {
            start: Time::after(self.start),
            stop: self.stop.map_or(Time::NEVER, Time::after),
            bursts: self.on.zip(self.off),
        })
    }
}

fn read_particular_keys(
    kind: &AttackKind,
    key: &str,
    document: &Document,
) -> Result<(Needs, toml::Table), Error> {
    let explain = |message: &str| wording::reworded(message, &COMMON_KEYS);
    let mut given: toml::Table = document.read(key, explain)?.unwrap_or_default();
    given.retain(|name, _| !COMMON_KEYS.contains(&name));
    let complaint = match kind.parse(given.clone()) {
        Ok((attack, resolved)) => return Ok((attack.needs(), resolved)),
        Err(complaint) => complaint,
    };
    let (message, error) = (complaint.message(), explain(complaint.message()));
    if let Some(name) = wording::unknown_key(message) {
        return Err(document.blame_name(key, name, error));
    }
    // The kind's error has no place. The key at fault is the one that draws it when given alone.
    let culprit = given.into_iter().find(|entry| {
        let alone = kind.parse(toml::Table::from_iter([entry.clone()]));
        alone.is_err_and(|other| other.message() == message)
    });
    let place = culprit.map_or_else(|| key.to_owned(), |(name, _)| format!("{key}.{name}"));
    Err(document.blame(&[place], error))
}
