//! The radio and the batteries, against figures worked out by hand.

use crate::support::{Lab, QUIET, assert_near};

/// One lossy link, with a reading of 50 bytes on air every 100 ms.
fn link(metres: f64) -> Lab {
    Lab::at(
        &[(0.0, 0.0), (metres, 0.0)],
        "duration = '10m'
         radio = { shadowing = 0 }
         mac.retries = 0
         routing.protocol = 'static'
         traffic = { interval = '100ms', payload = 33 }
         ids.detector = 'none'",
    )
}

#[test]
fn at_its_range_a_50_byte_frame_arrives_nine_times_in_ten() {
    for fading in [0, 1, 3] {
        assert_near(
            link(50.0).run(&format!("--set radio.fading={fading}")).get("traffic.pdr"),
            0.9,
            0.015,
        );
    }
}

/// 50 m at an exponent of 2.4 loses 40.78 dB, which leaves an SNR of -0.89 dB. There the standard's
/// curve gives a bit error rate of 8.9e-4, and 400 bits survive 7 times in 10.
const LOSES_30_PERCENT: &str = "--set radio.fading=0 --set radio.loss_at_1m=60.08";

#[test]
fn a_link_that_loses_30_percent_delivers_70_without_retries() {
    assert_near(link(50.0).run(LOSES_30_PERCENT).get("traffic.pdr"), 0.7, 0.025);
}

#[test]
fn lost_acks_make_duplicates_which_are_counted_apart() {
    let run = link(50.0).run(&format!("{LOSES_30_PERCENT} --set mac.retries=3"));
    assert_near(run.get("traffic.pdr"), 1.0 - 0.3f64.powi(4), 0.005);
    assert!(run.get("traffic.duplicates") > 100.0);
    assert_eq!(run.get("radio.acks"), run.get("traffic.delivered") + run.get("traffic.duplicates"));
}

#[test]
fn an_idle_link_takes_the_mean_backoff_an_assessment_a_turnaround_and_the_frame() {
    let run = link(10.0).run("");
    assert_near(run.get("traffic.mean_delay_ms"), 3.5 * 0.32 + 0.128 + 0.192 + 50.0 * 0.032, 0.03);
}

#[test]
fn height_counts_in_distance() {
    let lab = Lab::new(&format!("{QUIET}duration = '3m'\nfield.layout = 'motes.csv'"));
    lab.write("motes.csv", "id,x,y,z\n0,0,0,0\n1,30,0,39\n2,-30,0,41\n");
    let run = lab.run("");
    assert_eq!((run.delivery(1), run.delivery(2)), (1.0, 0.0));
}

#[test]
fn a_full_queue_drops_arrivals() {
    let run = link(10.0).run("--set traffic.interval=1ms --set duration=10s --set mac.queue=4");
    assert!(run.get("traffic.lost.queue") > 7000.0);
    // The queue, and at most one that the mote has yet to hear was refused.
    assert!((3.0..=5.0).contains(&run.get("traffic.in_flight")));
}

#[test]
fn each_mote_spends_its_time_in_each_state_times_that_states_power() {
    // A sink, a sender of 100 readings, and a mote too far off to have anything to do.
    let lab = Lab::at(
        &[(0.0, 0.0), (10.0, 0.0), (900.0, 0.0)],
        &format!(
            "{QUIET}duration = '101s'\nrouting.protocol = 'static'\ntraffic = {{ interval = '1s', stop = '100s' }}"
        ),
    );
    let (data, acks) = (100.0 * 49.0 * 32e-6, 100.0 * 11.0 * 32e-6);
    for (hardware, [transmit, receive, listen]) in [
        ("airtime", [0.036, 0.024, 0.0]),
        ("telosb", [0.0195 * 3.0, 0.0218 * 3.0, 0.0218 * 3.0]),
        ("nrf52840", [0.006403 * 3.0, 0.006263 * 3.0, 0.006263 * 3.0]),
    ] {
        let run = lab.run(&format!("--set mote.hardware={hardware}"));
        let by_hand = |sending: f64, receiving: f64| {
            transmit * sending + receive * receiving + listen * (101.0 - sending - receiving)
        };
        assert_near(run.node(0, "spent_j"), by_hand(acks, data), 1e-9);
        assert_near(run.node(1, "spent_j"), by_hand(data, acks), 1e-9);
        assert_near(run.node(2, "spent_j"), by_hand(0.0, 0.0), 1e-9);
    }
}

#[test]
fn a_relay_with_a_flat_battery_falls_silent() {
    let lab = Lab::line(
        3,
        &format!(
            "{QUIET}routing.protocol = 'static'\nmote = {{ hardware = 'airtime', battery = 0.02 }}"
        ),
    );
    let run = lab.run("");
    let died = run.node(1, "died_s");
    assert_eq!((run.node(1, "spent_j"), run.get("energy.first_death_s")), (0.02, died));
    assert_near(run.node(1, "generated"), died / 10.0, 1.0);
    assert_near(run.node(2, "delivered"), died / 10.0, 1.5);
    assert_eq!(run.nodes[0]["died_s"], "");
}
