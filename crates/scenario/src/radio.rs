//! Fits the radio's settings to the layout, which may bring a model of its own.

use motewatch_base::Positive;
use motewatch_radio::{Model, RadioSettings};

use crate::Error;
use crate::document::Document;
use crate::layout::{Disk, Extra};

/// Takes from the layout what the scenario leaves open, and checks the keys that hang on the model.
pub(crate) fn settle_radio(
    radio: &mut RadioSettings,
    extra: &Extra,
    document: &Document,
) -> Result<(), Error> {
    let is_open = |key: &str| document.get(&format!("radio.{key}")).is_none();
    match extra {
        Extra::Disk(disk) => adopt(radio, disk, is_open),
        Extra::Trace(_) if is_open("model") => radio.model = Model::Trace,
        _ => {}
    }
    let error = match (matches!(extra, Extra::Trace(_)), radio.model == Model::Trace) {
        (true, false) => Error::new("a link trace has no positions, which this radio model needs")
            .remedy("write `model = \"trace\"`, or leave the key out"),
        (false, true) => Error::new("the trace model needs a K7 link trace")
            .remedy("name one in `field.layout`, or choose \"log-distance\" or \"disk\""),
        _ => return check_disk_keys(radio, document),
    };
    Err(document.blame(&["radio.model"], error))
}

fn adopt(radio: &mut RadioSettings, disk: &Disk, is_open: impl Fn(&str) -> bool) {
    if is_open("range") {
        radio.range = disk.range;
    }
    if is_open("model") {
        radio.model = Model::Disk;
    }
    if radio.model != Model::Disk {
        return;
    }
    let interference_range = Positive::new(disk.interference_range.max(radio.range.get()));
    radio.interference_range.get_or_insert(interference_range);
    if is_open("success_tx") {
        radio.success_tx = disk.success_tx;
    }
    if is_open("success_rx") {
        radio.success_rx = disk.success_rx;
    }
}

fn check_disk_keys(radio: &RadioSettings, document: &Document) -> Result<(), Error> {
    let range = radio.range.get();
    let interference_range = radio.interference_range.map_or(range, Positive::get);
    let in_use = [
        ("radio.interference_range", interference_range != range),
        ("radio.success_tx", radio.success_tx.get() < 1.0),
        ("radio.success_rx", radio.success_rx.get() < 1.0),
    ];
    let stray = in_use.iter().find(|(_, is_used)| *is_used && radio.model != Model::Disk);
    if let Some((key, _)) = stray {
        let error = Error::new(format!("`{key}` applies only to the disk model"))
            .remedy("remove it, or set `radio.model = \"disk\"`");
        return Err(document.blame(&[key], error));
    }
    if interference_range < range {
        let error = Error::new("`radio.interference_range` is shorter than `radio.range`")
            .remedy(format!("make it at least {range} (metres), or shorten the range"));
        return Err(document.blame(&["radio.interference_range", "radio.range"], error));
    }
    Ok(())
}
