//! What can be run, but may not give the results that the user has in mind.

use motewatch_base::Time;

use crate::attacks::Block;
use crate::field::{Field, corners};
use crate::graph::UNREACHED;
use crate::settings::Settings;
use crate::wording::grouped;

pub(crate) fn warnings(settings: &Settings, blocks: &[Block], field: &Field) -> Vec<String> {
    let mut warnings = field.warnings.clone();
    warnings.extend(tiny_layout(field, settings.radio.range.get()));
    warnings.extend(stranded_motes(field, settings.radio.range.get()));

    let (duration, start) = (settings.duration, settings.traffic.start.unwrap_or_default());
    let stop = settings.traffic.stop.map_or(duration, |stop| stop.min(duration));
    if start >= stop {
        let (what, key) = if stop == duration {
            ("the run ends", "duration")
        } else {
            ("it stops", "traffic.stop")
        };
        warnings.push(format!(
            "traffic never starts: it is due at {start}, and {what} at {stop}; lower \
             `traffic.start` or raise `{key}`"
        ));
    }
    for Block { key, kind, schedule, .. } in blocks.iter().filter(|block| block.count > 0) {
        let (is_on, changes_at) = schedule.state(Time::after(start));
        let meets_traffic = start < stop && (is_on || changes_at < Time::after(stop));
        if schedule.start >= Time::after(duration) {
            warnings.push(format!(
                "the {kind} attack never starts: it is due at {}, and the run ends at {duration}; \
                 lower `{key}.start` or raise `duration`",
                schedule.start.elapsed()
            ));
        } else if !meets_traffic {
            warnings.push(format!(
                "there is no traffic while the {kind} attack is on, so it has no readings to harm; \
                 check the `start` and `stop` of `{key}` and of `traffic`"
            ));
        }
    }
    warnings.extend(late_faults(settings));
    warnings
}

fn late_faults(Settings { fault, duration, .. }: &Settings) -> Option<String> {
    let times = fault.iter().enumerate().filter_map(|(number, it)| Some((number, it.at?)));
    let mut late = times.filter(|(_, at)| at >= duration);
    let (number, at) = late.next()?;
    let others = match late.count() {
        0 => String::new(),
        count => format!(" (and {} more too late)", grouped(count)),
    };
    Some(format!(
        "a fault is due at {at}{others}, and the run ends at {duration}; lower \
         `fault.{number}.at` or raise `duration`"
    ))
}

/// Maps are often exported with their degrees under the titles `X` and `Y`.
fn tiny_layout(field: &Field, range: f64) -> Option<String> {
    field.layout_copy.as_ref()?;
    let [low, high] = corners(&field.positions);
    let width = (high.x - low.x).max(high.y - low.y);
    (width > 0.0 && width < (range / 100.0).min(0.5)).then(|| {
        format!(
            "the whole layout is {width:.4} m wide; if its x and y are degrees, call them `lon` \
             and `lat`, and if they have another unit, write it as in `x (km)`"
        )
    })
}

fn stranded_motes(field: &Field, range: f64) -> Option<String> {
    const MOST_LISTED: usize = 5;
    let count = field.len() - field.reach.order.len();
    let motes = field.ids.iter().zip(&field.reach.depths);
    let stranded = motes.filter(|(_, depth)| **depth == UNREACHED).map(|(id, _)| id.as_str());
    let listed: Vec<_> = stranded.take(MOST_LISTED).collect();
    let (links, remedy) = match field.trace {
        Some(_) => ("the trace's two-way links".into(), "choose other `field.sink_ids`"),
        None => {
            (format!("links within the range of {range} m"), "lengthen `radio.range` or add sinks")
        }
    };
    (count > 0).then(|| {
        format!(
            "{} of {} motes cannot reach a sink over {links} ({}{}); {remedy}",
            grouped(count),
            grouped(field.len()),
            listed.join(", "),
            if count > MOST_LISTED { ", ..." } else { "" }
        )
    })
}
