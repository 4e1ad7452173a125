use motewatch_base::Point;
use motewatch_radio::Motion;

use crate::imports::{assert_refused_at, import};
use crate::layouts::{TWO_MOTES, read};
use crate::{accepted, assert_refused, line_of, traces};

pub(crate) const WALK: &str = "set god_ [God instance]
$ns_ at 10.0 \"$node_(5) setdest 100 0 2\"
$node_(5) set Y_ 0
$node_(5) set X_ 0
$node_(3) set X_ 9
$node_(3) set Y_ 9
$ns_ at 4 \"$god_ set-dist 3 5 1\"
# $ns_ at 11 \"$node_(5) setdest 7 7 7\"
";

/// The waypoints of node 5, as seconds, x and y.
fn waypoints(more: &str) -> Vec<[f64; 3]> {
    let plan = import(format!("{WALK}{more}"), &[]).unwrap().plan;
    assert!(plan.motes[0].is_sink && plan.motes[0].motion == Motion::Fixed);
    let Motion::Waypoints(points) = &plan.motes[1].motion else { panic!("it stays still") };
    points.iter().map(|(time, at)| [time.as_secs(), at.x, at.y]).collect()
}

#[test]
fn a_move_runs_until_it_arrives_or_the_next_order_comes() {
    let (waits, halfway) = ([10.0, 0.0, 0.0], [35.0, 50.0, 0.0]);
    assert_eq!(waypoints(""), [waits, [60.0, 100.0, 0.0]]);
    assert_eq!(
        waypoints("$ns_ at 35 \"$node_(5) setdest 50 30 3\""),
        [waits, halfway, [45.0, 50.0, 30.0]]
    );
    assert_eq!(waypoints("$ns_ at 35 \"$node_(5) setdest 50 30 0\""), [waits, halfway]);
    assert_eq!(waypoints("$ns_ at 35 \"$node_(5) set Y_ 8\""), [waits, halfway, [35.0, 50.0, 8.0]]);
    assert_eq!(
        waypoints("$ns_ at 0 \"$node_(5) setdest 20 0 4\""),
        [[5.0, 20.0, 0.0], [10.0, 20.0, 0.0], [50.0, 100.0, 0.0]]
    );
}

#[test]
fn variables_and_spacing_are_free() {
    for layout in [
        "$n2 set X_ -3;$n2 set Y_ 4.25\r\n\t$n1  set\tX_ 1.5 ;# west\r\n$n1 set Y_ 2e0",
        "$m( 1 ) set X_ 1.5\n$m(1) set Y_ 2\n$sim at 0.0 {$m(2) set X_ -3}\n$sim at 0 \"\\$m(2) set Y_ 4.25 \"",
    ] {
        assert_eq!(read(layout, &[]), TWO_MOTES);
    }
    let two_arrays = "$bs(0) set X_ 1; $bs(0) set Y_ 1; $n(0) set X_ 2; $n(0) set Y_ 2";
    assert_eq!(read(two_arrays, &[]), "bs(0)*:1,1,0 n(0):2,2,0");
}

#[test]
fn a_line_that_cannot_be_followed_is_refused() {
    for (line, phrase) in [
        ("$ns_ at 1 \"$node_(4) setdest 1 1 1\"", "`$node_(4)` has no position"),
        ("$node_(4) set X_ 1", "no `Y_`"),
        ("$ns_ at 1 \"$node_(3) setdest 1 1\"", "cannot read"),
        ("$ns_ at 1 \"$node_(3) setdest 1 1 -2\"", "the speed `-2`"),
        ("$ns_ at -1 \"$node_(3) setdest 1 1 2\"", "the time `-1`"),
        ("$node_($i) set X_ 1", "needs Tcl"),
    ] {
        assert_refused_at(&format!("{WALK}{line}"), 9, phrase);
    }
}

#[test]
fn a_speed_sets_all_but_the_sinks_roaming_over_the_field() {
    let roaming =
        |x, y| Motion::Roaming { speed: 1.5, corners: [Point::default(), Point { x, y, z: 0.0 }] };
    let generated = accepted("[field]\nnodes = 20\nsize = [90, 60]\nspeed = 1.5", &[]).plan.motes;
    assert_eq!(
        [&generated[0].motion, &generated[1].motion],
        [&Motion::Fixed, &roaming(90.0, 60.0)]
    );
    let last = |speed| import(line_of(3), &[speed]).unwrap().plan.motes[2].motion.clone();
    assert_eq!(
        [last("field.speed=1.5"), last("field.speed=0")],
        [roaming(80.0, 0.0), Motion::Fixed]
    );

    assert_refused(import(line_of(3), &["field.speed=5000"]), &["out of range"]);
    assert_refused(import(WALK, &["field.speed=1"]), &["with a movement file"]);
    assert_refused(import(traces::SWEEP, &["field.speed=1"]), &["with a link trace"]);
}
