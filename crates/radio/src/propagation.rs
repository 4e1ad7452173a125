//! How strongly one radio hears another.

use motewatch_base::{Point, Purpose, RadioId, Rssi, Seed, mix};

use crate::phy;
use crate::settings::{Model, RadioSettings};
use crate::space::Space;
use crate::trace::LinkSample;

/// Received power, in 256ths of the noise. Sums of integers are exact in any order.
pub(crate) type Power = u64;

pub(crate) const NOISE: Power = 256;
/// A signal whose mean is 10 dB or more below the noise does not exist.
const FLOOR: f64 = NOISE as f64 / 10.0;
/// 126 dB above the noise. Thousands of such signals still add up in 64 bits.
const CEILING: Power = 1 << 50;
/// Shadowing and fading take one of this many equally likely values.
const LEVELS: usize = 1024;
/// The fixed point of a fading factor.
const UNITY_BITS: u32 = 20;

/// A scenario's channel: path loss, shadowing and fading, and the radio's thresholds.
#[derive(Debug)]
pub struct Propagation {
    model: Model,
    range: f64,
    /// On the disk: how far a frame is sensed, and the chance of decoding it at `range`.
    disturbs: f64,
    success_rx: f64,
    exponent: f64,
    /// The received power at 1 m, or anywhere on the disk.
    reference: f64,
    noise_dbm: f64,
    sensitivity: Power,
    cca_threshold_dbm: Option<f64>,
    shadowing_key: u64,
    shadowing: Vec<Shadow>,
    fading: Option<Box<[u64; LEVELS]>>,
}

/// How one radio hears another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub(crate) mean: Power,
    pub(crate) delivery: f32,
}

impl Path {
    fn new(power: f64, delivery: f32) -> Option<Self> {
        (power > FLOOR).then(|| Self { mean: ((power + 0.5) as Power).min(CEILING), delivery })
    }
}

#[derive(Clone, Copy, Debug)]
struct Shadow {
    gain: f64,
    /// The square of the distance at which a link with this gain sinks to the floor.
    horizon_squared: f64,
}

impl Propagation {
    pub fn new(settings: &RadioSettings, seed: Seed) -> Self {
        let (range, exponent) = (settings.range.get(), settings.exponent.get());
        let noise_dbm = settings.noise.get();
        let lossless = NOISE as f64 * ratio(settings.tx_power.get() - noise_dbm);
        let (reference, shadowing, fading) = match settings.model {
            Model::Disk | Model::Trace => (lossless, vec![1.0], vec![1.0]),
            Model::LogDistance => {
                let fading = gain_levels(settings.fading.get());
                let reference = match settings.loss_at_1m {
                    Some(loss) => lossless / ratio(loss.get()),
                    None => NOISE as f64 * snr_at_range(&fading) * libm::pow(range, exponent),
                };
                (reference, gain_levels(settings.shadowing.get()), fading)
            }
        };
        let shadow = |gain: f64| Shadow {
            gain,
            horizon_squared: libm::pow(reference * gain / FLOOR, 2.0 / exponent),
        };
        let fixed_point = |gain: f64| libm::round(gain * f64::from(1 << UNITY_BITS)) as u64;
        Self {
            model: settings.model,
            range,
            disturbs: settings.interference_range.map_or(range, |it| it.get().max(range)),
            success_rx: settings.success_rx.get(),
            exponent,
            reference,
            noise_dbm,
            sensitivity: (NOISE as f64 * phy::sensitivity_snr()) as Power,
            cca_threshold_dbm: settings.cca_threshold.map(|threshold| threshold.get()),
            shadowing_key: seed.key(Purpose::Shadowing),
            shadowing: shadowing.into_iter().map(shadow).collect(),
            fading: (fading.len() == LEVELS)
                .then(|| Box::new(std::array::from_fn(|level| fixed_point(fading[level])))),
        }
    }

    /// The distance beyond which nothing senses a frame sent at normal power.
    pub fn horizon(&self) -> f64 {
        match self.model {
            Model::Disk | Model::Trace => self.disturbs,
            Model::LogDistance => {
                libm::sqrt(self.shadowing[self.shadowing.len() - 1].horizon_squared)
            }
        }
    }

    /// The weakest signal that is received reliably, which a mote knows from its data sheet.
    pub fn sensitivity(&self) -> Rssi {
        self.rssi(self.sensitivity)
    }

    /// The radios in `space` that `from`, standing `at`, reaches at the sensitivity or above.
    pub fn reliable_links<'a>(
        &'a self,
        space: &'a Space,
        from: RadioId,
        at: Point,
    ) -> impl Iterator<Item = RadioId> + 'a {
        // As a share of the distance at which the same link would sink to the floor.
        let part = libm::pow(FLOOR / self.sensitivity as f64, 1.0 / self.exponent);
        let is_shadowed = self.model == Model::LogDistance;
        let radius = if is_shadowed { self.horizon() * part } else { self.range };
        space.within(at, radius).filter_map(move |(index, distance_squared)| {
            let limit = || self.shadow([from, RadioId(index)]).horizon_squared * part * part;
            (index != from.0 && (!is_shadowed || distance_squared <= limit()))
                .then_some(RadioId(index))
        })
    }

    /// The link between two radios, if there is one. `reach` stretches every distance at which a
    /// frame is heard.
    pub(crate) fn path(
        &self,
        ends: [RadioId; 2],
        distance_squared: f64,
        reach: f64,
    ) -> Option<Path> {
        // The power law has no meaning for antennas that touch.
        let nearest = self.range / 100.0;
        let apparent = distance_squared.max(nearest * nearest) / (reach * reach);
        if self.model == Model::LogDistance {
            let shadow = self.shadow(ends);
            let power = || self.reference * shadow.gain * libm::pow(apparent, -self.exponent / 2.0);
            return Path::new((apparent < shadow.horizon_squared).then(power)?, 1.0);
        }
        let delivery = match apparent / (self.range * self.range) {
            part @ ..=Space::ROUNDING => 1.0 - part.min(1.0) * (1.0 - self.success_rx),
            _ if apparent <= self.disturbs * self.disturbs * Space::ROUNDING => 0.0,
            _ => return None,
        };
        Path::new(self.reference * self.gain(reach), delivery as f32)
    }

    /// The link that a measurement describes. Its delivery already allows for the noise, so its power
    /// is kept clear of that.
    pub(crate) fn traced(&self, sample: &LinkSample, reach: f64) -> Option<Path> {
        const LEAST_SNR_DB: f64 = 6.0;
        const UNMEASURED_SNR_DB: f64 = 20.0;
        let snr_db = sample.rssi.map_or(UNMEASURED_SNR_DB, |rssi| f64::from(rssi) - self.noise_dbm);
        let power = NOISE as f64 * ratio(snr_db.max(LEAST_SNR_DB)) * self.gain(reach);
        Path::new(power, sample.pdr).filter(|_| sample.pdr > 0.0)
    }

    /// What is left of `reach` after a further loss.
    #[inline]
    pub(crate) fn weakened(&self, reach: f64, loss_db: f64) -> f64 {
        if loss_db == 0.0 { reach } else { reach / ratio(loss_db / self.exponent) }
    }

    fn gain(&self, reach: f64) -> f64 {
        if reach == 1.0 { 1.0 } else { libm::pow(reach, self.exponent) }
    }

    fn shadow(&self, ends: [RadioId; 2]) -> Shadow {
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let link = mix(self.shadowing_key, u64::from(low.0) << 32 | u64::from(high.0));
        // The number of levels is a power of two.
        self.shadowing[link as usize & (self.shadowing.len() - 1)]
    }

    /// The power of one frame at one receiver, from a `draw` that is particular to the two.
    #[inline]
    pub(crate) fn faded(&self, mean: Power, draw: u64) -> Power {
        let Some(factors) = &self.fading else { return mean };
        let product = u128::from(draw) * 0x9e37_79b9_7f4a_7c15;
        let level = ((product >> 64) ^ product) as u64 >> (64 - LEVELS.ilog2());
        let faded = (u128::from(mean) * u128::from(factors[level as usize])) >> UNITY_BITS;
        (faded as Power).min(CEILING)
    }

    pub(crate) fn cca_threshold(&self) -> Power {
        let snr = match self.cca_threshold_dbm {
            Some(dbm) => ratio(dbm - self.noise_dbm),
            None => 10.0 * phy::sensitivity_snr(),
        };
        ((NOISE as f64 * snr) as Power).max(1)
    }

    pub(crate) fn rssi(&self, power: Power) -> Rssi {
        let snr_db = 10.0 * libm::log10f(power.max(1) as f32 / NOISE as f32);
        Rssi(libm::floorf(self.noise_dbm as f32 + snr_db + 0.5) as i16)
    }
}

fn ratio(decibels: f64) -> f64 {
    libm::exp10(decibels / 10.0)
}

/// The mean SNR at which a frame of 50 bytes on air arrives 9 times in 10.
fn snr_at_range(fading: &[f64]) -> f64 {
    phy::sinr_for(0.9, |snr| {
        fading.iter().map(|gain| phy::survival(snr * gain, 50)).sum::<f64>() / fading.len() as f64
    })
}

/// Equally likely gains, in rising order, of a log-normal variable clipped at three deviations.
fn gain_levels(deviation_db: f64) -> Vec<f64> {
    if deviation_db == 0.0 {
        return vec![1.0];
    }
    let quantile = |level| normal_quantile((level as f64 + 0.5) / LEVELS as f64);
    (0..LEVELS).map(|level| ratio(deviation_db * quantile(level).clamp(-3.0, 3.0))).collect()
}

/// By Newton's method, which from zero closes in from one side.
fn normal_quantile(probability: f64) -> f64 {
    (0..10).fold(0.0, |z, _| {
        let below = 0.5 * libm::erfc(-z / std::f64::consts::SQRT_2);
        let density = libm::exp(-z * z / 2.0) / libm::sqrt(std::f64::consts::TAU);
        z - (below - probability) / density
    })
}

#[cfg(test)]
mod tests {
    use motewatch_base::Finite;

    use super::*;

    fn decibels(power: Power) -> f64 {
        10.0 * (power as f64 / NOISE as f64).log10()
    }

    fn deviation(samples: &[f64]) -> f64 {
        let mean = samples.iter().sum::<f64>() / samples.len() as f64;
        (samples.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / samples.len() as f64).sqrt()
    }

    #[test]
    fn shadowing_is_the_same_both_ways_and_has_the_asked_deviation() {
        let channel = Propagation::new(&RadioSettings::default(), Seed(1));
        let power = |a, b| {
            channel.path([RadioId(a), RadioId(b)], 100.0, 1.0).map(|path| path.mean).unwrap()
        };
        assert!((1..100).all(|other| power(0, other) == power(other, 0)));
        let samples: Vec<_> = (1..20_000).map(|other| decibels(power(0, other))).collect();
        assert!((deviation(&samples) - 4.0).abs() < 0.1);
    }

    #[test]
    fn fading_has_the_asked_deviation_and_is_independent_between_receivers() {
        let channel = Propagation::new(&RadioSettings::default(), Seed(1));
        let heard =
            |frame, receiver| decibels(channel.faded(1 << 20, mix(5, frame) ^ mix(6, receiver)));
        let at_one: Vec<_> = (0..20_000).map(|frame| heard(frame, 1)).collect();
        let difference: Vec<_> =
            (0..20_000).map(|frame| heard(frame, 1) - heard(frame, 2)).collect();
        assert!((deviation(&at_one) - 1.0).abs() < 0.03);
        assert!((deviation(&difference) - 2f64.sqrt()).abs() < 0.04);
    }

    #[test]
    fn a_given_loss_at_1m_gives_the_textbook_power_and_ends_at_the_floor() {
        let settings = RadioSettings {
            shadowing: motewatch_base::NonNegative::new(0.0),
            loss_at_1m: Some(Finite::new(38.0)),
            ..RadioSettings::default()
        };
        let channel = Propagation::new(&settings, Seed(1));
        let power = |metres: f64| {
            channel.path([RadioId(0), RadioId(1)], metres * metres, 1.0).map(|path| path.mean)
        };
        assert_eq!(channel.rssi(power(10.0).unwrap()), Rssi(-62));
        assert!(power(999.0).is_some() && power(1001.0).is_none());
    }
}
