//! Who deals with each letter that comes, and which way each goes that is sent.

use motewatch_base::{Address, Content};
use motewatch_mote::ids::{Letter, Message};
use motewatch_mote::{GuardContext, Request, Way};

use super::Member;
use crate::mail::{To, is_urgent};
use crate::office::Office;
use crate::post::Post;
use crate::witness::Witness;

impl Member {
    pub(super) fn read(
        &mut self,
        cx: &mut GuardContext,
        sender: Address,
        back: Way,
        letter: Letter,
    ) {
        if let Some(base) = &mut self.base {
            base.heard_from(cx.now, sender);
        }
        let is_from_base = sender == self.system.base
            || (self.base.is_none() && self.system.sinks.contains(&sender));
        let back = self.reply_to(back, is_from_base);
        let Office { address, census, isolation, mail, .. } = &mut self.office;
        if let Some(serial) = letter.receipt {
            mail.post(cx.now, back.clone(), Message::Receipt(serial));
        }
        match letter.message {
            Message::Receipt(serial) => mail.confirm(serial),
            Message::WayHome => {}
            Message::Beacon => self.hear_beacon(cx.now, sender),
            Message::Welcome => census.greet(sender, false),
            Message::RollCall(started) => self.hear_roll_call(cx, started),
            Message::Appoint(role) => self.take_role(cx, role),
            Message::Answer(standings) => self.take_answer(cx, standings),
            Message::Notice { news, hops_left } => {
                isolation.handle_notice(cx, mail, census, news, hops_left);
                // Its neighbours now refuse its frames, which it must not hold against them.
                if let Some(post) = self.post.as_mut().filter(|_| self.office.isolation.outcast) {
                    post.set_duty(cx, &self.system, &self.office, false);
                }
            }
            message @ (Message::Hail(_) | Message::Hailed { .. } | Message::Held { .. }) => {
                if let Some(witness) = &mut self.witness {
                    witness.handle_hail(cx, &self.system, &mut self.office, sender, &message);
                }
            }
            Message::Round(dispatch) if self.base.is_none() => {
                if let Some(orderly) = &mut self.orderly {
                    orderly.handle_dispatch(cx, &self.system, &mut self.office, sender, dispatch);
                }
            }
            Message::Brief(_) | Message::Caution(..) | Message::Bulletin(_) if !is_from_base => {}
            Message::Brief(brief) => self.inquiries.open(cx.now, mail.pace, brief),
            Message::Warrant { warrant, hops_left } => {
                self.office.handle_warrant(cx, &self.system, warrant, hops_left);
            }
            Message::Caution(subject, evidence) => {
                isolation.warn(cx, mail);
                self.office.sever(cx, &self.system, subject, evidence);
            }
            Message::Severed(end) if end != *address => {}
            Message::Severed(_) if self.witness.is_some() => {
                let evidence = format!("Mote {sender} found a detour on this link.");
                self.office.cut_for_a_term(cx, &self.system, sender, &evidence);
            }
            Message::Severed(_) => isolation.cut_link(cx, sender),
            Message::Bulletin(address) => {
                isolation.isolate(cx, address);
                self.bulletin_at = cx.now;
            }
            message @ (Message::Fragment { .. }
            | Message::Landed { .. }
            | Message::Orders { .. })
                if self.base.is_none() =>
            {
                let post = Post::open(&mut self.post, &self.system, &mut self.office);
                if post.host.handle_message(cx, &mut self.office.mail, back, message) {
                    post.welcome(cx, &self.system, &mut self.office);
                }
            }
            message => {
                if let Some(base) = &mut self.base {
                    base.handle_message(cx, &self.system, &mut self.office, sender, message);
                }
            }
        }
    }

    /// Where to answer a letter that can be answered by way of `back`.
    fn reply_to(&mut self, back: Way, is_from_base: bool) -> To {
        match back {
            Way::Along(hops) if is_from_base && self.witness.is_some() => {
                self.way_home = (!self.system.is_mobile).then_some(Way::Along(hops));
                self.way_home.clone().map_or(To::BASE, To::Way)
            }
            _ if is_from_base => To::BASE,
            Way::Down(mote) => To::Mote(mote),
            way => To::Way(way),
        }
    }

    /// Attackers bend the routes just where there is something to tell. So an urgent letter goes by the
    /// map's route, by the routing protocol's, and through another neighbour, in turns.
    pub(super) fn dispatch(&mut self, cx: &mut GuardContext, to: To, letter: Letter, sent: u8) {
        if let Message::Testimony { subject, .. } = letter.message
            && self.office.isolation.covers(subject)
        {
            return self.office.mail.withdraw(&letter);
        }
        let turn = (letter.receipt.is_some() && is_urgent(&letter.message)).then_some(sent);
        let way = match (to, turn.map(|it| it % 3)) {
            (To::Mote(mote), _) => {
                self.base.as_mut().map_or(Way::Down(mote), |base| base.way_to(mote, turn))
            }
            (To::Way(Way::ToBase), Some(0)) => self.way_home.clone().unwrap_or(Way::ToBase),
            (To::Way(Way::ToBase), Some(2))
                if !self.system.sinks.contains(&self.office.address) =>
            {
                let Some(first) = Witness::detour(cx.now, &mut self.office, cx.parent) else {
                    return cx.requests.push(Request::Send(Way::ToBase, letter));
                };
                let content = Content::Ids(letter.emit());
                return cx.requests.push(Request::Hand {
                    first,
                    destination: Address::ROOT,
                    content,
                });
            }
            (To::Way(way), _) => way,
        };
        cx.requests.push(Request::Send(way, letter));
    }
}
