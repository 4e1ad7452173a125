//! Motewatch with one more detector, which isolates whoever sends too many hellos.
//!
//! ```sh
//! cargo run --release --example detector -- run hello-flood --set ids.detector=chatter
//! ```

use std::process::ExitCode;

use motewatch::Motewatch;
use motewatch::detector::{Detector, DetectorKind, Features, Finding, Observation};

struct Chatter;

impl Detector for Chatter {
    fn cycles_per_row(&self) -> u64 {
        200
    }

    fn judge(&self, seen: &Observation, _state: &mut Vec<u8>) -> Result<Vec<Finding>, String> {
        let judge = |row: &Features| {
            Finding::new(row.hello_rate / 2.0)
                .because(format!("It sent {:.1} hellos a second.", row.hello_rate))
        };
        Ok(seen.rows.iter().map(judge).collect())
    }
}

fn main() -> ExitCode {
    let chatter = DetectorKind { name: "chatter", build: |model| Chatter.without(model) };
    Motewatch::default().with_detector(chatter).main()
}
