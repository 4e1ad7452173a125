//! The words by which a file calls a mote a sink.

use std::ops::Range;

use super::{Roster, is_among};
use crate::Error;
use crate::wording::{self, quoted};

/// Roles, in lower case and without spaces or punctuation.
const SINK_ROLES: &str =
    "sink base basestation bs root gateway borderrouter coordinator server true yes 1";
const SENSOR_ROLES: &str = "sensor mote node router relay client source leaf normal false no 0";

pub(super) fn names_a_sink(word: &str) -> bool {
    is_among(SINK_ROLES, &plain(word))
}

impl Roster<'_> {
    /// Whether `word`, which stands at `span`, makes a mote a sink.
    pub(super) fn is_sink(
        &mut self,
        word: &str,
        span: impl FnOnce() -> Range<usize>,
    ) -> Result<bool, Error> {
        let role = plain(word);
        if role.is_empty() || is_among(SENSOR_ROLES, &role) {
            return Ok(false);
        }
        if is_among(SINK_ROLES, &role) {
            return Ok(true);
        }
        if role.len() <= 5 && strsim::osa_distance(&role, "sink") == 1 {
            let error = wording::unknown("role", word, &["sink", "sensor"]);
            return Err(self.input.blame(span(), error));
        }
        if self.warnings.is_empty() {
            let effect = "a mote with any role but `sink` is an ordinary sensor";
            self.warn(&span(), &format!("unknown role {}; {effect}", quoted(word)));
        }
        Ok(false)
    }
}

fn plain(word: &str) -> String {
    word.replace(|letter: char| !letter.is_alphanumeric(), "").to_lowercase()
}
