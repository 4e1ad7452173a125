//! Where each radio's traffic will go, as far as that can be told before a run.

use motewatch_base::RadioId;
use motewatch_engine::Outflow;
use motewatch_radio::{Radio, Space};
use motewatch_scenario::Plan;

/// Along its static route, where each hop adds to its weight; or else to the nearest sink.
pub(crate) fn foresee(radios: &[Radio], plan: &Plan) -> Vec<Outflow> {
    let sinks: Vec<_> = (0..).map(RadioId).zip(&plan.motes).filter(|(_, it)| it.is_sink).collect();
    let space = Space::new(sinks.iter().map(|(_, sink)| sink.position));
    let to_nearest = |radio: RadioId| {
        let nearest = space.nearest(radios[radio.index()].position);
        Outflow { sink: nearest.map_or(radio, |it| sinks[it as usize].0), weight: 1 }
    };
    let parent = |radio: RadioId| plan.motes.get(radio.index())?.parent;
    let mut known: Vec<Option<Outflow>> = vec![None; radios.len()];
    let outflow = |radio: RadioId| {
        let (mut route, mut top) = (Vec::new(), radio);
        while let Some(next) = parent(top).filter(|_| known[top.index()].is_none()) {
            route.push(std::mem::replace(&mut top, next));
        }
        let mut outflow = known[top.index()].unwrap_or_else(|| to_nearest(top));
        for hop in route.into_iter().rev() {
            outflow.weight += 1;
            known[hop.index()] = Some(outflow);
        }
        outflow
    };
    (0..radios.len() as u32).map(RadioId).map(outflow).collect()
}
