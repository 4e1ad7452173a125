use crate::{LAID_OUT, accepted, load_with};

#[test]
fn doubtful_scenarios_get_a_warning_for_each_doubt() {
    let scenario = format!("{LAID_OUT}[[attack]]\nkind = 'blackhole'");
    let bursts = ["attack.0.on=1m", "attack.0.off=20m", "traffic.start=12m"];
    let cases: [(&[&str], &[&str]); 9] = [
        (&[], &[]),
        (&["radio.range=30"], &["9 of 10 motes cannot reach a sink"]),
        (&["duration=10m"], &["the blackhole attack never starts"]),
        (&["traffic.stop=10m"], &["no traffic while the blackhole attack is on"]),
        (&["traffic.start=20m", "attack.0.stop=20m"], &["no traffic while"]),
        (&["traffic.start=1h"], &["traffic never starts", "no traffic while"]),
        (&[&bursts[..], &["traffic.stop=31m"]].concat(), &["no traffic while"]),
        (&[&bursts[..], &["traffic.stop=32m"]].concat(), &[]),
        (&["field.degree=2"], &["denser near the sinks"]),
    ];
    for (overrides, phrases) in cases {
        let warnings = accepted(&scenario, overrides).warnings;
        let all_said = warnings.iter().zip(phrases).all(|(text, phrase)| text.contains(phrase));
        assert!(all_said && warnings.len() == phrases.len(), "{overrides:?}: {warnings:?}");
    }
}

#[test]
fn a_role_that_has_no_effect_gets_a_warning() {
    let layout = b"id,x,y,role\n1,0,0,sink\n2,1,1,attacker\n";
    let warnings = load_with(LAID_OUT, layout, &[]).unwrap().warnings;
    assert!(warnings[0].contains("motes.csv:3: unknown role `attacker`"), "{warnings:?}");
}

#[test]
fn coordinates_that_may_mean_something_else_get_a_warning() {
    let warnings = |layout: &str| load_with(LAID_OUT, layout.as_bytes(), &[]).unwrap().warnings;
    assert!(warnings("x;y\n1.000;980\n1.030;990\n")[0].contains("motes.csv:2: the points"));
    assert!(warnings("X,Y\n5.7245,45.1885\n5.7248,45.1887\n")[0].contains("`lon` and `lat`"));
    for clear in ["x;y\n1.000;0.5\n9.030;9\n", "x,y\n1.000,2\n9.030,9\n"] {
        assert_eq!(warnings(clear), [""; 0]);
    }
}

#[test]
fn faults_that_come_too_late_share_one_warning() {
    let faults =
        ["5m", "2h", "1h", "3h"].map(|at| format!("[[fault]]\nkind = 'fail'\nat = '{at}'\n"));
    let warnings = accepted(&format!("{LAID_OUT}{}", faults.concat()), &[]).warnings;
    assert!(warnings.len() == 1 && warnings[0].contains("at 2h (and 2 more"), "{warnings:?}");
}
