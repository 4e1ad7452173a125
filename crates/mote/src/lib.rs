//! The node stack of Motewatch: routing, traffic and hooks.
