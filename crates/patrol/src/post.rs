//! A patrol's work: it watches, and when an agent is with it, judges what it has seen.

use motewatch_base::{Address, Span, Time, Watch};
use motewatch_mote::ids::{HELD_WINDOWS, Message, Subject};
use motewatch_mote::{GuardContext, IdsEvent, Request, ScoredRow};

use crate::agent::{Agent, Host};
use crate::detector::{Blame, Finding, Observation, consult};
use crate::mail::{Mail, To};

use crate::monitor::{Monitor, Window};
use crate::office::Office;
use crate::rounds::{self, Sampler};
use crate::settings::{Monitors, NO_DETECTOR};
use crate::system::System;

/// A table look-up and the update of a few counters.
const CYCLES_PER_FRAME: u64 = 300;
/// A monitor that listens only part of the time does so in spells long enough to follow a reading.
const SPELL: Span = Span::secs(15);
/// From the end of a window to its summing up, unless windows are short.
const USUAL_OFFSET: Span = Span::secs(2);
const REPORT_TRIES: u8 = 6;

#[derive(Debug)]
pub(crate) struct Post {
    /// Absent while the mote is not on duty, though an agent may still be passing through.
    pub(crate) monitor: Option<Monitor>,
    pub(crate) host: Host,
    notes: Notes,
    /// How long after a window's end it sums it up. Neighbouring patrols would collide otherwise.
    offset: Span,
    listening: bool,
    listening_changes: Time,
}

/// What the detector keeps with a monitor from one window to the next.
#[derive(Debug, Default)]
struct Notes {
    state: Vec<u8>,
    /// The most that an agent has weighed here with them.
    most_bytes: usize,
    sampler: Sampler,
}

impl Post {
    pub(crate) fn new(system: &System, office: &mut Office) -> Self {
        let offset = office.mail.random.around((system.settings.window / 5).min(USUAL_OFFSET));
        Self {
            monitor: None,
            host: Host::new(office.address, system.dwell()),
            notes: Notes::default(),
            listening: false,
            listening_changes: Time::NEVER,
            offset,
        }
    }

    /// A mote has no post until it first needs one.
    pub(crate) fn open<'a>(
        post: &'a mut Option<Box<Self>>,
        system: &System,
        office: &mut Office,
    ) -> &'a mut Self {
        post.get_or_insert_with(|| Box::new(Self::new(system, office)))
    }

    pub(crate) fn set_duty(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &Office,
        on: bool,
    ) {
        if on != self.monitor.is_some() {
            cx.requests.push(Request::Watch(if on { Watch::Resting } else { Watch::Off }));
            (self.listening, self.listening_changes) = (false, Time::NEVER);
            let fresh = on.then(|| {
                let mut monitor =
                    Monitor::new(cx.now, system.settings.window, system.pace, system.sinks.clone());
                monitor.frames = system.detector.wants_frames().then(Vec::new);
                monitor
            });
            for window in
                std::mem::replace(&mut self.monitor, fresh).into_iter().flat_map(|it| it.closed)
            {
                record(cx, system, &window, &rounds::without_agent(system, office, &window));
            }
        }
    }

    /// The windows that were still waiting for an agent, unjudged.
    pub(crate) fn wind_up(&mut self, system: &System, office: &Office) -> Vec<IdsEvent> {
        let waiting = self.monitor.iter_mut().flat_map(|monitor| monitor.closed.drain(..));
        waiting.map(|it| scored(system, &it, &rounds::without_agent(system, office, &it))).collect()
    }

    /// A newly resumed agent and its host tell each other what they have isolated.
    pub(crate) fn welcome(&mut self, cx: &mut GuardContext, system: &System, office: &mut Office) {
        let Some(agent) = self.host.agent() else { return };
        let Office { census, isolation, mail, .. } = office;
        if system.holds_trials() {
            // Only the base's seal isolates anybody.
            return self.judge(cx, system, office);
        }
        let mut news = agent.isolated.clone();
        news.retain(|&address| census.get(address).is_some() && isolation.isolate(cx, address));
        isolation.announce(cx, mail, &news);
        agent.isolated.retain(|address| !isolation.addresses.contains(address));
        agent.isolated.extend(&isolation.addresses);
        self.judge(cx, system, office);
    }

    pub(crate) fn handle_timers(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
    ) -> Time {
        let mut due = self.keep_hours(cx, system, &mut office.mail);
        if let Some(monitor) = &mut self.monitor {
            let window = system.settings.window;
            let ripe = cx.now - self.offset;
            monitor.advance(ripe, &office.census);
            due = due.min(Time::after(window * (ripe.periods(window) + 1)) + self.offset);
            // Someone who still routes through an isolated mote has missed the notice.
            monitor.relays.retain(|relay| office.isolation.addresses.contains(relay));
            office.isolation.announce(cx, &mut office.mail, &monitor.relays);
            monitor.relays.clear();
            self.judge(cx, system, office);
        }
        due.min(self.host.handle_timers(cx.now, &mut office.mail))
    }

    /// Starts and stops listening, so as to listen for the set share of the time.
    fn keep_hours(&mut self, cx: &mut GuardContext, system: &System, mail: &mut Mail) -> Time {
        let share = system.settings.listen.map_or(1.0, |share| share.get());
        let Some(monitor) = self.monitor.as_mut().filter(|_| share > 0.0) else {
            return Time::NEVER;
        };
        let spell = SPELL * system.pace;
        let pause = spell.scaled(1.0 / share - 1.0);
        if self.listening_changes == Time::NEVER && !self.listening {
            self.listening_changes = cx.now + mail.random.within(pause);
        }
        if cx.now >= self.listening_changes {
            self.listening = !self.listening;
            self.listening_changes = match self.listening {
                true if pause == Span::ZERO => Time::NEVER,
                true => cx.now + spell,
                // An uneven pause, so as not to miss the same periodic readings every time.
                false => cx.now + mail.random.around(pause),
            };
            monitor.listening_until = if self.listening { self.listening_changes } else { cx.now };
            cx.requests.push(Request::Watch(if self.listening {
                Watch::Listening
            } else {
                Watch::Resting
            }));
        }
        self.listening_changes
    }

    /// Has the agent judge the closed windows. Without one, they wait until they are too old.
    fn judge(&mut self, cx: &mut GuardContext, system: &System, office: &mut Office) {
        let Some(monitor) = &mut self.monitor else { return };
        let is_idle = system.settings.detector == NO_DETECTOR;
        let mut agent = self.host.agent().filter(|_| !is_idle);
        let current = cx.now.periods(system.settings.window);
        let patience = if is_idle { 0 } else { HELD_WINDOWS };
        while monitor
            .closed
            .front()
            .is_some_and(|it| agent.is_some() || it.index + patience <= current)
        {
            let Some(window) = monitor.closed.pop_front() else { break };
            let findings = match agent.as_deref_mut() {
                Some(agent) => {
                    let mut findings = self.notes.judge(cx, system, office, agent, &window);
                    act(cx, system, office, agent, &window.subjects, &mut findings);
                    findings.into_iter().map(Some).collect()
                }
                None => rounds::without_agent(system, office, &window),
            };
            record(cx, system, &window, &findings);
        }
        self.notes.sampler.send(cx.now, &mut office.mail);
    }
}

impl Notes {
    /// Has `agent` judge a window, and charges for that.
    fn judge(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &Office,
        agent: &mut Agent,
        window: &Window,
    ) -> Vec<Finding> {
        let (knowledge, state) = (&agent.knowledge[..], &mut self.state);
        let findings = if let Some(library) = system.detector.library() {
            let findings =
                rounds::examine(cx, (system, library), office, window, (knowledge, state));
            if system.settings.monitors == Monitors::Patrols {
                self.sampler.consider(library, window, &findings);
            }
            findings
        } else {
            let Window { subjects, rows, frames, .. } = window;
            let cycles = rows.len() as u64 * system.detector.cycles_per_row();
            cx.requests.push(Request::Compute { cycles });
            consult(
                system.detector.as_ref(),
                &Observation { knowledge, subjects, rows, frames },
                state,
            )
        };
        if !self.state.is_empty() {
            let bytes = agent.pack().len() + self.state.len();
            if bytes > self.most_bytes {
                self.most_bytes = bytes;
                cx.note(IdsEvent::AgentGrew { bytes: bytes as u32 });
            }
        }
        findings
    }
}

/// Weighs the findings against the agent's evidence, and acts on those that are verdicts.
fn act(
    cx: &mut GuardContext,
    system: &System,
    office: &mut Office,
    agent: &mut Agent,
    subjects: &[Address],
    findings: &mut [Finding],
) {
    let Office { address, isolation, mail, tips, .. } = office;
    for (finding, &subject) in findings.iter_mut().zip(subjects) {
        if finding.blame == Blame::Subject {
            finding.score = agent.corroborate(*address, subject, finding.score);
        }
        let named = match finding.blame {
            _ if !system.flags(finding) => continue,
            Blame::Nobody => continue,
            _ if system.holds_trials() => {
                tips.push(subject);
                continue;
            }
            Blame::Link if !isolation.covers(subject) => {
                isolation.expose_tunnel(cx, mail, subject);
                Subject::Link(*address, subject)
            }
            Blame::Subject if isolation.isolate(cx, subject) => {
                agent.isolated.push(subject);
                isolation.announce(cx, mail, &[subject]);
                mail.insist(cx.now, To::BASE, Message::Report(subject), REPORT_TRIES);
                Subject::Address(subject)
            }
            Blame::Link | Blame::Subject => continue,
        };
        let evidence = match finding.evidence.as_str() {
            "" => format!("The detector gave it a score of {:.2}.", finding.score),
            words => words.to_owned(),
        };
        cx.note(IdsEvent::Ruling { subject: named, evidence });
    }
}

/// Charges for observing a window, and puts its scores on record. A row may have no finding.
fn record(cx: &mut GuardContext, system: &System, window: &Window, findings: &[Option<Finding>]) {
    let frames: u64 = window.rows.iter().map(|row| u64::from(row.frames)).sum();
    cx.requests.push(Request::Compute { cycles: frames * CYCLES_PER_FRAME });
    cx.note(scored(system, window, findings));
}

fn scored(system: &System, window: &Window, findings: &[Option<Finding>]) -> IdsEvent {
    let finding = |index: usize| findings.get(index)?.as_ref();
    let row = |index: usize| ScoredRow {
        subject: window.subjects[index],
        frames: window.rows[index].frames,
        score: finding(index).map(|finding| finding.score),
        flagged: finding(index).is_some_and(|finding| system.flags(finding)),
        features: system.records_features.then(|| window.rows[index].values()),
    };
    IdsEvent::Scored { window: window.index, rows: (0..window.rows.len()).map(row).collect() }
}
