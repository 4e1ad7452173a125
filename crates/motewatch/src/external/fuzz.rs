//! The fuzzer's way in to a program's replies.

use anyhow::{Error, Result};

use super::conversation::understand;
use super::{Profile, ROOM, Scores};

/// The reply to the greeting, and then those to windows, a line each.
pub(crate) fn replies(input: &[u8]) -> Result<()> {
    let mut lines = input.split(|&byte| byte == b'\n');
    let profile = understand::<Profile>(lines.next().unwrap_or_default());
    profile.and_then(|profile| profile.check(ROOM)).map_err(Error::msg)?;
    for line in lines {
        let scores = understand::<Scores>(line);
        scores.and_then(|it| it.into_findings(&mut Vec::new())).map_err(Error::msg)?;
    }
    Ok(())
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let profile = r#"{"bytes": 40, "cycles_per_row": 200, "frames": true}"#;
    let scores = r#"{"scores": [0, 0.5], "state": {"seen": [1, "two"]}, "links": [1]}"#;
    vec![format!("{profile}\n{scores}").into()]
}
