//! Actors, virtual time and worker processes for Motewatch.
