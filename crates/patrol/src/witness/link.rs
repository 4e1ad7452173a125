//! What hails have shown of one link.

use motewatch_base::{Span, Time};
use motewatch_mote::Evidence;

use super::hail::Echo;

/// Hails that must fail running before that means anything.
const FAILURES: u8 = 4;
/// A link that is heard this well loses next to nothing in the other direction.
const SURE_MARGIN: f32 = 3.0;
/// Hails for each time that a neighbour is heard. One that has died or left is not heard again.
const HAILS_PER_SIGHTING: u8 = 2;
/// Fading moves a running mean by far less, in dB.
const SWELLING: f32 = 5.0;
const RESPITE: Span = Span::secs(20);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub(super) is_direct: bool,
    /// Its margin while the network was set up, and whether it has since become much stronger, as a
    /// faint link does when a tunnel takes it over.
    first_margin: Option<f32>,
    is_swollen: bool,
    detour: Option<Span>,
    /// These two count only hails that followed a clear frame from it.
    unacknowledged: u8,
    ignored: u8,
    unanswered: u8,
    /// How many more hails count so, before it must be heard again.
    credit: u8,
    /// Hails that have settled nothing, since one last did.
    failures: u8,
    hail_at: Time,
}

impl Link {
    pub(super) fn wants_hail(&self, now: Time) -> bool {
        !self.is_direct && now >= self.hail_at
    }

    /// `margin` is the running mean. Returns whether the link has just swollen.
    pub(super) fn measure(&mut self, margin: f32, is_setting_up: bool) -> bool {
        if is_setting_up {
            self.first_margin = Some(margin);
        }
        let swells =
            !self.is_swollen && self.first_margin.is_some_and(|it| margin >= it + SWELLING);
        (self.is_swollen, self.is_direct) = (self.is_swollen || swells, self.is_direct && !swells);
        swells
    }

    /// Whether a tunnel may be carrying it, for all that is known. A link `is_new` if it was not
    /// there when the network was set up.
    pub(super) const fn is_doubtful(&self, is_new: bool) -> bool {
        self.is_swollen || (!self.is_direct && (is_new || self.unanswered >= 2 * FAILURES))
    }

    /// A frame has come over it, at this margin.
    pub(super) fn sight(&mut self, margin: i16) {
        if f32::from(margin) >= SURE_MARGIN {
            self.credit = HAILS_PER_SIGHTING;
        }
    }

    /// Returns whether to hail again at once.
    pub(super) fn note(&mut self, now: Time, echo: Echo, pace: u64) -> bool {
        let Self { first_margin, is_swollen, .. } = *self;
        let fresh = Self { first_margin, is_swollen, ..Self::default() };
        match echo {
            Echo::Direct => *self = Self { is_direct: true, ..fresh },
            Echo::Detour(excess) => {
                let hail_at = now + RESPITE * pace;
                *self = Self { detour: Some(excess), hail_at, ..fresh };
            }
            Echo::Unacknowledged => {
                self.unacknowledged = self.unacknowledged.saturating_add(self.spend_credit());
            }
            Echo::Unanswered => {
                self.ignored = self.ignored.saturating_add(self.spend_credit());
                (self.unanswered, self.unacknowledged) = (self.unanswered.saturating_add(1), 0);
            }
            Echo::Spoilt => {}
        }
        if matches!(echo, Echo::Direct | Echo::Detour(_)) {
            return false;
        }
        self.failures = self.failures.saturating_add(1);
        if self.failures.is_multiple_of(FAILURES) || self.failures == u8::MAX {
            self.hail_at = now + RESPITE * (pace << (self.failures / FAILURES - 1).min(5));
            return false;
        }
        echo == Echo::Spoilt || self.credit > 0
    }

    fn spend_credit(&mut self) -> u8 {
        let spent = self.credit.min(1);
        self.credit -= spent;
        spent
    }

    /// Any answer, however late, shows that the neighbour hears this mote and is no mere address.
    pub(super) const fn answered(&mut self) {
        (self.unanswered, self.ignored, self.unacknowledged) = (0, 0, 0);
    }

    pub(super) const fn is_mute(&self) -> bool {
        self.unanswered >= FAILURES
    }

    /// A neighbour that has `greeted` this mote is known to be real, so only a detour counts against it.
    pub(super) fn fault(&self, margin: f32, greeted: bool) -> Option<Evidence> {
        if let Some(excess) = self.detour {
            let micros = u32::try_from(excess.as_nanos() / 1000).unwrap_or(u32::MAX);
            Some(Evidence::Detour { micros })
        } else if self.unacknowledged >= FAILURES
            && margin >= SURE_MARGIN
            && !greeted
            && !self.is_direct
        {
            Some(Evidence::OneWay { margin: margin as i8, hails: self.unacknowledged })
        } else {
            let is_mute = self.ignored >= FAILURES && !greeted;
            is_mute.then_some(Evidence::Mute { hails: self.unanswered })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many hails one sighting leads to.
    fn sighting(link: &mut Link, echo: Echo) -> usize {
        link.sight(9);
        1 + std::iter::repeat_with(|| link.note(Time::ZERO, echo, 1)).take_while(|&it| it).count()
    }

    #[test]
    fn a_neighbour_that_was_heard_once_and_then_died_is_no_one_way_link() {
        let mut link = Link::default();
        assert_eq!(sighting(&mut link, Echo::Unacknowledged), 2);
        assert_eq!(link.fault(9.0, false), None);
        sighting(&mut link, Echo::Unacknowledged);
        assert_eq!(link.fault(9.0, false), Some(Evidence::OneWay { margin: 9, hails: 4 }));
        assert_eq!([link.fault(1.0, false), link.fault(9.0, true)], [None, None]);
    }

    #[test]
    fn a_late_answer_clears_a_mute_neighbour() {
        let mut link = Link::default();
        assert_eq!([(); 2].map(|()| sighting(&mut link, Echo::Unanswered)), [2, 2]);
        assert_eq!(link.fault(0.0, false), Some(Evidence::Mute { hails: 4 }));
        link.answered();
        assert_eq!(link.fault(0.0, false), None);
    }
}
