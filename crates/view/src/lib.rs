//! Shows runs to people.
//!
//! A [`Camera`] turns a run's scenes into a [`Recording`] of bounded size. A [`Page`] is the one
//! front end, in `assets/`, with a recording, several, or a sweep inside it.

mod archive;
mod camera;
mod cast;
mod events;
mod grid;
mod ontology;
mod page;
mod recording;
mod rings;
mod shutter;
mod stage;
mod stills;

pub use archive::{ArchiveError, recording_in};
pub use camera::{Camera, Setting};
pub use page::{Page, REPORT};
pub use recording::{Bookmark, Excerpt, Recording};
pub use stage::Caption;

/// A user's text, cut to a length that keeps a page small.
fn clipped(text: &str, most_bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(most_bytes)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}
