//! Scenario files in, a validated Motewatch plan out.
