//! The `[[fault]]` blocks: harmless trouble.

use motewatch_base::{Positive, Purpose, RadioId, Seed, Span, Time};
use motewatch_mote::Flow;
use motewatch_radio::Fade;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checks::{at_least, check_exclusive_keys, within};
use crate::document::Document;
use crate::names::{Directory, Name};
use crate::settings::MoteCount;
use crate::wording::grouped;
use crate::{Error, PlannedMote, limits};

/// The keys that only some kinds have, those kinds, and the same in words.
pub(crate) const KEYS_OF_KINDS: [(&str, &[Kind], &str); 3] = [
    ("duration", &[Kind::Reboot, Kind::Fade, Kind::Burst], "a reboot, a fade or a burst"),
    ("loss", &[Kind::Fade], "a fade"),
    ("interval", &[Kind::Burst], "a burst"),
];

/// In dB.
const MOST_LOSS: f64 = 200.0;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FaultSettings {
    /// What happens.
    kind: Kind,
    /// How many motes, drawn at random. By default 1.
    count: Option<MoteCount<0>>,
    /// The motes' ids, in place of `count`.
    nodes: Option<Vec<Name>>,
    /// When it happens. By default after 20 minutes.
    pub(crate) at: Option<Span>,
    /// Of a reboot, a fade or a burst. By default 5 s, 2 minutes and 1 minute.
    duration: Option<Span>,
    /// Of a fade, in dB. By default 10.
    #[schemars(range(max = MOST_LOSS))]
    loss: Option<Positive>,
    /// Between the extra readings of a burst. By default a tenth of the usual.
    interval: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// The mote stops for good.
    Fail,
    /// It is off for a while, and starts again knowing nothing.
    Reboot,
    /// It is off until `at`.
    Join,
    /// All its links are weaker for a while.
    Fade,
    /// It takes extra readings for a while.
    Burst,
}

/// What a fault does to each of its motes.
enum Effect {
    Outage(Time, Time),
    Fade(Fade),
    Burst { start: Time, stop: Time, interval: Span },
}

/// Where faults may strike.
pub(crate) struct Victims<'a> {
    pub(crate) motes: &'a mut [PlannedMote],
    pub(crate) directory: &'a Directory<'a>,
    /// A draw leaves these alone, as it does sinks.
    pub(crate) attackers: FxHashSet<RadioId>,
    /// What a mote that has no flow sends in a burst.
    pub(crate) usual_flow: Flow,
}

/// Checks each block, fills in its defaults, and enters its effects in its motes' plans.
pub(crate) fn inflict(
    faults: &mut [FaultSettings],
    victims: Victims,
    seed: Seed,
    document: &Document,
) -> Result<(), Error> {
    let mut struck = 0;
    for (number, fault) in faults.iter_mut().enumerate() {
        let key = format!("fault.{number}");
        let effect = fault.effect(&key, victims.usual_flow.interval, document)?;
        let motes = fault.motes(&key, &victims, seed, number, document)?;
        struck += motes.len();
        if struck > limits::FAULTS {
            let error = Error::new(format!(
                "the faults strike more than {} times",
                grouped(limits::FAULTS)
            ));
            return Err(document.blame(&[key], error.remedy("use fewer")));
        }
        for mote in motes {
            let mote = &mut victims.motes[mote.index()];
            match effect {
                Effect::Outage(off, on) => mote.outages.push((off, on)),
                Effect::Fade(fade) => mote.fades.push(fade),
                Effect::Burst { .. } if mote.is_sink => {}
                Effect::Burst { start, stop, interval } => {
                    let usual = mote.flows.first().copied().unwrap_or(victims.usual_flow);
                    mote.flows.push(Flow { start, stop, interval, ..usual });
                }
            }
        }
    }
    victims.motes.iter_mut().for_each(|mote| merge(&mut mote.outages));
    Ok(())
}

impl FaultSettings {
    fn effect(
        &mut self,
        key: &str,
        usual_interval: Span,
        document: &Document,
    ) -> Result<Effect, Error> {
        let path = |name: &str| format!("{key}.{name}");
        for (name, kinds, of_kinds) in KEYS_OF_KINDS {
            if document.get(&path(name)).is_some() && !kinds.contains(&self.kind) {
                let error =
                    Error::new(format!("only {of_kinds} has a `{name}`")).remedy("remove it");
                return Err(document.blame(&[path(name)], error));
            }
        }
        at_least(&path("duration"), self.duration, Span::millis(100), document)?;
        at_least(&path("interval"), self.interval, limits::SHORTEST_INTERVAL, document)?;
        within(&path("loss"), self.loss.map(Positive::get), 0.0..=MOST_LOSS, " (dB)", document)?;
        let at = Time::after(*self.at.get_or_insert(Span::minutes(20)));
        let mut until = |usual| at + *self.duration.get_or_insert(usual);
        Ok(match self.kind {
            Kind::Fail => Effect::Outage(at, Time::NEVER),
            Kind::Join => Effect::Outage(Time::ZERO, at),
            Kind::Reboot => Effect::Outage(at, until(Span::secs(5))),
            Kind::Fade => {
                let loss_db = self.loss.get_or_insert(Positive::new(10.0)).get();
                Effect::Fade(Fade { from: at, until: until(Span::minutes(2)), loss_db })
            }
            Kind::Burst => {
                let interval = *self
                    .interval
                    .get_or_insert((usual_interval / 10).max(limits::SHORTEST_INTERVAL));
                Effect::Burst { start: at, stop: until(Span::minutes(1)), interval }
            }
        })
    }

    fn motes(
        &mut self,
        key: &str,
        victims: &Victims,
        seed: Seed,
        number: usize,
        document: &Document,
    ) -> Result<Vec<RadioId>, Error> {
        check_exclusive_keys(key, document)?;
        if let Some(names) = &self.nodes {
            return victims.directory.find_distinct(names, &format!("{key}.nodes"), document);
        }
        let count = self.count.get_or_insert(MoteCount::new(1)).get() as usize;
        let is_eligible = |mote: &RadioId| {
            !victims.motes[mote.index()].is_sink && !victims.attackers.contains(mote)
        };
        let eligible =
            (0..victims.motes.len() as u32).map(RadioId).filter(is_eligible).take(count).count();
        if eligible < count {
            let error = Error::new(format!(
                "this fault needs {} motes, and sinks and attackers leave {}",
                grouped(count),
                grouped(eligible)
            ));
            return Err(document
                .blame(&[format!("{key}.count"), key.to_owned()], error.remedy("lower `count`")));
        }
        let (mut random, mut drawn) =
            (seed.stream(Purpose::Faults, number as u64), FxHashSet::default());
        let draws =
            std::iter::repeat_with(|| RadioId(random.below(victims.motes.len() as u64) as u32));
        Ok(draws.filter(|mote| is_eligible(mote) && drawn.insert(*mote)).take(count).collect())
    }
}

/// Puts `outages` in order and apart.
fn merge(outages: &mut Vec<(Time, Time)>) {
    outages.retain(|(off, on)| off < on);
    outages.sort_unstable();
    outages.dedup_by(|(off, on), (_, earlier_on)| {
        let touches = off <= earlier_on;
        if touches {
            *earlier_on = (*on).max(*earlier_on);
        }
        touches
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outages_that_touch_become_one() {
        let second = |count| Time::after(Span::secs(count));
        let outages = [(50, 60), (0, 0), (10, 20), (30, 40), (20, 35), (31, 32)];
        let mut outages = outages.map(|(off, on)| (second(off), second(on))).to_vec();
        merge(&mut outages);
        assert_eq!(outages, [(second(10), second(40)), (second(50), second(60))]);
    }
}
