//! Tells the base what a witness has found or, if it is wary, cuts the link at fault.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::Message;
use motewatch_mote::{Evidence, GuardContext, Request};

use super::{is_in_quarantine, link_fault};
use crate::census::Acquaintance;
use crate::mail::To;
use crate::office::Office;
use crate::system::System;

/// Between two testimonies on one subject.
const GAP: Span = Span::secs(20);
/// What many motes find at once is told over this long, so that the verdict can spare most of them.
const CROWD_SPREAD: Span = Span::secs(6);
/// Of a mote's neighbourhood, about this many act on a broadcast that all have heard. If all did,
/// they would jam the way to the base.
const SPOKESMEN: f64 = 2.0;
const TRIES: u8 = 6;

#[derive(Debug, Default)]
pub(super) struct Testimony {
    untold: Vec<(Address, Evidence)>,
    /// One tunnel makes many false links, and one of them is enough.
    detour_at: Time,
    was_wary: bool,
    given: u16,
}

impl Testimony {
    /// Returns whether there is something to tell.
    pub(super) fn note(&mut self, now: Time, subject: &Acquaintance, evidence: Evidence) -> bool {
        let is_due = now >= subject.dealings.testify_at || cuts(evidence);
        if is_due {
            self.untold.push((subject.address, evidence));
        }
        is_due
    }

    pub(super) fn give(&mut self, cx: &mut GuardContext, system: &System, office: &mut Office) {
        let is_wary = office.isolation.wary;
        if !std::mem::replace(&mut self.was_wary, is_wary) && is_wary {
            let faults =
                office.census.iter().filter_map(|it| Some((it.address, link_fault(system, it)?)));
            self.untold.extend(faults);
            let addresses = office.census.iter().map(|it| it.address);
            let doubtful = addresses.filter(|&it| is_in_quarantine(system, office, it));
            cx.requests.extend(doubtful.map(Request::Forget));
        }
        for (subject, evidence) in self.untold.drain(..) {
            // The neighbours of an isolated mote refuse its frames, which it must not hold against them.
            if office.isolation.outcast || office.isolation.covers(subject) {
                continue;
            }
            let is_sure = !system.is_shifting() || matches!(evidence, Evidence::Detour { .. });
            if is_wary && cuts(evidence) && is_sure {
                office.sever(cx, system, subject, evidence);
                continue;
            }
            let Some(known) = office.census.get_mut(subject) else { continue };
            let next = match evidence {
                Evidence::Detour { .. } => &mut self.detour_at,
                _ => &mut known.dealings.testify_at,
            };
            if cx.now >= *next {
                *next = cx.now + GAP * system.pace;
                if matches!(evidence, Evidence::FalseRoot | Evidence::Flood { .. })
                    && !office.is_spokesman()
                {
                    continue;
                }
                let is_common = !matches!(
                    evidence,
                    Evidence::Drops { .. } | Evidence::Silence { .. } | Evidence::LowRank { .. }
                );
                let spread = if is_common { CROWD_SPREAD } else { CROWD_SPREAD / 16 };
                let at = cx.now + office.mail.random.within(spread * system.pace);
                self.given = self.given.wrapping_add(1);
                let testimony = Message::Testimony { subject, evidence, number: self.given };
                office.mail.insist(at, To::BASE, testimony, TRIES);
            }
        }
    }
}

impl Office {
    /// Whether, this time, the mote is to act on something that all its neighbours have heard too.
    pub(super) fn is_spokesman(&mut self) -> bool {
        let neighbours = self.census.iter().filter(|it| it.margin >= 0.0).count();
        self.mail.random.chance((SPOKESMEN / neighbours.max(1) as f64).min(1.0))
    }
}

const fn cuts(evidence: Evidence) -> bool {
    matches!(evidence, Evidence::Detour { .. } | Evidence::Mute { .. } | Evidence::OneWay { .. })
}
