//! Sleeping radios, and how long batteries last.

use crate::exactness::assert_same;
use crate::support::{Lab, Run, all_attacks, assert_near};

const SLEEPY: &str = "radio.model = 'disk'\nmac.wake_interval = '125ms'\n";

/// The TelosB's currents in mA, with its CPU's. `docs/energy.md` has the sums.
const LISTEN: f64 = 21.8;
const TRANSMIT: f64 = 19.5;
const STARTUP: f64 = 0.426 + 1.8;
const SLEEP: f64 = 0.001 + 0.0051;
const IDLE: f64 = (0.64 * LISTEN + 0.86 * STARTUP + 123.5 * SLEEP) / 125.0;

/// A line in which the last mote sends a reading of 49 bytes on air every 10 s, and the rest none.
fn single_sender(motes: u32) -> Run {
    let silent = (1..motes - 1).map(|id| format!("[[motes]]\nnodes = [{id}]\nsilent = true\n"));
    let scenario = format!(
        "{SLEEPY}duration = '10h'\nids.detector = 'none'\nrouting.protocol = 'static'\n{}",
        silent.collect::<String>()
    );
    Lab::line(motes, &scenario).run("")
}

#[track_caller]
fn assert_draws(run: &Run, mote: usize, microcoulombs_a_reading: f64) {
    let milliwatts = 3.0 * (IDLE + microcoulombs_a_reading / 10_000.0);
    assert_near(run.node(mote, "power_mw"), milliwatts, 0.005 * milliwatts);
}

#[test]
fn an_idle_mote_draws_what_its_data_sheet_says() {
    let run = Lab::line(2, &format!("{SLEEPY}ids.detector = 'none'\nrouting.protocol = 'static'\nmotes = [{{ nodes = [1], silent = true }}]")).run("");
    assert_draws(&run, 1, 0.0);
    assert_near(run.node(1, "duty_cycle"), 0.64 / 125.0, 1e-9);
    assert_near(run.node(1, "projected_days"), 18_720.0 / (3e-3 * IDLE) / 86_400.0, 0.01);
}

#[test]
fn a_link_to_a_sink_draws_what_the_data_sheet_says() {
    let listening = 0.672 + 0.192 + 0.544;
    assert_draws(&single_sender(2), 1, 0.86 * STARTUP + listening * LISTEN + 1.568 * TRANSMIT);
}

#[test]
fn a_link_between_sleepers_locks_its_phase_and_draws_what_the_data_sheet_says() {
    let run = single_sender(3);
    let copies = run.node(2, "data_frames") / run.node(2, "generated");
    assert!((2.0..3.0).contains(&copies), "{copies}");
    assert_draws(
        &run,
        2,
        0.86 * STARTUP + 0.864 * LISTEN + copies * (1.568 * TRANSMIT + 0.544 * LISTEN),
    );
    assert_eq!(run.get("traffic.lost.no_ack"), 0.0);
}

#[test]
fn sleeping_radios_are_exact_under_both_protocols_and_every_attack() {
    let lab = Lab::new(&format!(
        "duration = '8m'\nfield = {{ nodes = 24, degree = 7 }}\nmac.wake_interval = '125ms'\ntraffic.interval = '30s'\nids.listen = 0.3\nmote.battery = 9\n{}",
        all_attacks("start = '6m'")
    ));
    for (protocol, workers) in [("rpl", 2), ("aodv", 3)] {
        let options = format!("--set routing.protocol={protocol}");
        let alone = lab.run(&options);
        assert!(alone.get("traffic.pdr") > 0.6 && alone.get("patrol.patrols") > 0.0, "{protocol}");
        assert_same(&alone, &lab.run(&format!("{options} --workers {workers}")));
    }
}

#[test]
fn the_lifetime_projected_from_a_day_is_near_the_first_death() {
    let lab = Lab::new("");
    let options = "--set field.nodes=40 --set mote.battery=1500";
    let day = lab.run_named("orchard", &format!("{options} --set duration=1day"));
    let whole = lab.run_named(
        "orchard",
        &format!("{options} --set duration=1year --set stop_at_first_death=true"),
    );
    let first_death = whole.get("energy.first_death_s");
    assert_near(
        day.get("energy.worst_mote.projected_days") * 86_400.0,
        first_death,
        0.1 * first_death,
    );
    assert_near(whole.get("simulated_s"), first_death + 0.05, 0.06);
    assert_eq!(whole.get("energy.alive"), 39.0);
}

#[test]
fn busy_relays_die_first_and_the_run_can_stop_there_on_any_number_of_workers() {
    let lab = Lab::line(
        6,
        &format!(
            "{SLEEPY}duration = '2h'\nids.detector = 'none'\nrouting.protocol = 'static'\nmote.battery = 1"
        ),
    );
    let run = lab.run("");
    assert!(
        run.node(2, "died_s") < run.node(5, "died_s")
            && run.node(2, "died_s") == run.get("energy.first_death_s")
    );
    assert!(
        run.get("energy.first_death_s") < run.get("energy.half_death_s")
            && run.get("energy.half_death_s") < run.get("energy.last_death_s")
    );
    assert_eq!(run.summary["energy"]["worst_mote"]["id"], "2");
    let stopped = lab.run("--set stop_at_first_death=true");
    assert_eq!(stopped.get("energy.first_death_s"), run.get("energy.first_death_s"));
    assert_same(&stopped, &lab.run("--set stop_at_first_death=true --workers 2"));
}

#[test]
fn a_hello_flood_shortens_its_victims_lives() {
    let lab = Lab::line(8, &format!("{SLEEPY}ids.detector = 'none'\ntraffic.interval = '5m'"));
    let (calm, flooded) =
        (lab.run(""), lab.run("--set attack.0.kind=hello-flood --set attack.0.nodes=[4]"));
    for victim in [1, 2, 3, 5, 6, 7] {
        assert!(flooded.node(victim, "projected_days") < 0.5 * calm.node(victim, "projected_days"));
    }
}

#[test]
fn a_patrol_pays_for_the_time_that_it_listens_and_hears_no_more() {
    let lab = Lab::line(4, &format!("{SLEEPY}duration = '12h'\nids.patrol_ids = [3]"));
    let runs = [0.0, 0.1, 0.5].map(|share| (share, lab.run(&format!("--set ids.listen={share}"))));
    for (share, run) in &runs {
        assert_near(run.node(3, "duty_cycle"), share + 0.008, 0.003 + 0.1 * share);
    }
    let heard = runs.map(|(_, run)| run.get("detection.packets.tn"));
    assert!(heard[0] < 0.5 * heard[1] && heard[1] < 0.3 * heard[2], "{heard:?}");
}

#[test]
fn single_motes_are_set_by_the_layout_and_then_by_the_scenario() {
    let lab = Lab::new(
        "field.layout = 'motes.csv'
         radio.model = 'disk'
         mac.wake_interval = '125ms'
         motes = [{ nodes = [4], interval = '1m', patrol = true }]
         [hardware.thrifty]
         like = 'nrf52840'
         receive_ma = 1
         cpu_idle_ma = 0",
    );
    lab.write(
        "motes.csv",
        "id;x;y;Battery (J);Mains;Hardware;Interval;Patrol\n0;0;0;;;;;\n1;10;0;0,5;;;;no\n2;0;10;;yes;Thrifty;;no\n3;10;10;;;;30s;no\n4;5;5;;;;30s;no\n",
    );
    let run = lab.run("");
    assert_eq!((run.node(1, "spent_j"), run.node(2, "duty_cycle")), (0.5, 1.0));
    assert_near(run.node(2, "power_mw"), 3.0, 0.02);
    assert_eq!(run.nodes[2]["projected_days"], "");
    assert_eq!([run.node(3, "generated"), run.node(4, "generated")], [118.0, 59.0]);
    assert_eq!(
        [run.get("patrol.patrols"), f64::from(run.nodes[4]["role"] == "patrol")],
        [1.0, 1.0]
    );
    assert_same(&run, &lab.run_named("out/scenario.toml", ""));
}

#[test]
fn a_bad_cell_or_figure_is_refused_with_its_line() {
    for (layout, scenario, place) in [
        ("id,x,y,battery\n0,0,0,\n1,1,0,lots", "", "motes.csv:3"),
        ("id;x;y;battery\n0;0;0;\n1;1;0;18.720", "", "motes.csv:3"),
        ("id,x,y,battery (mAh)\n0,0,0,\n1,1,0,2500", "", "joules"),
        ("id,x,y,hardware\n0,0,0,\n\n1,1,0,telsob", "", "motes.csv:4"),
        ("id,x,y\n0,0,0\n1,1,0", "[hardware.TelosB]\nsleep_ma = 1", "already hardware"),
        ("id,x,y\n0,0,0\n1,1,0", "[hardware.mine]\ntransmit = 3", "scenario.toml:3"),
        ("id,x,y\n0,0,0\n1,1,0", "[[motes]]\nnodes = [0]\npatrol = true", "scenario.toml:4"),
    ] {
        let lab = Lab::new(&format!("field.layout = 'motes.csv'\n{scenario}"));
        lab.write("motes.csv", layout);
        let reply = lab.call("check scenario.toml");
        assert!(reply.status == Some(2) && reply.stderr.contains(place), "{}", reply.stderr);
    }
}

#[test]
fn frames_that_start_just_before_a_checkpoint_wake_radios_on_any_number_of_workers() {
    let lab = Lab::new(
        "duration = '4s'\nfield.nodes = 12\nmac.wake_interval = '10ms'\nrouting.protocol = 'static'\ntraffic.interval = '200ms'\nids.detector = 'none'",
    );
    for seed in 1..=6 {
        for options in [
            format!("--seed {seed}"),
            format!("--seed {seed} --set stop_at_first_death=true --set mote.battery=0.03"),
        ] {
            assert_same(&lab.run(&options), &lab.run(&format!("{options} --workers 2")));
        }
    }
}

#[test]
fn a_mote_that_a_fault_kills_is_not_the_worst() {
    let run = Lab::line(3, "fault = [{ kind = 'fail', nodes = [2] }]").run("");
    assert_eq!(
        (&run.summary["energy"]["worst_mote"]["id"], run.nodes[2]["projected_days"].as_str()),
        (&"1".into(), "")
    );
}

#[test]
fn hardware_that_restates_a_preset_draws_the_same() {
    let lab = Lab::line(3, "[hardware.mine]\nlike = 'airtime'\nreceive_ma = 8");
    assert_same(&lab.run("--set mote.hardware=mine"), &lab.run("--set mote.hardware=airtime"));
}
