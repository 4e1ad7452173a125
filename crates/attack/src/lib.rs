//! Attacker behaviours, one file each, and the registry that scenarios find them in.

mod blackhole;
mod forged_replies;
mod hello_flood;
mod kind;
mod liar;
mod lies;
mod sinkhole;
mod sybil;
mod wormhole;

pub use kind::{Attack, AttackKind, Equipment, Implant, Needs};

/// The attacks that come with Motewatch.
pub fn built_in() -> Vec<AttackKind> {
    vec![
        AttackKind::of::<sybil::Sybil>("sybil"),
        AttackKind::of::<sinkhole::Sinkhole>("sinkhole"),
        AttackKind::of::<blackhole::Blackhole>("blackhole"),
        AttackKind::of::<hello_flood::HelloFlood>("hello-flood"),
        AttackKind::of::<wormhole::Wormhole>("wormhole"),
        AttackKind::of::<liar::Liar>("liar"),
    ]
}
