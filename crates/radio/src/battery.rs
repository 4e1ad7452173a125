//! A mote's battery.
//!
//! A resting mote drains at a steady rate and each activity adds a lump, so whether it is flat can
//! be told at any moment. Neither idling, nor checking the channel, nor dying needs an event.

use std::sync::Arc;

use motewatch_base::{Account, Span, Time};

use crate::energy::{Consumption, Energy, Gauge};
use crate::hardware::{Hardware, State};
use crate::sleep::CHECK_LISTENING;

/// What a mote does when it has nothing to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    Off,
    /// Its radio sleeps, but for a check of the channel every wake interval.
    Dozing,
    Listening,
}

/// Time spent otherwise than at rest. Each takes the place of the one named in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// (Listening.)
    Transmit,
    /// (Listening.)
    Receive,
    /// (Dozing.)
    StayAwake,
    /// (Dozing.)
    StartUp,
    /// (The CPU's part of listening.)
    ComputeAwake,
    /// (The CPU's part of dozing.)
    ComputeDozing,
}

const RESTS: usize = 3;
const ACTIVITIES: usize = 6;

/// Nanowatts in each state, in the order of [`State::ALL`].
type Draw = [i64; State::ALL.len()];

/// What each way of resting draws, and what each activity adds to that. Many motes share one.
#[derive(Debug)]
pub(crate) struct Tariff {
    pub(crate) hardware: Hardware,
    wake_interval: Option<Span>,
    rests: [Draw; RESTS],
    activities: [Draw; ACTIVITIES],
    rest_totals: [i64; RESTS],
    activity_totals: [i64; ACTIVITIES],
}

impl Tariff {
    /// One of the `known` tariffs, to which it is added if it is new.
    pub(crate) fn shared(
        known: &mut Vec<Arc<Self>>,
        hardware: Hardware,
        wake_interval: Option<Span>,
    ) -> Arc<Self> {
        let found = known
            .iter()
            .find(|it| (it.hardware, it.wake_interval) == (hardware, wake_interval))
            .cloned();
        found.unwrap_or_else(|| {
            let tariff = Arc::new(Self::new(hardware, wake_interval));
            known.push(tariff.clone());
            tariff
        })
    }

    pub(crate) const fn usual_rest(&self) -> Rest {
        if self.wake_interval.is_some() { Rest::Dozing } else { Rest::Listening }
    }

    fn new(hardware: Hardware, wake_interval: Option<Span>) -> Self {
        use State::{CpuActive, CpuIdle, CpuSleep, Listen, Receive, Sleep, Startup, Transmit};
        let draw = |states: &[State]| -> Draw {
            State::ALL.map(|state| {
                if states.contains(&state) { hardware.nanowatts(state) as i64 } else { 0 }
            })
        };
        let instead =
            |new: Draw, old: Draw| -> Draw { std::array::from_fn(|state| new[state] - old[state]) };
        let of_cpu = |all: Draw| -> Draw {
            std::array::from_fn(|state| if state >= CpuActive as usize { all[state] } else { 0 })
        };
        let (listening, starting) = (draw(&[Listen, CpuIdle]), draw(&[Startup, CpuIdle]));
        let dozing = wake_interval.map_or(listening, |interval| {
            let asleep = interval - CHECK_LISTENING - hardware.startup_time;
            let parts = [
                (listening, CHECK_LISTENING),
                (starting, hardware.startup_time),
                (draw(&[Sleep, CpuSleep]), asleep),
            ];
            std::array::from_fn(|state| {
                let cycle: Energy =
                    parts.iter().map(|(draw, span)| Energy::of(draw[state], *span)).sum();
                (cycle.0 / i128::from(interval.as_nanos())) as i64
            })
        });
        let rests = [Draw::default(), dozing, listening];
        let activities = [
            instead(draw(&[Transmit, CpuIdle]), listening),
            instead(draw(&[Receive, CpuIdle]), listening),
            instead(listening, dozing),
            instead(starting, dozing),
            instead(draw(&[CpuActive]), of_cpu(listening)),
            instead(draw(&[CpuActive]), of_cpu(dozing)),
        ];
        let total = |draw: Draw| draw.iter().sum();
        Self {
            hardware,
            wake_interval,
            rests,
            activities,
            rest_totals: rests.map(total),
            activity_totals: activities.map(total),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Battery {
    /// What would be left at time zero if the mote had always rested as it does now.
    reserve: Energy,
    drain: i64,
    /// The end of what has been paid for in advance. The mote lives at least that long.
    paid_until: Time,
    pub(crate) rest: Rest,
    died: Option<Time>,
    pub(crate) tariff: Arc<Tariff>,
    active: [Span; ACTIVITIES],
    ids: Energy,
    resting_since: Time,
    rested: [Span; RESTS],
    /// The remainder that went into the activity that the mote could not afford.
    last_gasp: (State, Energy),
}

impl Battery {
    pub(crate) fn new(tariff: Arc<Tariff>, capacity: Energy) -> Self {
        let rest = tariff.usual_rest();
        Self {
            reserve: capacity,
            drain: tariff.rest_totals[rest as usize],
            paid_until: Time::ZERO,
            rest,
            died: None,
            tariff,
            active: Default::default(),
            ids: Energy::default(),
            resting_since: Time::ZERO,
            rested: Default::default(),
            last_gasp: (State::Listen, Energy::default()),
        }
    }

    /// Whether the mote is switched on and has not died.
    #[inline]
    pub(crate) fn is_running(&mut self, now: Time) -> bool {
        if self.died.is_none() && self.left_at(now).0 <= 0 {
            let lifetime = self.reserve.0.checked_div(self.drain.into()).unwrap_or(0);
            self.die(Time::after(Span::nanos(lifetime as u64)), State::Listen);
        }
        self.died.is_none() && self.rest != Rest::Off
    }

    pub(crate) fn set_rest(&mut self, now: Time, rest: Rest) {
        self.is_running(now);
        if self.died.is_none() {
            let now = now.max(self.paid_until);
            self.rested[self.rest as usize] += now - self.resting_since;
            let left = self.left_at(now);
            (self.rest, self.resting_since, self.paid_until) = (rest, now, now);
            self.drain = self.tariff.rest_totals[rest as usize];
            self.reserve = left + Energy::of(self.drain, now.elapsed());
        }
    }

    /// The mote stops for good, whatever is left.
    pub(crate) fn fail(&mut self, now: Time) {
        self.set_rest(now, Rest::Off);
        self.died.get_or_insert(self.resting_since);
    }

    /// Pays at `now` for `span` of an activity that ends at `until`. False if the mote is not
    /// running, or dies of it.
    #[inline]
    pub(crate) fn spend(
        &mut self,
        now: Time,
        activity: Activity,
        span: Span,
        until: Time,
        account: Account,
    ) -> bool {
        if !self.is_running(now) {
            return false;
        }
        let lump = Energy::of(self.tariff.activity_totals[activity as usize], span);
        if self.left_at(until.max(self.paid_until)) <= lump {
            self.die(now, activity.state());
            return false;
        }
        self.reserve = self.reserve - lump;
        self.active[activity as usize] += span;
        self.paid_until = self.paid_until.max(until);
        if account == Account::Ids {
            // A radio that could sleep has had its listening charged already. For one that cannot,
            // the IDS answers for all that is drawn in its states.
            let whole = Energy::of(self.tariff.hardware.nanowatts(activity.state()) as i64, span);
            self.ids += if self.tariff.wake_interval.is_some() { lump } else { whole };
        }
        true
    }

    pub(crate) fn compute(&mut self, now: Time, cycles: u64) {
        let span = Span::secs(1) * cycles / self.tariff.hardware.cpu_hertz;
        let activity = if self.rest == Rest::Dozing {
            Activity::ComputeDozing
        } else {
            Activity::ComputeAwake
        };
        self.spend(now, activity, span, now, Account::Ids);
    }

    /// How long it would last in every state at once; `None` if it has gone flat.
    pub(crate) fn sure_life(&mut self, now: Time) -> Option<Span> {
        self.is_running(now);
        let most: u64 = State::ALL.iter().map(|&state| self.tariff.hardware.nanowatts(state)).sum();
        let nanos = self.left_at(now).0.checked_div(most.into()).unwrap_or(i128::MAX);
        match self.died {
            Some(_) if self.rest != Rest::Off => None,
            Some(_) => Some(Span::LIMIT),
            None => Some(Span::nanos(nanos.clamp(0, Span::LIMIT.as_nanos().into()) as u64)),
        }
    }

    pub(crate) fn gauge(&mut self, now: Time) -> Gauge {
        let is_running = self.is_running(now);
        let is_flat = self.died.is_some() && self.rest != Rest::Off;
        Gauge {
            left: if is_flat { Energy::default() } else { self.left_at(now.max(self.paid_until)) },
            ids: self.spent_on_ids(self.rested(now)[Rest::Listening as usize]),
            is_running,
        }
    }

    pub(crate) fn consumption(&mut self, now: Time) -> Consumption {
        self.is_running(now);
        let (tariff, rested) = (&self.tariff, self.rested(now));
        let spans =
            || tariff.rests.iter().zip(rested).chain(tariff.activities.iter().zip(self.active));
        let mut by_state = State::ALL
            .map(|state| spans().map(|(draw, span)| Energy::of(draw[state as usize], span)).sum());
        by_state[self.last_gasp.0 as usize] += self.last_gasp.1;
        let [_, dozing, listening] = rested;
        let (awake, starting) =
            (self.active[Activity::StayAwake as usize], self.active[Activity::StartUp as usize]);
        let checking = tariff
            .wake_interval
            .map_or(0.0, |interval| CHECK_LISTENING.as_secs() / interval.as_secs());
        Consumption {
            by_state,
            ids: self.spent_on_ids(listening),
            uptime: dozing + listening,
            radio_on: listening + awake + (dozing - awake - starting).scaled(checking),
            died: self.died,
            failed: self.died.is_some() && self.rest == Rest::Off,
        }
    }

    fn rested(&self, now: Time) -> [Span; RESTS] {
        let mut rested = self.rested;
        rested[self.rest as usize] +=
            self.died.unwrap_or(now.max(self.paid_until)) - self.resting_since;
        rested
    }

    /// Only the IDS keeps a radio listening that could doze.
    fn spent_on_ids(&self, listening: Span) -> Energy {
        let awake = self.tariff.activity_totals[Activity::StayAwake as usize];
        (self.ids + Energy::of(awake, listening)).max(Energy::default())
    }

    fn die(&mut self, at: Time, during: State) {
        let at = at.max(self.paid_until);
        self.last_gasp = (during, self.left_at(at));
        self.died = Some(at);
    }

    #[inline]
    fn left_at(&self, time: Time) -> Energy {
        self.reserve - Energy::of(self.drain, time.elapsed())
    }
}

impl Activity {
    const fn state(self) -> State {
        match self {
            Self::Transmit => State::Transmit,
            Self::Receive => State::Receive,
            Self::StayAwake => State::Listen,
            Self::StartUp => State::Startup,
            Self::ComputeAwake | Self::ComputeDozing => State::CpuActive,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::DataSheet;

    fn second(count: u64) -> Time {
        Time::after(Span::secs(count))
    }

    fn telosb(joules: f64) -> Battery {
        Battery::new(Arc::new(Tariff::new(Hardware::default(), None)), Energy::from_joules(joules))
    }

    #[test]
    fn a_telosb_that_only_listens_is_flat_in_3_3_days() {
        let used = telosb(18_720.0).consumption(second(600_000));
        assert!((used.died.unwrap().as_secs() - 18_720.0 / (0.0218 * 3.0)).abs() < 1e-6);
        assert_eq!(used.total(), Energy::from_joules(18_720.0));
    }

    #[test]
    fn a_mote_that_is_off_spends_nothing_and_lasts_that_much_longer() {
        let mut battery = telosb(6.54);
        battery.set_rest(second(10), Rest::Off);
        assert!(!battery.is_running(second(20)));
        battery.set_rest(second(510), Rest::Listening);
        let used = battery.consumption(second(1000));
        assert_eq!((used.died, used.uptime), (Some(second(600)), Span::secs(100)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_mote_dies_exactly_when_its_capacity_is_spent(
            preset in 0..3usize,
            dozes: bool,
            joules in 1e-5..0.02f64,
            frames in prop::collection::vec((any::<bool>(), 0..9_000u64, 352..4_256u64), 0..60),
        ) {
            let capacity = Energy::from_joules(joules);
            let tariff = Tariff::new(DataSheet::presets()[preset].1.into(), dozes.then_some(Span::millis(125)));
            let mut battery = Battery::new(Arc::new(tariff), capacity);
            let mut now = Time::ZERO;
            for (sending, gap, length) in frames {
                let (start, span) = (now + Span::micros(gap), Span::micros(length));
                now = start + span;
                if dozes {
                    battery.spend(start, Activity::StayAwake, span, now, Account::Network);
                }
                if sending {
                    battery.spend(start, Activity::Transmit, span, now, Account::Network);
                } else {
                    battery.spend(now, Activity::Receive, span, now, Account::Ids);
                    battery.compute(now, 500);
                }
            }
            let used = battery.consumption(now);
            prop_assert!(used.by_state.iter().all(|part| part.0 >= 0));
            prop_assert!(used.ids <= used.total() && used.total() <= capacity);
            prop_assert_eq!(used.died.is_some(), used.total() == capacity);
        }
    }
}
