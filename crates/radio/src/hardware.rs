//! What a mote draws in each state.

use motewatch_base::{NonNegative, Positive, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// At any moment the radio is in one of the first five states, and the CPU in one of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Transmit,
    Receive,
    /// Waiting for a frame, assessing the channel or turning round.
    Listen,
    /// Waiting for the oscillator, after sleep.
    Startup,
    Sleep,
    /// Computing for the IDS.
    CpuActive,
    /// Awake, because the radio is on.
    CpuIdle,
    CpuSleep,
}

impl State {
    pub const ALL: [Self; 8] = [
        Self::Transmit,
        Self::Receive,
        Self::Listen,
        Self::Startup,
        Self::Sleep,
        Self::CpuActive,
        Self::CpuIdle,
        Self::CpuSleep,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Transmit => "transmit",
            Self::Receive => "receive",
            Self::Listen => "listen",
            Self::Startup => "startup",
            Self::Sleep => "sleep",
            Self::CpuActive => "cpu_active",
            Self::CpuIdle => "cpu_idle",
            Self::CpuSleep => "cpu_sleep",
        }
    }
}

/// A data sheet's figures. Currents are in mA, the radio's apart from the CPU's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DataSheet {
    /// Of the supply, in volts.
    pub voltage: Positive,
    /// The radio's current while it sends.
    pub transmit_ma: NonNegative,
    /// The radio's current while it receives a frame.
    pub receive_ma: NonNegative,
    /// The radio's current while it waits for one.
    pub listen_ma: NonNegative,
    /// The radio's current while it wakes.
    pub startup_ma: NonNegative,
    /// How long the radio takes to wake.
    pub startup_time: Span,
    /// The radio's current while it sleeps.
    pub sleep_ma: NonNegative,
    /// The CPU's current while it computes for the IDS.
    pub cpu_active_ma: NonNegative,
    /// The CPU's current while the radio is on.
    pub cpu_idle_ma: NonNegative,
    /// The CPU's current while both sleep.
    pub cpu_sleep_ma: NonNegative,
    /// The CPU's clock rate.
    pub cpu_mhz: Positive,
}

impl DataSheet {
    /// The hardware that comes with Motewatch, the default first.
    pub fn presets() -> [(&'static str, Self); 3] {
        [
            // Its data sheet's 19.5 and 21.8 mA include the 1.8 mA of an MCU that stays on.
            (
                "telosb",
                Self::at_3_volts([17.7, 20.0, 20.0, 0.426, 0.001, 1.8, 1.8, 0.0051], 860, 4.0),
            ),
            // The whole chip with its clocks. The better-known 4.8 and 4.6 mA are the radio's alone.
            (
                "nrf52840",
                Self::at_3_volts([6.4, 6.26, 6.26, 0.36, 0.0, 3.3, 0.003, 0.003], 400, 64.0),
            ),
            // The patrol paper's model, which has no idling and no CPU. Detection costs as on a TelosB.
            ("airtime", Self::at_3_volts([12.0, 8.0, 0.0, 0.0, 0.0, 1.8, 0.0, 0.0], 0, 4.0)),
        ]
    }

    /// `milliamps` are in the order of [`State::ALL`].
    fn at_3_volts(milliamps: [f64; 8], startup_micros: u64, cpu_mhz: f64) -> Self {
        let [
            transmit_ma,
            receive_ma,
            listen_ma,
            startup_ma,
            sleep_ma,
            cpu_active_ma,
            cpu_idle_ma,
            cpu_sleep_ma,
        ] = milliamps.map(NonNegative::new);
        Self {
            voltage: Positive::new(3.0),
            transmit_ma,
            receive_ma,
            listen_ma,
            startup_ma,
            startup_time: Span::micros(startup_micros),
            sleep_ma,
            cpu_active_ma,
            cpu_idle_ma,
            cpu_sleep_ma,
            cpu_mhz: Positive::new(cpu_mhz),
        }
    }
}

/// A [`DataSheet`] in whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hardware {
    /// In the order of [`State::ALL`].
    nanowatts: [u64; State::ALL.len()],
    pub(crate) startup_time: Span,
    pub(crate) cpu_hertz: u64,
}

impl Hardware {
    /// Whether an awake radio draws as much while it waits as while it receives.
    pub const fn overhears_for_free(&self) -> bool {
        self.nanowatts(State::Listen) >= self.nanowatts(State::Receive)
    }

    /// Whether a battery's sums have room for it. No data sheet that a scenario takes passes 1 kW.
    pub fn is_sound(&self) -> bool {
        self.cpu_hertz > 0 && self.nanowatts.iter().all(|&draw| draw <= 1_000_000_000_000)
    }

    pub(crate) const fn nanowatts(&self, state: State) -> u64 {
        self.nanowatts[state as usize]
    }
}

impl Default for Hardware {
    fn default() -> Self {
        DataSheet::presets()[0].1.into()
    }
}

impl From<DataSheet> for Hardware {
    fn from(sheet: DataSheet) -> Self {
        let milliamps = [
            sheet.transmit_ma,
            sheet.receive_ma,
            sheet.listen_ma,
            sheet.startup_ma,
            sheet.sleep_ma,
            sheet.cpu_active_ma,
            sheet.cpu_idle_ma,
            sheet.cpu_sleep_ma,
        ];
        Self {
            nanowatts: milliamps
                .map(|current| libm::round(current.get() * sheet.voltage.get() * 1e6) as u64),
            startup_time: sheet.startup_time,
            cpu_hertz: ((sheet.cpu_mhz.get() * 1e6) as u64).max(1),
        }
    }
}
