//! When the base organises the network, and whom it appoints.

use motewatch_base::{Span, Time};
use motewatch_mote::ids::{Message, Role};
use motewatch_mote::{GuardContext, IdsEvent};

use super::map::Place;
use super::{Base, TRIES, clusters};
use crate::mail::Mail;
use crate::settings::Monitors;
use crate::system::System;

/// The base organises once registrations have paused for this long.
const LULL: Span = Span::secs(12);
const LONGEST_WAIT: Span = Span::secs(80);
/// Appointments go out within this, and agents within as long again.
pub(super) const ROLL_OUT: Span = Span::secs(15);

/// An organisation that has been called for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    pub(super) due: Time,
    /// It is put off no longer than this.
    latest: Time,
}

impl Pending {
    pub(super) const fn at(due: Time) -> Self {
        Self { due, latest: due }
    }

    /// Puts an `earlier` one off, as far as it may be.
    pub(super) fn after_a_lull(now: Time, pace: u64, earlier: Option<Self>) -> Self {
        let latest = earlier.map_or(now + LONGEST_WAIT * pace, |it| it.latest);
        Self { due: latest.min(now + LULL * pace), latest }
    }
}

impl Base {
    /// Forms clusters, appoints their heads and patrols, and issues the agents that are lacking.
    pub(super) fn organise(&mut self, cx: &mut GuardContext, system: &System, mail: &mut Mail) {
        let (map, electorate) = (&self.map, &self.rounds.electorate);
        self.organised_for = map.registered;
        self.dispatcher.through_base = system.is_shifting();
        let fixed: Vec<_> =
            map.places().map(|place| system.roles.get(&map[place].address).copied()).collect();
        self.heads = clusters::form(map, &fixed, &|mote| electorate.energy_level(mote));
        let patrols = self.choose_patrols(system, &fixed);
        self.appoint(cx.now, mail, &patrols);

        let clusters = self.roles.iter().filter(|&&role| role == Role::Head).count();
        let agents = share(system.settings.agents.get(), clusters.max(1));
        let patrols: Vec<_> = patrols.into_iter().map(|it| (it, self.heads[it])).collect();
        for issue in self.dispatcher.reorganise(cx.now, &patrols, agents) {
            self.send_agent(cx.now + ROLL_OUT * system.pace, system, mail, &issue);
        }
        cx.note(self.memberships());
        self.brief(cx, system, mail);
        self.roll_call_at = Some(cx.now + system.dwell());
        self.show_ways_home(cx.now, system, mail);
    }

    /// `fixed` has, by place, the roles that the base may not choose.
    fn choose_patrols(&self, system: &System, fixed: &[Option<Role>]) -> Vec<Place> {
        let (map, settings) = (&self.map, &system.settings);
        if settings.monitors == Monitors::All {
            return Vec::new();
        }
        let sensors = || map.places().filter(|&it| map[it].can_serve() && !self.is_head(it));
        let mut patrols: Vec<_> = sensors().filter(|&it| fixed[it] == Some(Role::Patrol)).collect();
        if settings.patrol_ids.is_none() {
            let wanted =
                share(settings.patrols.get(), map.registered).saturating_sub(patrols.len());
            let free = sensors().filter(|&it| fixed[it].is_none());
            patrols.extend(match system.detector.library() {
                Some(_) => self.rounds.electorate.choose_patrols(map, &self.heads, free, wanted),
                None => clusters::choose_patrols(map, free, wanted),
            });
        }
        patrols
    }

    /// Writes to the motes whose role changes.
    fn appoint(&mut self, now: Time, mail: &mut Mail, patrols: &[Place]) {
        let role = |place| if self.is_head(place) { Role::Head } else { Role::Sensor };
        let mut roles: Vec<_> = self.map.places().map(role).collect();
        patrols.iter().for_each(|&patrol| roles[patrol] = Role::Patrol);
        self.roles.resize(roles.len(), Role::Sensor);
        for place in self.map.places().filter(|&place| roles[place] != self.roles[place]) {
            let at = now + mail.random.within(ROLL_OUT * mail.pace);
            mail.insist(at, self.mote_at(place), Message::Appoint(roles[place]), TRIES);
        }
        self.roles = roles;
    }

    fn is_head(&self, place: Place) -> bool {
        self.heads[place] == Some(place)
    }

    fn memberships(&self) -> IdsEvent {
        let membership = |(place, head): (Place, &Option<Place>)| {
            Some((self.map[place].address, self.map[(*head)?].address))
        };
        IdsEvent::Clustered(self.heads.iter().enumerate().filter_map(membership).collect())
    }
}

/// `factor` times `count`, rounded, but at least one unless the factor is zero.
fn share(factor: f64, count: usize) -> usize {
    ((factor * count as f64 + 0.5) as usize).max(usize::from(factor > 0.0))
}
