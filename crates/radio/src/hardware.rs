//! What a mote draws in each state.

use serde::{Deserialize, Serialize};

/// The hardware that a scenario can name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    #[default]
    Telosb,
    Nrf52840,
    /// The patrol paper's model, which charges for time on air and for no idling.
    Airtime,
}

/// At any moment the radio is in one of the first three states, and the CPU in one of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Transmit,
    Receive,
    /// Waiting for a frame, assessing the channel or turning round.
    Listen,
    CpuActive,
    CpuIdle,
}

impl State {
    pub const ALL: [Self; 5] =
        [Self::Transmit, Self::Receive, Self::Listen, Self::CpuActive, Self::CpuIdle];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Transmit => "transmit",
            Self::Receive => "receive",
            Self::Listen => "listen",
            Self::CpuActive => "cpu_active",
            Self::CpuIdle => "cpu_idle",
        }
    }

    /// The state that this one interrupts.
    pub(crate) const fn resting(self) -> Self {
        match self {
            Self::Transmit | Self::Receive | Self::Listen => Self::Listen,
            Self::CpuActive | Self::CpuIdle => Self::CpuIdle,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hardware {
    /// In the order of [`State::ALL`].
    nanowatts: [u64; State::ALL.len()],
    pub(crate) cpu_hertz: u64,
}

impl Hardware {
    pub(crate) const fn nanowatts(&self, state: State) -> u64 {
        self.nanowatts[state as usize]
    }
}

impl From<Preset> for Hardware {
    fn from(preset: Preset) -> Self {
        let at_3_volts = |microamps: [u64; 5]| microamps.map(|current| current * 3_000);
        match preset {
            // The data sheet's 19.5 and 21.8 mA include the 1.8 mA of an MCU that stays on.
            Preset::Telosb => Self {
                nanowatts: at_3_volts([17_700, 20_000, 20_000, 1_800, 1_800]),
                cpu_hertz: 4_000_000,
            },
            Preset::Nrf52840 => Self {
                nanowatts: at_3_volts([4_800, 4_600, 4_600, 3_300, 3]),
                cpu_hertz: 64_000_000,
            },
            // The paper has no CPU; detection is charged as on a TelosB.
            Preset::Airtime => {
                Self { nanowatts: [36_000_000, 24_000_000, 0, 5_400_000, 0], cpu_hertz: 4_000_000 }
            }
        }
    }
}
