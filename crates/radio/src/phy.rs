//! The 2.4 GHz O-QPSK physical layer of IEEE 802.15.4: its timing and its bit errors.

use std::sync::LazyLock;

use motewatch_base::{LOOKAHEAD, Span};

/// aTurnaroundTime, from receiving to sending and back.
pub(crate) const TURNAROUND: Span = LOOKAHEAD;
/// A clear channel assessment lasts 8 symbols.
pub(crate) const CCA: Span = symbols(8);
/// The preamble and the start-of-frame delimiter.
pub(crate) const SYNC: Span = symbols(10);
/// Those and the length.
const HEADER_BYTES: usize = 6;
const BIT: Span = Span::micros(4);

pub(crate) const fn symbols(count: u64) -> Span {
    Span::micros(16 * count)
}

/// The time on air of a frame that is `bytes` long from its MAC header to its FCS.
pub const fn airtime(bytes: usize) -> Span {
    symbols(2 * (HEADER_BYTES + bytes) as u64)
}

/// The standard's curve (2006, annex E.4.1.8), for a signal to interference and noise ratio.
pub fn bit_error_rate(sinr: f64) -> f64 {
    let mut sum = 0.0;
    let mut signed_binomial = -16.0;
    for k in (2..=16).map(f64::from) {
        signed_binomial *= -(17.0 - k) / k;
        sum += signed_binomial * libm::exp(20.0 * sinr * (1.0 / k - 1.0));
    }
    sum / 30.0
}

/// Above this SINR fewer than one bit in 10^16 is wrong, which counts as none.
pub(crate) const FLAWLESS_SINR: u64 = 4;

/// The expected damage to a frame that spends `span` at `sinr`: it survives with probability
/// e^-hazard, and the hazards of its parts add up.
pub(crate) fn hazard(sinr: f64, span: Span) -> f64 {
    const STEPS: usize = 1024;
    static PER_BIT: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let sinr = |step| step as f64 * FLAWLESS_SINR as f64 / STEPS as f64;
        (0..=STEPS).map(|step| -libm::log1p(-bit_error_rate(sinr(step)))).collect()
    });
    let position = sinr * (STEPS as f64 / FLAWLESS_SINR as f64);
    let step = position as usize;
    if step >= STEPS {
        return 0.0;
    }
    let (low, high) = (PER_BIT[step], PER_BIT[step + 1]);
    (low + (high - low) * (position - step as f64)) * span.as_nanos() as f64 / BIT.as_nanos() as f64
}

/// The chance that `bytes` bytes all arrive at a steady `sinr`.
pub(crate) fn survival(sinr: f64, bytes: u64) -> f64 {
    libm::exp(-hazard(sinr, BIT * (8 * bytes)))
}

/// The least SINR at which `chance`, which must rise with it, reaches `wanted`.
pub(crate) fn sinr_for(wanted: f64, chance: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (1e-3, 1e9);
    for _ in 0..32 {
        let middle = libm::sqrt(low * high);
        *(if chance(middle) < wanted { &mut low } else { &mut high }) = middle;
    }
    high
}

/// A receiver locks on a frame if it is more likely than not to read the start-of-frame delimiter.
pub(crate) fn locking_sinr() -> f64 {
    sinr_for(0.5, |sinr| survival(sinr, 1))
}

/// The standard's sensitivity: 1% of frames with a 20-byte PSDU are lost.
pub(crate) fn sensitivity_snr() -> f64 {
    sinr_for(0.99, |snr| survival(snr, HEADER_BYTES as u64 + 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_49_byte_frame_survives_one_equal_interferer_but_not_two() {
        assert!((survival(1.0, 49) - 0.94).abs() < 0.005);
        assert!((survival(0.5, 49) - 0.0015).abs() < 0.0005);
    }

    #[test]
    fn the_table_follows_the_curve() {
        for sinr in (1..400).map(|step| f64::from(step) * 0.00937) {
            let exact = libm::pow(1.0 - bit_error_rate(sinr), 400.0);
            assert!((survival(sinr, 50) - exact).abs() < 1e-3, "{sinr}");
        }
        assert!((bit_error_rate(0.0) - 0.5).abs() < 1e-9);
        assert!(bit_error_rate(FLAWLESS_SINR as f64) < 1e-16);
    }

    #[test]
    fn thresholds_follow_from_the_curve() {
        let decibels = |ratio: f64| 10.0 * ratio.log10();
        assert!((decibels(locking_sinr()) + 5.2).abs() < 0.1);
        assert!((decibels(sensitivity_snr()) - 0.5).abs() < 0.1);
    }
}
