//! Asking the base about the addresses that the mote hears.

use motewatch_base::{Span, Time};
use motewatch_mote::GuardContext;
use motewatch_mote::ids::Message;

use super::Member;
use crate::mail::To;
use crate::post::Office;

const QUERY_PERIOD: Span = Span::secs(10);
/// Their answers must fit a frame that has a long source route.
const ADDRESSES_PER_QUERY: usize = 10;

impl Member {
    /// A monitor asks the base about all that it hears; a wary mote, about strangers.
    pub(super) fn consult_base(&mut self, cx: &mut GuardContext) -> Time {
        let Office { census, isolation, mail, .. } = &mut self.office;
        let monitoring = self.post.as_ref().is_some_and(|post| post.monitor.is_some());
        // A witness tests its links by itself.
        let is_wary = isolation.wary && self.witness.is_none();
        if !monitoring && !is_wary {
            return Time::NEVER;
        }
        if cx.now >= self.query_at {
            if is_wary {
                isolation.review_links(cx, mail, census);
                // The answer cannot come through a tunnel whose other end has been cut.
                let parent = cx.parent.and_then(|parent| census.get(parent));
                if let Some(parent) = parent
                    .filter(|it| it.stranger && it.standing.is_none() && self.idle_queries >= 3)
                {
                    isolation.cut_link(cx, parent.address);
                }
            }
            let doubtful =
                census.iter().filter(|it| it.is_in_doubt() && (monitoring || it.stranger));
            let mut doubtful: Vec<_> =
                doubtful.filter(|it| !isolation.covers(it.address)).collect();
            // One query a round: first the least asked about, then those that carry traffic, then the loudest.
            doubtful.sort_by_key(|it| {
                (
                    it.unregistered / 3,
                    !(it.is_client || cx.parent == Some(it.address)),
                    -it.margin as i16,
                )
            });
            let doubtful: Vec<_> =
                doubtful.iter().take(ADDRESSES_PER_QUERY).map(|it| it.address).collect();
            if !doubtful.is_empty() {
                mail.post_within(
                    cx.now,
                    QUERY_PERIOD / 2,
                    To::BASE,
                    Message::Query(doubtful.clone()),
                );
            }
            self.idle_queries = self.idle_queries.saturating_add(u8::from(!doubtful.is_empty()));
            self.query_at = cx.now + QUERY_PERIOD * (mail.pace << (self.idle_queries / 3).min(4));
        }
        self.query_at
    }
}
