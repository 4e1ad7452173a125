//! The capture of a run, on its way to the results folder.

use std::io;

use anyhow::{Context, Result};
use motewatch_record::{Batch, Capture, Roster};

use crate::folder::{Draft, Folder};

pub(crate) const CAPTURE: &str = "capture.pcapng";

/// A failure to write, such as a full disk, deletes the draft and is kept until the end, so that it
/// does not cost the run its other results.
pub(crate) struct CaptureFile(io::Result<Capture<Draft>>);

impl CaptureFile {
    pub(crate) fn create(folder: &Folder, roster: Roster) -> Result<Self> {
        let capture = folder.draft(CAPTURE).and_then(|draft| Capture::new(draft, roster));
        let context = || format!("cannot write `{}`", folder.path().join(CAPTURE).display());
        Ok(Self(Ok(capture.with_context(context)?)))
    }

    pub(crate) fn absorb(&mut self, batches: &[Batch]) {
        if let Ok(capture) = &mut self.0
            && let Err(error) = capture.absorb(batches)
        {
            eprintln!("warning: the capture is lost, and the run goes on without it: {error}");
            self.0 = Err(error);
        }
    }

    pub(crate) fn publish(self, folder: &Folder) -> Result<()> {
        folder.publish(CAPTURE, self.0.map(Capture::into_inner))
    }
}
