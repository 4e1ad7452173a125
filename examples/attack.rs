//! Motewatch with one more attack: a relay that drops the readings of some motes and not of others.
//!
//! ```sh
//! cargo run --release --example attack -- run blackhole --set attack.0.kind=censor
//! ```

use std::process::ExitCode;

use motewatch::Motewatch;
use motewatch::attack::{Attack, AttackContext, AttackKind, Attacker, Equipment, Implant};
use motewatch::base::{Bounded, Frame};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Its fields are the keys of an `[[attack]]` block, and their comments go into `motewatch schema`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Censor {
    /// It silences one mote in this many.
    one_in: Bounded<1, 100>,
}

impl Default for Censor {
    fn default() -> Self {
        Self { one_in: Bounded::new(2) }
    }
}

impl Attack for Censor {
    fn build(&self, _: Equipment) -> Implant {
        Implant::Mote(Box::new(self.clone()))
    }
}

impl Attacker for Censor {
    fn drops(&mut self, _: &mut AttackContext, frame: &Frame) -> bool {
        frame.packet.is_reading() && frame.packet.origin.0.is_multiple_of(self.one_in.get())
    }
}

fn main() -> ExitCode {
    Motewatch::default().with_attack(AttackKind::of::<Censor>("censor")).main()
}
