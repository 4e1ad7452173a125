//! Sends agents out, and replaces the agents and patrols that have fallen silent.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Message, Role};
use motewatch_mote::{GuardContext, IdsEvent, Way};

use super::Base;
use super::dispatch::Issue;
use super::organisation::{Pending, ROLL_OUT};
use crate::agent::{FEW_FRAGMENTS, fragments, ship, ship_surely};
use crate::mail::{Mail, To};
use crate::system::System;

/// An agent is lost if it has been silent for two stays, and for this long to move between them.
const TRAVEL_TIME: Span = Span::secs(45);
const PROBE_TRIES: u8 = 4;
/// Long enough for all those tries.
const PROBE_WAIT: Span = Span::secs(120);

impl Base {
    pub(super) fn send_agent(
        &mut self,
        from: Time,
        system: &System,
        mail: &mut Mail,
        issue: &Issue,
    ) {
        let bytes = self.new_agent(system, issue).pack();
        let way = self.way_by_map(issue.to).unwrap_or(Way::Down(self.map[issue.to].address));
        let at = from + mail.random.within(ROLL_OUT * system.pace);
        let fragments = fragments(system.base, &way, issue.ticket, &bytes);
        if fragments.len() <= FEW_FRAGMENTS {
            ship(mail, at, system.base, &way, issue.ticket, &bytes);
            return;
        }
        // Large agents leave each sink one at a time.
        let sink = if let Way::Along(hops) = &way { hops[0] } else { system.base };
        let free_at = self.sinks_free_at.entry(sink).or_insert(from);
        *free_at = ship_surely(mail, from.max(*free_at), &way, fragments);
        self.dispatcher.expect_from(issue.agent, *free_at);
    }

    pub(super) fn call_roll(&mut self, cx: &mut GuardContext, system: &System, mail: &mut Mail) {
        let patience = system.dwell() * 2 + TRAVEL_TIME * system.pace;
        for issue in self.dispatcher.replace_lost(cx.now, &self.map, patience) {
            cx.note(IdsEvent::AgentLost);
            self.send_agent(cx.now, system, mail, &issue);
        }
        self.probe_patrols(cx.now, mail);
        self.roll_call_at = Some(cx.now + system.dwell());
    }

    /// Any letter shows that its sender is alive.
    pub(crate) fn heard_from(&mut self, now: Time, mote: Address) {
        if let Some(place) = self.map.place_of(mote) {
            self.probed.remove(&place);
            if std::mem::take(&mut self.map[place].is_silent) {
                self.pending.get_or_insert(Pending::after_a_lull(now, 1, None));
            }
        }
    }

    /// Asks doubtful patrols to confirm their appointment, and replaces those that do not.
    fn probe_patrols(&mut self, now: Time, mail: &mut Mail) {
        let Self { map, roles, dispatcher, probed, pending, .. } = self;
        for place in dispatcher.doubtful.drain(..).filter(|&it| roles[it] == Role::Patrol) {
            probed.entry(place).or_insert_with(|| {
                let probe = Message::Appoint(Role::Patrol);
                mail.insist(now, To::Mote(map[place].address), probe, PROBE_TRIES);
                now + PROBE_WAIT * mail.pace
            });
        }
        for (place, _) in probed.extract_if(.., |_, due| *due <= now) {
            (map[place].is_silent, roles[place]) = (true, Role::Sensor);
            pending.get_or_insert(Pending::at(now));
            // If it was only cut off, its receipt will bring it back.
            let dismissal = Message::Appoint(Role::Sensor);
            mail.insist(now, To::Mote(map[place].address), dismissal, u8::MAX);
        }
    }
}
