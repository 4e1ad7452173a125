//! How long the batteries last.

use motewatch_base::{Span, Time};
use motewatch_radio::{Consumption, Energy, State};
use serde::{Deserialize, Serialize};

use crate::roster::MoteEntry;
use crate::summary::{EnergyUse, WorstMote};

const SECONDS_A_DAY: f64 = 86_400.0;

/// What a mote had consumed when the network had settled.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub(crate) spent: Energy,
    uptime: Span,
    radio_on: Span,
}

impl Baseline {
    pub fn of(used: &Consumption) -> Self {
        Self { spent: used.total(), uptime: used.uptime, radio_on: used.radio_on }
    }
}

/// One mote's draw once the network had settled, and what follows from it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outlook {
    pub(crate) duty_cycle: f64,
    pub(crate) power_mw: f64,
    /// From the start of the run to its death. None if it has mains power, draws nothing, or has failed.
    pub(crate) days: Option<f64>,
}

impl Outlook {
    /// `used` is what it had consumed by the `end`.
    pub(crate) fn new(battery: Energy, settled: Baseline, used: &Consumption, end: Time) -> Self {
        let before = if used.uptime > settled.uptime { settled } else { Baseline::default() };
        let seconds = (used.uptime - before.uptime).max(Span::nanos(1)).as_secs();
        let watts = (used.total() - before.spent).joules() / seconds;
        let projected =
            || (watts > 0.0).then(|| end.as_secs() + (battery - used.total()).joules() / watts);
        Self {
            duty_cycle: (used.radio_on - before.radio_on).as_secs() / seconds,
            power_mw: 1e3 * watts,
            days: used
                .died
                .map(Time::as_secs)
                .or_else(projected)
                .filter(|_| battery < Energy::MAINS && !used.failed)
                .map(|it| it / SECONDS_A_DAY),
        }
    }
}

/// `uses` and `outlooks` are by mote, as `motes` is.
pub(crate) fn energy_use(
    motes: &[MoteEntry],
    uses: &[&Consumption],
    outlooks: &[Outlook],
) -> EnergyUse {
    let sum = |part: &dyn Fn(&Consumption) -> Energy| {
        uses.iter().map(|it| part(it)).sum::<Energy>().joules()
    };
    let on_battery = || (0..motes.len()).filter(|&mote| motes[mote].battery < Energy::MAINS);
    let count = on_battery().count();
    let mut deaths: Vec<_> = on_battery().filter_map(|mote| uses[mote].died).collect();
    deaths.sort_unstable();
    let death = |ordinal: usize| deaths.get(ordinal.checked_sub(1)?).map(|at| at.as_secs());
    let worst = on_battery()
        .filter_map(|mote| Some((outlooks[mote].days?, mote)))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    EnergyUse {
        spent_j: sum(&Consumption::total),
        by_state_j: State::ALL
            .into_iter()
            .map(|state| (state.name(), sum(&|it| it.by_state[state as usize])))
            .collect(),
        ids_j: sum(&|it| it.ids),
        alive: uses.iter().filter(|it| it.died.is_none()).count(),
        first_death_s: uses.iter().filter_map(|it| it.died).min().map(Time::as_secs),
        half_death_s: death(count.div_ceil(2)),
        last_death_s: death(count),
        mean_duty_cycle: (count > 0).then(|| {
            on_battery().map(|mote| outlooks[mote].duty_cycle).sum::<f64>() / count as f64
        }),
        worst_mote: worst.map(|(projected_days, mote)| WorstMote {
            id: motes[mote].id.clone(),
            duty_cycle: outlooks[mote].duty_cycle,
            power_mw: outlooks[mote].power_mw,
            projected_days,
        }),
    }
}
