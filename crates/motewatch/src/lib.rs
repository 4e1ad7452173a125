//! Motewatch.
