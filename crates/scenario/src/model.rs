//! The detector's model: read, tried on the detector, and copied for the results.

use std::path::Path;

use motewatch_patrol::DetectorKind;

use crate::document::Document;
use crate::settings::Settings;
use crate::{Error, limits, text};

const COPY: &str = "ids.model";

pub(crate) struct Model {
    pub(crate) text: String,
    /// The name and bytes of its copy, which the settings now name.
    pub(crate) copy: (String, Vec<u8>),
}

/// The model's path is relative to `folder`. With no detector it is read all the same, so that a
/// study can set one model and compare it with `none`.
pub(crate) fn read(
    settings: &mut Settings,
    detectors: &[DetectorKind],
    folder: &Path,
    document: &Document,
) -> Result<Option<Model>, Error> {
    let ids = &mut settings.ids;
    let Some(named) = &mut ids.model else { return Ok(None) };
    let path = folder.join(std::mem::replace(named, COPY.into()));
    let blame = |message| document.blame(&["ids.model"], Error::new(message));
    let (bytes, text) = text::read(&path, limits::MODEL_MEGABYTES)
        .map_err(|why| blame(format!("cannot read the model {}: {why}", path.display())))?;
    if let Some(kind) = detectors.iter().find(|kind| kind.name == ids.detector) {
        (kind.build)(Some(&text))
            .map_err(|why| blame(format!("`{}` refuses {}: {why}", kind.name, path.display())))?;
    }
    Ok(Some(Model { text, copy: (COPY.into(), bytes) }))
}
