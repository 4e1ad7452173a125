//! Every key, with every value that is likely to break it.

use toml::Value;

use crate::{accepted, load_with};

/// No key takes these.
const SENSELESS: [&str; 7] = ["nan", "inf", "-inf", "-1e308", "'-1s'", "'101years'", "[[[1]]]"];
const EXTREME: [&str; 12] = [
    "0",
    "-1",
    "5e-324",
    "1e308",
    "4294967296",
    "9223372036854775807",
    "'0s'",
    "'1ns'",
    "'100years'",
    "''",
    "[]",
    "{}",
];

/// It sets the keys that a resolved scenario would leave out.
const OPENING: &str = "
    field = { nodes = 12, size = [60, 60], speed = 1 }
    radio = { model = 'disk', interference_range = 60, loss_at_1m = 40, cca_threshold = -80 }
    mac.wake_interval = '125ms'
    routing = { protocol = 'aodv', global_repair = '1m' }
    traffic = { stop = '50m', flows = 2 }
    hardware.mine.like = 'telosb'
    motes = [{ nodes = [3], battery = 5, interval = '1s', payload = 8 }]
    fault = [{ kind = 'reboot' }, { kind = 'fade' }, { kind = 'burst' }]
";

fn dotted_keys(value: &Value, path: &str) -> Vec<String> {
    let inner: Vec<_> = match value {
        Value::Table(table) => table.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) => (0..).map(|at: u32| at.to_string()).zip(items).collect(),
        _ => return vec![path.trim_start_matches('.').into()],
    };
    inner.iter().flat_map(|(key, value)| dotted_keys(value, &format!("{path}.{key}"))).collect()
}

#[test]
fn each_value_is_refused_at_its_place_or_is_written_back_as_it_was_read() {
    let attacks = motewatch_attack::built_in().into_iter().map(|kind| {
        format!("[[attack]]\nkind = '{}'\nstop = '40m'\non = '1m'\noff = '1m'\n", kind.name)
    });
    let resolved = |files: &[(String, Vec<u8>)]| String::from_utf8(files[0].1.clone()).unwrap();
    let scenario =
        resolved(&accepted(&(OPENING.to_owned() + &attacks.collect::<String>()), &[]).files);
    let keys = dotted_keys(&toml::from_str(&scenario).unwrap(), "");
    assert!(keys.len() > 120, "{keys:?}");
    for key in &keys {
        for value in SENSELESS.iter().chain(&EXTREME) {
            let assignment = format!("{key}={value}");
            match load_with(&scenario, b"", &[&assignment]) {
                Err(message) => assert!(message.contains("--> "), "{assignment}: {message}"),
                Ok(loaded) => {
                    assert!(!SENSELESS.contains(value), "{assignment} is accepted");
                    let written = resolved(&loaded.files);
                    assert_eq!(resolved(&accepted(&written, &[]).files), written);
                }
            }
        }
    }
}
