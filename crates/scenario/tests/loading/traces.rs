use motewatch_radio::Model;
use motewatch_scenario::Scenario;

use crate::imports::{assert_refused_at, import};
use crate::{assert_refused, depth, line_of};

pub(crate) const SWEEP: &str = r#"{"node_count": 3, "channels": [11, 12]}
datetime,src,dst,channel,mean_rssi,pdr,tx_count
2020-05-01 12:02:00,0,1,11,-70,0.0,100
2020-05-01T12:00:00.0,0,1,11,-60,1.0,100
2020-05-01T14:01:00+02:00,0,1,12.0,-90,0.5,100
2020-05-01T12:01:00Z,0,2,12,,1.0,100
2020-05-01 12:03:00,1,0,,-65,0.75,100
2020-05-01 12:03:00,1,1,,-20,1.0,100
2020-05-01 12:03:00,,,11,-20,1.0,100
"#;

/// Each link as `from>to`, and its samples as `seconds:pdr@rssi`.
fn described(scenario: &Scenario) -> String {
    let mut words = Vec::new();
    for (from, links) in scenario.plan.trace.as_ref().unwrap().0.iter().enumerate() {
        for link in links {
            words.push(format!("{from}>{}", link.to.0));
            words.extend(link.samples.iter().map(|sample| {
                let rssi = sample.rssi.map(|rssi| format!("@{rssi}")).unwrap_or_default();
                format!("{}:{}{rssi}", sample.from.as_secs(), sample.pdr)
            }));
        }
    }
    words.join(" ")
}

/// A trace with each link in both directions.
fn two_way(links: impl IntoIterator<Item = (u32, u32, f32)>) -> String {
    let row = |from, to, pdr| format!("2020-05-01 12:00:00,{from},{to},{pdr}\n");
    let rows =
        links.into_iter().map(|(one, other, pdr)| row(one, other, pdr) + &row(other, one, pdr));
    format!("{{}}\ndatetime,src,dst,pdr\n{}", rows.collect::<String>())
}

#[test]
fn channels_are_averaged_and_first_measurements_hold_from_the_start() {
    let scenario = import(SWEEP, &[]).unwrap();
    assert_eq!(described(&scenario), "0>1 0:0.75@-70 120:0.25@-90 0>2 0:0.5 1>0 0:0.75@-65");
    let survey = &scenario.survey;
    assert_eq!((survey.nodes, survey.links, survey.reachable, survey.bounds), (3, 2, 2, None));
    assert_eq!(scenario.plan.radio.model, Model::Trace);
    assert!(scenario.warnings[0].contains("the trace's two-way links (2)"));
}

#[test]
fn one_channel_can_be_chosen() {
    assert_eq!(
        described(&import(SWEEP, &["field.channel=11"]).unwrap()),
        "0>1 0:1@-60 120:0 1>0 0:0.75@-65"
    );
    assert_refused(import(SWEEP, &["field.channel=26"]), &["choose from [11, 12]"]);
    assert_refused(import(line_of(3), &["field.channel=11"]), &["needs a link trace"]);
}

#[test]
fn a_link_that_smartmesh_reports_one_way_works_both_ways() {
    let reports = SWEEP.replacen('{', r#"{"type": "SOL_TYPE_DUST_NOTIF_HRNEIGHBORS", "#, 1);
    assert!(described(&import(reports, &[]).unwrap()).ends_with("1>0 0:0.75@-65 2>0 0:0.5"));
}

#[test]
fn static_routes_take_a_poor_link_only_if_they_must() {
    let trace = two_way([(0, 1, 0.9), (1, 2, 0.9), (0, 2, 0.1), (2, 3, 0.3), (0, 3, 0.2)]);
    let plan = import(trace, &["routing.protocol=static"]).unwrap().plan;
    assert_eq!([1, 2, 3].map(|mote| depth(&plan, mote)), [1, 2, 3]);
}

#[test]
fn attackers_are_placed_by_the_links_and_a_long_trace_is_not_crowded() {
    let chain = two_way((0..6000).map(|mote| (mote, mote + 1, 1.0)));
    let attacks = ["attack.0.kind=wormhole", "attack.1.kind=sinkhole"];
    let attackers = import(chain, &attacks).unwrap().plan.attackers;
    assert!(attackers[0].motes[0].0 == 1 && attackers[0].motes[1].0 >= 4500);
    assert!((2..5998).contains(&attackers[1].motes[0].0));
}

#[test]
fn the_trace_model_and_a_trace_need_each_other() {
    assert_refused(import(SWEEP, &["radio.model=disk"]), &["has no positions"]);
    assert_refused(import(line_of(3), &["radio.model=trace"]), &["needs a K7 link trace"]);
}

#[test]
fn a_faulty_trace_is_refused_with_the_cause() {
    assert_refused(import(two_way([(0, 1, 0.01)]), &[]), &["never above 0.01", "divided by 100"]);
    assert_refused_at(&two_way([(0, 1, 97.0)]), 3, "not a percentage");
    assert_refused_at(&SWEEP.replace("2020-05-01 12:02", "01/05/2020 12:02"), 3, "the time");
    assert_refused_at(&SWEEP.replace("-90", "weak"), 5, "`mean_rssi`");
    assert_refused_at(&SWEEP.replace("pdr", "loss"), 2, "no `pdr` column");
}
