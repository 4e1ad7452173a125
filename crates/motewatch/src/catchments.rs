//! Which sink each radio's traffic will flow to, as far as that can be told before a run.

use motewatch_base::RadioId;
use motewatch_radio::{Radio, Space};
use motewatch_scenario::Plan;

/// The end of its static route, or else the nearest.
pub(crate) fn sink_of_each(radios: &[Radio], plan: &Plan) -> Vec<RadioId> {
    let sinks: Vec<_> = (0..).map(RadioId).zip(&plan.motes).filter(|(_, it)| it.is_sink).collect();
    let space = Space::new(sinks.iter().map(|(_, sink)| sink.position));
    let parent = |radio: RadioId| plan.motes.get(radio.index())?.parent;
    let mut known = vec![None; radios.len()];
    let mut sink_of = |radio: RadioId| {
        let (mut route, mut top) = (vec![radio], radio);
        while let Some(next) = parent(top).filter(|_| known[top.index()].is_none()) {
            route.push(next);
            top = next;
        }
        let nearest = || Some(sinks[space.nearest(radios[top.index()].position)? as usize].0);
        let sink = known[top.index()].or_else(nearest);
        route.iter().for_each(|hop| known[hop.index()] = sink);
        sink.unwrap_or(radio)
    };
    (0..radios.len() as u32).map(|radio| sink_of(RadioId(radio))).collect()
}
