//! Patrols, agents, detectors and isolation for Motewatch.
