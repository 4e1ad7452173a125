//! Judges each verdict against what the attackers have done so far.

mod dossier;

use motewatch_base::{Act, Address, RadioId, Time};
use motewatch_mote::ids::Subject;
use rustc_hash::FxHashMap;

use self::dossier::Dossier;
pub(crate) use self::dossier::by_attack;
use crate::roster::{AttackerEntry, Roster};
use crate::summary::AttackerScore;

#[derive(Debug)]
pub(crate) struct Court {
    /// In the order of the roster's attackers.
    dossiers: Vec<Dossier>,
    attacker_of: FxHashMap<RadioId, usize>,
    mote_of: FxHashMap<Address, RadioId>,
    forged: FxHashMap<Address, Vec<usize>>,
    /// The tunnels that have carried each link, lower address first.
    tunnelled: FxHashMap<(Address, Address), Vec<usize>>,
    pub(crate) named: FxHashMap<RadioId, Named>,
    pub(crate) false_verdicts: u64,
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
            dossiers: attackers().map(|it| Dossier::new(it.schedule)).collect(),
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

    /// Of the attacker that controls `radio`.
    fn dossier(&mut self, radio: RadioId) -> &mut Dossier {
        &mut self.dossiers[self.attacker_of[&radio]]
    }

    /// The first attacker to have used `address` as its own.
    pub(crate) fn forger_of(&self, address: Address) -> Option<usize> {
        self.forged.get(&address)?.first().copied()
    }

    /// The tunnels that have carried a link, if any has.
    pub(crate) fn tunnels_of(&self, a: Address, b: Address) -> Option<&[usize]> {
        self.tunnelled.get(&(a.min(b), a.max(b))).map(Vec::as_slice)
    }

    pub(crate) fn act(&mut self, at: Time, radio: RadioId) {
        self.dossier(radio).act(at);
    }

    pub(crate) fn dropped(&mut self, at: Time, radio: RadioId) {
        self.dossier(radio).drop_reading(at);
    }

    pub(crate) fn entrusted(&mut self, at: Time, radio: RadioId) {
        self.dossier(radio).entrust(at);
    }

    pub(crate) fn count_packets(&mut self, attacker: usize, frames: u32, flagged: bool) {
        self.dossiers[attacker].count_packets(frames, flagged);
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
            self.dossiers[attacker].convict(at);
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
        self.dossiers.iter().map(|dossier| dossier.verdicts).collect()
    }

    pub(crate) fn scores(
        &self,
        roster: &Roster,
        end: Time,
        destroyed_by: &FxHashMap<RadioId, u64>,
    ) -> Vec<AttackerScore> {
        let score = |(entry, dossier): (&AttackerEntry, &Dossier)| {
            let destroyed = entry.radios.iter().filter_map(|radio| destroyed_by.get(radio)).sum();
            dossier.score(entry, roster, end, destroyed)
        };
        roster.attackers.iter().zip(&self.dossiers).map(score).collect()
    }

    /// The attackers of whom it would be true to name `address`.
    fn answering_for(&self, address: Address) -> impl Iterator<Item = usize> {
        let owner = self.mote_of(address).and_then(|mote| self.attacker_of(mote));
        let owner = owner.filter(|&attacker| self.dossiers[attacker].has_acted());
        owner.into_iter().chain(self.forged.get(&address).into_iter().flatten().copied())
    }
}

fn add_once(attackers: &mut Vec<usize>, attacker: usize) {
    if !attackers.contains(&attacker) {
        attackers.push(attacker);
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::{Point, Seed, Span};
    use motewatch_mote::Schedule;

    use super::*;
    use crate::MoteEntry;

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
