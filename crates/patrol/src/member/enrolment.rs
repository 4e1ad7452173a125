//! Greeting the neighbours, and registering with the base.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Message, Role};
use motewatch_mote::{GuardContext, Way};

use super::{Member, Stage};
use crate::agent::Agent;
use crate::mail::{To, address_bytes, room};
use crate::office::Office;
use crate::post::Post;
use crate::settings::Monitors;

const BEACONS: u64 = 3;
const BEACON_PERIOD: Span = Span::secs(10);
/// Registrations are spread over this long, or they would swamp the motes around a sink.
const REGISTRATION_PERIOD: Span = Span::secs(60);
/// A mote that starts after the rest has the channel to itself, and must register before it is taken
/// for an impostor.
const LATE_HASTE: u64 = 3;

impl Member {
    pub(super) fn enrol(&mut self, cx: &mut GuardContext) -> Time {
        let Office { address, census, mail, .. } = &mut self.office;
        if self.stage == Stage::Starting {
            self.haste = if cx.now == Time::ZERO { 1 } else { LATE_HASTE };
        }
        let beacon_period = BEACON_PERIOD * mail.pace / self.haste;
        let registration_period = REGISTRATION_PERIOD * mail.pace / self.haste.pow(3);
        let is_cut_off = cx.parent.is_none()
            && !self.system.routes_on_demand
            && !self.system.sinks.contains(address);
        let until = match self.stage {
            Stage::Enrolled => return Time::NEVER,
            Stage::Starting => {
                for beacon in 0..BEACONS {
                    mail.post_within(
                        cx.now + beacon_period * beacon,
                        BEACON_PERIOD / self.haste,
                        To::NEIGHBOURS,
                        Message::Beacon,
                    );
                    if self.base.is_some() && cx.now > Time::ZERO {
                        self.base_started = cx.now;
                        mail.post(
                            cx.now + beacon_period * (beacon + 1),
                            To::NEIGHBOURS,
                            Message::RollCall(cx.now),
                        );
                    }
                }
                cx.now + beacon_period * (BEACONS + 1)
            }
            Stage::Greeting { until } if cx.now < until => until,
            Stage::Greeting { .. } if is_cut_off => cx.now + beacon_period,
            Stage::Greeting { .. } => {
                census.closed = !self.system.is_shifting();
                let mut neighbours = census.neighbours();
                neighbours.truncate(room(*address, &Way::ToBase) / (address_bytes(*address) + 1));
                let at = cx.now + mail.random.within(registration_period);
                mail.insist(
                    at,
                    To::BASE,
                    Message::Register { parent: cx.parent, neighbours },
                    u8::MAX,
                );
                self.stage = Stage::Enrolled;
                if self.system.settings.monitors == Monitors::All {
                    self.query_at =
                        cx.now + registration_period + mail.random.within(registration_period);
                    let post =
                        self.post.insert(Box::new(Post::new(&self.system, &mut self.office)));
                    post.host.settle(Agent::new(0, self.system.detector.knowledge()));
                    self.take_role(cx, Role::Patrol);
                }
                return Time::NEVER;
            }
        };
        self.stage = Stage::Greeting { until };
        until
    }

    /// A mote that has long been there answers, so that the new one learns of it.
    pub(super) fn hear_beacon(&mut self, now: Time, sender: Address) {
        let Office { census, mail, .. } = &mut self.office;
        census.greet(sender, true);
        if self.stage == Stage::Enrolled && now >= self.welcome_at {
            self.welcome_at = now + BEACON_PERIOD * mail.pace;
            mail.post_within(now, BEACON_PERIOD / 2, To::NEIGHBOURS, Message::Welcome);
        }
    }

    /// The base has `started` again and knows nobody, so the mote passes that on and enrols anew.
    pub(super) fn hear_roll_call(&mut self, cx: &mut GuardContext, started: Time) {
        if started <= self.base_started {
            return;
        }
        self.base_started = started;
        let call = Message::RollCall(started);
        self.office.mail.post_within(cx.now, BEACON_PERIOD / 5, To::NEIGHBOURS, call);
        if self.stage == Stage::Enrolled {
            (self.stage, self.haste) = (Stage::Greeting { until: cx.now + BEACON_PERIOD }, 1);
            self.take_role(cx, Role::Sensor);
        }
    }
}
