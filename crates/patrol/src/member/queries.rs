//! Asking the base about the addresses that the mote hears.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::GuardContext;
use motewatch_mote::ids::{Message, Standing};

use super::Member;
use crate::base::DENIALS;
use crate::mail::To;
use crate::office::Office;

const QUERY_PERIOD: Span = Span::secs(10);
/// After each so many queries with no answer, the period doubles.
const PATIENT_QUERIES: u8 = 3;
const MOST_DOUBLINGS: u8 = 4;
/// Their answers must fit a frame that has a long source route.
const ADDRESSES_PER_QUERY: usize = 10;

impl Member {
    /// A monitor asks the base about all that it hears; a wary mote, about strangers.
    pub(super) fn consult_base(&mut self, cx: &mut GuardContext) -> Time {
        let is_monitor = self.monitor().is_some();
        if !is_monitor && !self.checks_links_by_map() {
            return Time::NEVER;
        }
        if cx.now >= self.query_at {
            if self.checks_links_by_map() {
                self.review_links(cx);
            }
            let doubtful = self.doubtful(cx.parent, is_monitor);
            let mail = &mut self.office.mail;
            if !doubtful.is_empty() {
                mail.post_within(cx.now, QUERY_PERIOD / 2, To::BASE, Message::Query(doubtful));
                self.idle_queries = self.idle_queries.saturating_add(1);
            }
            let doublings = (self.idle_queries / PATIENT_QUERIES).min(MOST_DOUBLINGS);
            self.query_at = cx.now + QUERY_PERIOD * (mail.pace << doublings);
        }
        self.query_at
    }

    pub(super) fn take_answer(
        &mut self,
        cx: &mut GuardContext,
        standings: Vec<(Address, Standing)>,
    ) {
        self.idle_queries = 0;
        for (address, standing) in standings {
            self.office.census.learn(address, standing);
        }
        if self.checks_links_by_map() {
            let Office { census, isolation, mail, .. } = &mut self.office;
            isolation.review_links(cx, mail, census);
        }
    }

    /// A witness tests its links by itself.
    const fn checks_links_by_map(&self) -> bool {
        self.office.isolation.wary && self.witness.is_none()
    }

    fn review_links(&mut self, cx: &mut GuardContext) {
        let Office { census, isolation, mail, .. } = &mut self.office;
        isolation.review_links(cx, mail, census);
        // The answer cannot come through a tunnel whose other end has been cut.
        if let Some(parent) = cx.parent.and_then(|parent| census.get(parent))
            && parent.stranger
            && parent.standing.is_none()
            && self.idle_queries >= PATIENT_QUERIES
        {
            isolation.cut_link(cx, parent.address);
        }
    }

    /// First the least asked about, then those that carry traffic, then the loudest.
    fn doubtful(&self, parent: Option<Address>, is_monitor: bool) -> Vec<Address> {
        let Office { census, isolation, .. } = &self.office;
        let doubtful = census.iter().filter(|it| it.is_in_doubt() && (is_monitor || it.stranger));
        let mut doubtful: Vec<_> = doubtful.filter(|it| !isolation.covers(it.address)).collect();
        doubtful.sort_by_key(|it| {
            let carries_traffic = it.is_client || parent == Some(it.address);
            (it.unregistered / DENIALS, !carries_traffic, -it.margin as i16)
        });
        doubtful.iter().take(ADDRESSES_PER_QUERY).map(|it| it.address).collect()
    }
}
