//! The checks on a plan that has come from another process, and not from [`load`](crate::load).

use motewatch_base::{Address, RadioId, Span};
use motewatch_radio::{Energy, LinkTrace, Model, Motion};
use rustc_hash::FxHashSet;

use crate::document::Document;
use crate::layout::is_in_range;
use crate::settings::Settings;
use crate::wording::quoted;
use crate::{Error, Plan, PlannedAttacker, PlannedMote, Registry, checks, limits};

impl Plan {
    /// Refuses a plan that a run would fail on, or never finish a moment of.
    pub fn check(&self, registry: &Registry) -> Result<(), Error> {
        let mut settings = Settings {
            duration: self.duration,
            radio: self.radio.clone(),
            mac: self.mac,
            routing: self.routing,
            traffic: self.traffic,
            ids: self.ids.clone().with_patrol_ids(None),
            ..Settings::default()
        };
        settings.mote.latency = self.latency;
        let text = settings.to_toml()?;
        checks::check(&settings, registry.detectors, &Document::parse("the plan", &text, &[])?)?;

        let mut addresses = FxHashSet::from_iter([Address::ROOT, Address::BROADCAST]);
        let is_unsound = |it: &&PlannedMote| !(self.can_have(it) && addresses.insert(it.address));
        let part = if let Some(mote) = self.motes.iter().find(is_unsound) {
            format!("mote {}", quoted(&mote.id))
        } else if let Some(attacker) =
            self.attackers.iter().find(|it| !self.can_mount(it, registry))
        {
            format!("attack {}", quoted(&attacker.kind))
        } else if !self
            .trace
            .as_ref()
            .map_or(self.radio.model != Model::Trace, |it| self.can_replay(it))
        {
            "link trace".into()
        } else if !self.routes_end() {
            "static routes".into()
        } else {
            return Ok(());
        };
        Err(Error::new(format!("no scenario could have given the plan's {part}")))
    }

    fn has(&self, mote: RadioId) -> bool {
        mote.index() < self.motes.len()
    }

    fn can_have(&self, mote: &PlannedMote) -> bool {
        let switches = mote.outages.iter().flat_map(|&(off, on)| [off, on]);
        let longest_payload = self.routing.protocol.longest_payload(mote.address);
        is_in_range(mote.position)
            && can_follow(&mote.motion)
            && mote.hardware.is_sound()
            && (Energy::default()..=Energy::MAINS).contains(&mote.battery)
            && mote.parent.is_none_or(|parent| self.has(parent))
            && mote.flows.iter().all(|flow| {
                flow.interval >= limits::SHORTEST_INTERVAL
                    && usize::from(flow.payload) <= longest_payload
            })
            && switches.is_sorted_by(|earlier, later| earlier < later)
            && mote.fades.iter().all(|fade| fade.loss_db >= 0.0)
    }

    /// Whether no chain of parents is a loop.
    fn routes_end(&self) -> bool {
        let mut walked_from = vec![None; self.motes.len()];
        (0..self.motes.len()).all(|start| {
            let parent = |&mote: &usize| self.motes[mote].parent.map(RadioId::index);
            let mut route = std::iter::successors(Some(start), parent);
            route.find_map(|mote| walked_from[mote].replace(start)) != Some(start)
        })
    }

    fn can_mount(&self, attacker: &PlannedAttacker, registry: &Registry) -> bool {
        let kind = registry.attacks.iter().find(|kind| kind.name == attacker.kind);
        // An attack that this program lacks, or whose keys it refuses, has an error of its own.
        let Some(Ok((attack, _))) = kind.map(|kind| kind.parse(attacker.keys.clone())) else {
            return true;
        };
        let needs = attack.needs();
        let has_its_ends = match attacker.motes[..] {
            [_] => needs.tunnel.is_none(),
            [one, other] => needs.tunnel.is_some() && one != other,
            _ => false,
        };
        has_its_ends
            && attacker.motes.iter().all(|&mote| self.has(mote))
            && attacker.false_addresses.len() >= needs.false_addresses as usize
            && attacker.schedule.bursts.is_none_or(|(on, off)| on.min(off) >= Span::millis(1))
    }

    fn can_replay(&self, LinkTrace(links): &LinkTrace) -> bool {
        self.radio.model == Model::Trace
            && links.len() == self.motes.len()
            && links.iter().flatten().all(|link| self.has(link.to))
    }
}

fn can_follow(motion: &Motion) -> bool {
    match motion {
        Motion::Fixed => true,
        Motion::Waypoints(points) => {
            points.is_sorted_by_key(|(at, _)| at) && points.iter().all(|&(_, to)| is_in_range(to))
        }
        Motion::Roaming { speed, corners } => {
            *speed > 0.0 && *speed <= limits::SPEED && corners.iter().copied().all(is_in_range)
        }
    }
}
