//! Attacker behaviours for Motewatch.
