//! The report, the live page and the comparison.

mod browser;
mod files;
mod following;
mod reading;

use std::fs;

use serde_json::Value;

use crate::support::Lab;

/// A sink, and a blackhole that the motes beyond it can route round once it has been isolated.
fn attacked() -> Lab {
    Lab::new(
        "duration = '12m'
         field = { nodes = 50, degree = 10 }
         attack = [{ kind = 'blackhole', start = '5m' }]",
    )
}

fn text(lab: &Lab, name: &str) -> String {
    fs::read_to_string(lab.path(name)).unwrap()
}

/// What a page was written with.
pub(crate) fn data(lab: &Lab, page: &str) -> Value {
    let page = text(lab, page);
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[track_caller]
fn succeed(lab: &Lab, arguments: &str) {
    crate::sweep::expect(lab, arguments, 0, "");
}
