//! Judges each verdict against what the attackers have done so far.

use std::collections::BTreeMap;

use motewatch_base::{Act, Address, RadioId, Span, Time};
use motewatch_mote::ids::Subject;
use rustc_hash::FxHashMap;

use crate::roster::Roster;
use crate::summary::{AttackScore, AttackerScore};

/// An attacker that has done this much counts as active even if it is never caught.
const ACTS_TO_BE_ACTIVE: u64 = 10;
/// An attacker is contained if it does no harm in this last stretch of its attack.
const CONTAINMENT: Span = Span::minutes(5);

#[derive(Debug)]
pub(crate) struct Court {
    records: Vec<Record>,
    attacker_of: FxHashMap<RadioId, usize>,
    mote_of: FxHashMap<Address, RadioId>,
    forged: FxHashMap<Address, Vec<usize>>,
    /// The tunnels that have carried each link, lower address first.
    tunnelled: FxHashMap<(Address, Address), Vec<usize>>,
    pub(crate) named: FxHashMap<RadioId, Named>,
    pub(crate) false_verdicts: u64,
}

#[derive(Clone, Debug, Default)]
struct Record {
    /// When its attack starts and ends.
    from: Time,
    until: Time,
    acts: u64,
    first_act: Option<Time>,
    detected: Option<Time>,
    last_harm: Option<Time>,
    entrusted: u64,
    packets: u64,
    packets_flagged: u64,
    verdicts: u64,
}

/// A mote that a verdict has named.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Named {
    pub(crate) first: Time,
    pub(crate) wrongly: bool,
    /// It is honest, but an attacker has used its address.
    pub(crate) as_collateral: bool,
}

impl Court {
    pub(crate) fn new(roster: &Roster) -> Self {
        let attackers = || roster.attackers.iter();
        Self {
            records: attackers()
                .map(|it| Record {
                    from: it.schedule.start,
                    until: it.schedule.stop,
                    ..Record::default()
                })
                .collect(),
            attacker_of: attackers()
                .enumerate()
                .flat_map(|(index, it)| it.radios.iter().map(move |&radio| (radio, index)))
                .collect(),
            mote_of: roster
                .motes
                .iter()
                .zip(0..)
                .map(|(mote, id)| (mote.address, RadioId(id)))
                .collect(),
            forged: FxHashMap::default(),
            tunnelled: FxHashMap::default(),
            named: FxHashMap::default(),
            false_verdicts: 0,
        }
    }

    pub(crate) fn attacker_of(&self, radio: RadioId) -> Option<usize> {
        self.attacker_of.get(&radio).copied()
    }

    pub(crate) fn mote_of(&self, address: Address) -> Option<RadioId> {
        self.mote_of.get(&address).copied()
    }

    /// The first attacker to have used `address` as its own.
    pub(crate) fn forger_of(&self, address: Address) -> Option<usize> {
        self.forged.get(&address)?.first().copied()
    }

    /// The tunnels that have carried a link, if any has.
    pub(crate) fn tunnels_of(&self, a: Address, b: Address) -> Option<&[usize]> {
        self.tunnelled.get(&(a.min(b), a.max(b))).map(Vec::as_slice)
    }

    pub(crate) fn sent(&mut self, at: Time, radio: RadioId, act: Act, source: Address) {
        self.act(at, radio);
        if act == Act::FalseAddress {
            let attacker = self.attacker_of[&radio];
            add_once(self.forged.entry(source).or_default(), attacker);
        }
    }

    pub(crate) fn carried(&mut self, tunnel_end: RadioId, a: Address, b: Address) {
        let attacker = self.attacker_of[&tunnel_end];
        add_once(self.tunnelled.entry((a.min(b), a.max(b))).or_default(), attacker);
    }

    pub(crate) fn dropped(&mut self, at: Time, radio: RadioId) {
        self.act(at, radio);
        self.record(radio).harm(at);
    }

    pub(crate) fn count_packets(&mut self, attacker: usize, frames: u32, flagged: bool) {
        let record = &mut self.records[attacker];
        record.packets += u64::from(frames);
        record.packets_flagged += u64::from(frames) * u64::from(flagged);
    }

    pub(crate) fn entrusted(&mut self, at: Time, radio: RadioId) {
        let record = self.record(radio);
        record.entrusted += u64::from(record.first_act.is_some());
        record.harm(at);
    }

    /// The attackers that make a verdict on `subject` true, as things stand.
    pub(crate) fn guilty(&self, subject: Subject) -> Vec<usize> {
        match subject {
            Subject::Address(address) => self.answering_for(address).collect(),
            Subject::Link(a, b) => match self.tunnels_of(a, b) {
                Some(tunnels) => tunnels.to_vec(),
                // An attacker is not found out by cutting a link to some other attacker itself.
                None => [b, a]
                    .map(|end| self.answering_for(end).collect::<Vec<_>>())
                    .into_iter()
                    .find(|guilty| !guilty.is_empty())
                    .unwrap_or_default(),
            },
        }
    }

    pub(crate) fn verdict(&mut self, at: Time, subject: Subject) {
        let ends = match subject {
            Subject::Address(address) => [address; 2],
            Subject::Link(a, b) => [a, b],
        };
        let guilty = self.guilty(subject);
        for &attacker in &guilty {
            self.records[attacker].detected.get_or_insert(at);
            self.records[attacker].verdicts += 1;
        }
        self.false_verdicts += u64::from(guilty.is_empty());
        for mote in ends.iter().filter_map(|address| self.mote_of.get(address)) {
            let is_guilty = self.attacker_of.get(mote).is_some_and(|it| guilty.contains(it));
            let wrongly = guilty.is_empty();
            let as_collateral = !wrongly
                && matches!(subject, Subject::Address(_))
                && !self.attacker_of.contains_key(mote);
            if is_guilty || wrongly || as_collateral {
                let named =
                    self.named.entry(*mote).or_insert(Named { first: at, wrongly, as_collateral });
                named.wrongly |= wrongly;
                named.as_collateral |= as_collateral;
            }
        }
    }

    pub(crate) fn true_verdicts(&self) -> Vec<u64> {
        self.records.iter().map(|record| record.verdicts).collect()
    }

    pub(crate) fn scores(
        &self,
        roster: &Roster,
        end: Time,
        destroyed_by: &FxHashMap<RadioId, u64>,
    ) -> Vec<AttackerScore> {
        let score = |(entry, record): (&crate::AttackerEntry, &Record)| {
            let active = record.acts >= ACTS_TO_BE_ACTIVE || record.detected.is_some();
            AttackerScore {
                kind: entry.kind.clone(),
                nodes: entry
                    .sites
                    .iter()
                    .map(|site| roster.motes[site.index()].id.clone())
                    .collect(),
                active,
                contained: active
                    && record.last_harm.is_none_or(|at| at + CONTAINMENT < record.until.min(end)),
                first_act_s: record.first_act.map(Time::as_secs),
                delay_s: record
                    .detected
                    .zip(record.first_act)
                    .map(|(caught, first)| (caught - first).as_secs()),
                hostile_acts: record.acts,
                packets: record.packets,
                packets_flagged: record.packets_flagged,
                readings_captured: record.entrusted,
                readings_destroyed: entry
                    .radios
                    .iter()
                    .filter_map(|radio| destroyed_by.get(radio))
                    .sum(),
            }
        };
        roster.attackers.iter().zip(&self.records).map(score).collect()
    }

    /// The attackers of whom it would be true to name `address`.
    fn answering_for(&self, address: Address) -> impl Iterator<Item = usize> {
        let owner = self.mote_of(address).and_then(|mote| self.attacker_of(mote));
        let owner = owner.filter(|&attacker| self.records[attacker].first_act.is_some());
        owner.into_iter().chain(self.forged.get(&address).into_iter().flatten().copied())
    }

    pub(crate) fn act(&mut self, at: Time, radio: RadioId) {
        let record = self.record(radio);
        record.acts += 1;
        record.first_act.get_or_insert(at);
    }

    fn record(&mut self, radio: RadioId) -> &mut Record {
        &mut self.records[self.attacker_of[&radio]]
    }
}

impl Record {
    fn harm(&mut self, at: Time) {
        if (self.from..=self.until).contains(&at) {
            self.last_harm = Some(at);
        }
    }
}

fn add_once(attackers: &mut Vec<usize>, attacker: usize) {
    if !attackers.contains(&attacker) {
        attackers.push(attacker);
    }
}

pub(crate) fn by_attack(attackers: &[AttackerScore]) -> BTreeMap<String, AttackScore> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for attacker in attackers {
        kinds.entry(attacker.kind.clone()).or_default().push(attacker);
    }
    let score = |group: Vec<&AttackerScore>| {
        let total = |of: fn(&AttackerScore) -> u64| group.iter().map(|it| of(it)).sum();
        let mut delays: Vec<f64> = group.iter().filter_map(|it| it.delay_s).collect();
        delays.sort_by(f64::total_cmp);
        let count = delays.len();
        AttackScore {
            attackers: group.len() as u64,
            active: total(|it| it.active.into()),
            detected: count as u64,
            contained: total(|it| it.contained.into()),
            median_delay_s: (count > 0)
                .then(|| delays[(count - 1) / 2].midpoint(delays[count / 2])),
            hostile_acts: total(|it| it.hostile_acts),
            packets: total(|it| it.packets),
            packets_flagged: total(|it| it.packets_flagged),
            readings_captured: total(|it| it.readings_captured),
            readings_destroyed: total(|it| it.readings_destroyed),
        }
    };
    kinds.into_iter().map(|(kind, group)| (kind, score(group))).collect()
}

#[cfg(test)]
mod tests {
    use motewatch_base::{Point, Seed};
    use motewatch_mote::Schedule;

    use super::*;
    use crate::{AttackerEntry, MoteEntry};

    const MOTE: RadioId = RadioId(1);
    const TUNNEL_END: RadioId = RadioId(5);
    const FORGED: Address = Address(99);

    /// Five motes whose addresses are their ids; mote 1 attacks, and radios 5 and 6 are a tunnel.
    fn roster() -> Roster {
        let mote = |id: u32| MoteEntry {
            id: id.to_string(),
            position: Point::default(),
            is_sink: id == 0,
            address: Address(id),
            battery: motewatch_radio::Energy::MAINS,
        };
        let schedule = Schedule { start: Time::ZERO, stop: Time::NEVER, bursts: None };
        let attacker = |kind: &str, radios| AttackerEntry {
            kind: kind.into(),
            schedule,
            radios,
            sites: vec![],
        };
        Roster {
            seed: Seed(1),

            window: Span::secs(10),
            motes: (0..5).map(mote).collect(),
            attackers: vec![
                attacker("sybil", vec![MOTE]),
                attacker("wormhole", vec![TUNNEL_END, RadioId(6)]),
            ],
        }
    }

    fn second(count: u64) -> Time {
        Time::after(Span::secs(count))
    }

    fn scores(court: &Court) -> Vec<AttackerScore> {
        court.scores(&roster(), second(1000), &FxHashMap::default())
    }

    fn wrongly_named(court: &Court) -> Vec<u32> {
        (0..5).filter(|&id| court.named.get(&RadioId(id)).is_some_and(|it| it.wrongly)).collect()
    }

    #[test]
    fn an_attacker_named_before_it_acts_is_wrongly_accused() {
        let mut court = Court::new(&roster());
        court.verdict(second(5), Subject::Address(Address(1)));
        court.dropped(second(6), MOTE);
        assert_eq!((scores(&court)[0].delay_s, wrongly_named(&court)), (None, vec![1]));
    }

    #[test]
    fn naming_a_forged_address_detects_its_forger_from_its_first_act() {
        let mut court = Court::new(&roster());
        court.sent(second(10), MOTE, Act::FalseAddress, FORGED);
        court.verdict(second(40), Subject::Address(FORGED));
        court.verdict(second(90), Subject::Address(FORGED));
        assert_eq!((scores(&court)[0].delay_s, scores(&court)[0].active), (Some(30.0), true));
        assert!(wrongly_named(&court).is_empty());
    }

    #[test]
    fn a_stolen_address_makes_its_owner_collateral() {
        let mut court = Court::new(&roster());
        court.sent(second(10), MOTE, Act::FalseAddress, Address(2));
        court.verdict(second(20), Subject::Address(Address(2)));
        assert!(court.named[&RadioId(2)].as_collateral);
        assert_eq!((scores(&court)[0].delay_s, wrongly_named(&court)), (Some(10.0), vec![]));
    }

    #[test]
    fn a_tunnel_answers_for_its_links_but_not_for_the_addresses_that_it_replays() {
        let mut court = Court::new(&roster());
        court.sent(second(10), TUNNEL_END, Act::Tunnelled, Address(2));
        court.carried(TUNNEL_END, Address(2), Address(3));
        court.verdict(second(20), Subject::Address(Address(2)));
        court.verdict(second(30), Subject::Link(Address(0), Address(4)));
        assert_eq!(scores(&court)[1].delay_s, None);
        court.verdict(second(40), Subject::Link(Address(3), Address(2)));
        assert_eq!((scores(&court)[1].delay_s, wrongly_named(&court)), (Some(30.0), vec![0, 2, 4]));
    }

    #[test]
    fn an_attacker_is_not_detected_by_its_own_verdict_on_another() {
        let mut court = Court::new(&roster());
        court.dropped(second(5), MOTE);
        court.sent(second(6), TUNNEL_END, Act::FalseAddress, FORGED);
        assert_eq!(court.guilty(Subject::Link(Address(1), FORGED)), [1]);
    }

    #[test]
    fn ten_acts_make_an_attacker_active_and_five_quiet_minutes_contain_it() {
        let mut court = Court::new(&roster());
        (0..9).for_each(|_| court.dropped(second(600), MOTE));
        assert!(!scores(&court)[0].active);
        court.dropped(second(699), MOTE);
        assert!(scores(&court)[0].contained);
        court.entrusted(second(701), MOTE);
        assert!(scores(&court)[0].active && !scores(&court)[0].contained);
    }
}
