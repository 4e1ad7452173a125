//! A mote's isolation table, and the notices that spread it as far as it matters.

use std::sync::Arc;

use motewatch_base::{Address, Span};
use motewatch_mote::ids::{Message, News, Subject};
use motewatch_mote::{GuardContext, IdsEvent, Request, Way};
use rustc_hash::FxHashSet;

use crate::base::FAR_HOPS;
use crate::census::{Census, is_distant};
use crate::mail::{Mail, To, addresses_per_letter};
use crate::system::System;

/// How often a notice is passed on by motes that have never heard its subject.
const NOTICE_HOPS: u8 = 1;
/// A stranger's link that carries traffic is judged as if it were this much stronger.
const USE_AS_PROOF_DB: f32 = 2.0;
const NOTICE_SPREAD: Span = Span::secs(1);

#[derive(Debug)]
pub(crate) struct Isolation {
    own: Address,
    /// They are trusted, whatever is said of them.
    sinks: Arc<FxHashSet<Address>>,
    /// Whether verdicts are acted on.
    obeying: bool,
    /// Whether verdicts spread on any mote's word, with no seal.
    is_credulous: bool,
    /// Oldest first.
    pub(crate) addresses: Vec<Address>,
    /// The other ends of the links that this mote has cut.
    cut: Vec<Address>,
    /// It has been told of a tunnel nearby.
    pub(crate) wary: bool,
    /// It has been told that it is isolated itself.
    pub(crate) outcast: bool,
}

impl Isolation {
    pub(crate) fn new(own: Address, system: &System) -> Self {
        Self {
            own,
            sinks: system.sinks.clone(),
            obeying: system.settings.isolate,
            is_credulous: !system.holds_trials(),
            addresses: Vec::new(),
            cut: Vec::new(),
            wary: false,
            outcast: false,
        }
    }

    pub(crate) fn covers(&self, address: Address) -> bool {
        self.addresses.contains(&address) || self.cut.contains(&address)
    }

    /// Returns whether it is news.
    pub(crate) fn isolate(&mut self, cx: &mut GuardContext, address: Address) -> bool {
        let is_news = address != self.own
            && !self.sinks.contains(&address)
            && !self.addresses.contains(&address);
        if is_news {
            self.addresses.push(address);
            self.enforce(cx, Subject::Address(address), address);
        }
        is_news
    }

    /// Takes an entry out of the table.
    pub(crate) fn lift(&mut self, cx: &mut GuardContext, subject: Subject) {
        let (table, address) = match subject {
            Subject::Address(address) => (&mut self.addresses, address),
            Subject::Link(_, other_end) => (&mut self.cut, other_end),
        };
        table.retain(|&it| it != address);
        self.outcast &= address != self.own;
        cx.note(IdsEvent::Lifted(subject));
        if !self.covers(address) {
            cx.requests.push(Request::Readmit(address));
        }
    }

    /// Tells the motes around that their links may not be what they seem.
    pub(crate) fn warn(&self, cx: &GuardContext, mail: &mut Mail) {
        self.spread(cx, mail, News::Tunnel, NOTICE_HOPS);
    }

    /// Cuts a link that is a tunnel, and warns the motes around.
    pub(crate) fn expose_tunnel(
        &mut self,
        cx: &mut GuardContext,
        mail: &mut Mail,
        other_end: Address,
    ) {
        if !self.covers(other_end) {
            self.cut_link(cx, other_end);
            self.warn(cx, mail);
        }
    }

    /// A wary mote cuts its links to the strangers that the base places far away, and tells those
    /// that go on using them. A link that carries traffic needs less proof, since only a lie would
    /// make a faint one worth using.
    pub(crate) fn review_links(
        &mut self,
        cx: &mut GuardContext,
        mail: &mut Mail,
        census: &mut Census,
    ) {
        for stranger in census.iter_mut().filter(|it| it.stranger) {
            let (address, is_client) = (stranger.address, stranger.is_client);
            let is_used = stranger.is_well_known() && (is_client || cx.parent == Some(address));
            let (far, margin) = if is_used {
                (FAR_HOPS - 1, stranger.margin + USE_AS_PROOF_DB)
            } else {
                (FAR_HOPS, stranger.margin)
            };
            let hops = stranger.map_hops().filter(|&hops| hops >= far || is_distant(hops, margin));
            if let Some(hops) = hops.filter(|_| !self.covers(address)) {
                self.cut_link(cx, address);
                let evidence = format!(
                    "A tunnel was reported nearby, and the base's map has this new neighbour \
                     {hops} or more hops away."
                );
                cx.note(IdsEvent::Ruling { subject: Subject::Link(self.own, address), evidence });
            }
            if is_client && self.obeying && self.cut.contains(&address) {
                stranger.is_client = false;
                mail.post_within(
                    cx.now,
                    NOTICE_SPREAD,
                    To::Way(Way::Neighbour(address)),
                    Message::Severed(address),
                );
            }
        }
    }

    pub(crate) fn cut_link(&mut self, cx: &mut GuardContext, other_end: Address) {
        self.wary = true;
        if !self.covers(other_end) {
            self.cut.push(other_end);
            self.enforce(cx, Subject::Link(self.own, other_end), other_end);
        }
    }

    /// Tells the motes around of `addresses`, which are in the table.
    pub(crate) fn announce(&self, cx: &GuardContext, mail: &mut Mail, addresses: &[Address]) {
        let per_notice = addresses_per_letter(self.own, &Way::AllNeighbours);
        for some in addresses.chunks(per_notice).filter(|_| self.is_credulous) {
            self.spread(cx, mail, News::Isolated(some.to_vec()), NOTICE_HOPS);
        }
    }

    /// Every mote that has heard an isolated address passes the news on, so it reaches all that the
    /// attacker does, however loud, and stops there.
    pub(crate) fn handle_notice(
        &mut self,
        cx: &mut GuardContext,
        mail: &mut Mail,
        census: &Census,
        news: News,
        hops_left: u8,
    ) {
        let onward = match news {
            News::Isolated(_) if !self.is_credulous => None,
            News::Isolated(mut addresses) => {
                self.outcast |= addresses.contains(&self.own);
                addresses.retain(|&address| {
                    self.isolate(cx, address) && (hops_left > 0 || census.get(address).is_some())
                });
                (!addresses.is_empty()).then_some(News::Isolated(addresses))
            }
            News::Tunnel => {
                (!std::mem::replace(&mut self.wary, true) && hops_left > 0).then_some(news)
            }
        };
        if let Some(news) = onward {
            self.spread(cx, mail, news, hops_left.saturating_sub(1));
        }
    }

    fn spread(&self, cx: &GuardContext, mail: &mut Mail, news: News, hops_left: u8) {
        if self.obeying {
            mail.post_within(
                cx.now,
                NOTICE_SPREAD,
                To::NEIGHBOURS,
                Message::Notice { news, hops_left },
            );
        }
    }

    fn enforce(&self, cx: &mut GuardContext, subject: Subject, neighbour: Address) {
        cx.note(IdsEvent::Verdict(subject));
        if self.obeying {
            cx.requests.push(Request::Shun(neighbour));
        }
    }
}
