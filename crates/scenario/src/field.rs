//! Where the motes stand and which are sinks, from a recipe or from a layout file.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use motewatch_base::{NonNegative, Point, Positive, Seed};
use motewatch_radio::{LinkTrace, Motion, RadioSettings, Space};

use crate::document::Document;
use crate::generate::{Failure, Generated, Recipe, generate, side_for_degree};
use crate::graph::{Graph, Reach, UNREACHED};
use crate::layout::{Extra, Layout};
use crate::names::{Directory, Name};
use crate::radio::settle_radio;
use crate::settings::{FieldSettings, MoteCount, USUAL_DEGREE, USUAL_MOTES};
use crate::traits::Described;
use crate::wording::grouped;
use crate::{Error, crowding, limits, text, traced};

const MOTES_PER_SINK: u32 = 250;

/// The motes, in id order.
pub(crate) struct Field {
    pub(crate) ids: Vec<String>,
    pub(crate) positions: Vec<Point>,
    pub(crate) sinks: Vec<u32>,
    /// The links within range, or those of the trace that routes would use.
    pub(crate) graph: Graph,
    pub(crate) reach: Reach,
    pub(crate) warnings: Vec<String>,
    /// The name and bytes of the layout's copy, which the settings now name.
    pub(crate) layout_copy: Option<(String, Vec<u8>)>,
    pub(crate) trace: Option<Arc<LinkTrace>>,
    pub(crate) described: Described,
    movement: Movement,
    range: f64,
}

enum Movement {
    /// That of every mote but the sinks.
    Common(Motion),
    Scripted(Vec<Motion>),
}

impl Movement {
    fn at_speed(speed: Option<NonNegative>, corners: [Point; 2]) -> Self {
        let speed = speed.map(NonNegative::get).filter(|speed| *speed > 0.0);
        Self::Common(speed.map_or(Motion::Fixed, |speed| Motion::Roaming { speed, corners }))
    }
}

impl Field {
    /// Also fills in the defaults of `settings` and `radio`. A layout's path is relative to `folder`.
    pub(crate) fn new(
        settings: &mut FieldSettings,
        radio: &mut RadioSettings,
        seed: Seed,
        folder: &Path,
        document: &Document,
    ) -> Result<Self, Error> {
        match &settings.layout {
            Some(layout) => Self::laid_out(&folder.join(layout), settings, radio, document),
            None => {
                check_keys_suit(&Extra::Nothing, settings, document)?;
                settle_radio(radio, &Extra::Nothing, document)?;
                Self::generated(settings, radio, seed, document)
            }
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    pub(crate) fn is_sink(&self, mote: usize) -> bool {
        self.reach.depths[mote] == 0
    }

    /// Its next hop under static routing.
    pub(crate) fn static_parent(&self, mote: u32) -> Option<u32> {
        self.graph.parents(mote, &self.reach).min()
    }

    pub(crate) fn motion(&self, mote: usize) -> Motion {
        match &self.movement {
            Movement::Common(_) if self.is_sink(mote) => Motion::Fixed,
            Movement::Common(motion) => motion.clone(),
            Movement::Scripted(motions) => motions[mote].clone(),
        }
    }

    /// Empty unless a file gives each mote its own.
    pub(crate) fn scripted_motions(&self) -> &[Motion] {
        match &self.movement {
            Movement::Common(_) => &[],
            Movement::Scripted(motions) => motions,
        }
    }

    /// The square of the distance between two motes. A trace has no positions, so there each hop by
    /// which their depths differ counts as one range.
    pub(crate) fn separation_squared(&self, pair: [u32; 2]) -> f64 {
        if self.trace.is_none() {
            let [one, other] = pair.map(|mote| self.positions[mote as usize]);
            return one.distance_squared(other);
        }
        let depths = pair.map(|mote| self.reach.depths[mote as usize]);
        let hops = if depths.contains(&UNREACHED) { 0 } else { depths[0].abs_diff(depths[1]) };
        let length = f64::from(hops) * self.range;
        length * length
    }

    fn generated(
        settings: &mut FieldSettings,
        radio: &RadioSettings,
        seed: Seed,
        document: &Document,
    ) -> Result<Self, Error> {
        let recipe = recipe(settings, radio.range.get(), document)?;
        let denser =
            "raise `field.degree`; or shrink `field.size`, add motes or lengthen the range";
        let Generated { positions, graph, reach, placed_again } = generate(&recipe, radio, seed)
            .map_err(|failure| match failure {
                Failure::TooCrowded(crowding) => crowding.explain(document),
                Failure::TooSparse => document.blame(
                    &["field.degree", "field.size", "field.sinks", "field.nodes"],
                    Error::new("the field is too sparse for every mote to reach a sink")
                        .remedy(denser),
                ),
            })?;
        let is_lumpy = placed_again > (recipe.motes / 4).max(10);
        let warning = is_lumpy.then(|| {
            format!(
                "the field is so sparse that {} of its {} motes reached no sink and were placed \
                 again, so it is denser near the sinks than was asked: {denser}",
                grouped(placed_again),
                grouped(recipe.motes)
            )
        });
        let [x, y] = recipe.size;
        Ok(Self {
            ids: (0..recipe.motes).map(|id| id.to_string()).collect(),
            positions,
            sinks: (0..recipe.sinks as u32).collect(),
            graph,
            reach,
            warnings: warning.into_iter().collect(),
            layout_copy: None,
            trace: None,
            described: Described::default(),
            movement: Movement::at_speed(
                settings.speed,
                [Point::default(), Point { x, y, z: 0.0 }],
            ),
            range: radio.range.get(),
        })
    }

    fn laid_out(
        path: &Path,
        settings: &mut FieldSettings,
        radio: &mut RadioSettings,
        document: &Document,
    ) -> Result<Self, Error> {
        let file = path.display().to_string();
        let (bytes, text) = text::read(path, limits::LAYOUT_MEGABYTES).map_err(|why| {
            let mut error = Error::new(format!("cannot read the layout {file}: {why}"));
            if why.kind() == ErrorKind::NotFound {
                error = error.remedy(
                "a path in a scenario is relative to that file, and one given by `--set` to the \
                     current folder",
            );
            }
            document.blame(&["field.layout"], error)
        })?;
        let layout = Layout::read(&file, &text, settings.channel)?;
        drop(text);
        check_keys_suit(&layout.extra, settings, document)?;
        settle_radio(radio, &layout.extra, document)?;
        let sinks = choose_sinks(&layout, settings, document)?;
        let Layout { ids, positions, warnings, extra, described, .. } = layout;
        let roaming = Movement::at_speed(settings.speed, corners(&positions));
        let (movement, trace) = match extra {
            Extra::Motions(motions) => (Movement::Scripted(motions), None),
            Extra::Trace(trace) => (roaming, Some(Arc::new(trace))),
            Extra::Nothing | Extra::Disk(_) => (roaming, None),
        };
        let range = radio.range.get();
        let graph = match &trace {
            Some(trace) => traced::graph(trace),
            None => crowding::check(&positions, radio).and_then(|()| {
                Graph::within_range(&Space::new(positions.iter().copied()), &positions, range)
            }),
        };
        let graph = graph.map_err(|crowding| crowding.explain(document))?;
        let reach = graph.reach(&sinks);

        let extension = path.extension().and_then(|extension| extension.to_str());
        let copy = format!("layout.{}", extension.filter(|end| !end.is_empty()).unwrap_or("txt"));
        settings.layout = Some(copy.clone());
        let layout_copy = Some((copy, bytes));
        Ok(Self {
            ids,
            positions,
            sinks,
            graph,
            reach,
            warnings,
            layout_copy,
            trace,
            described,
            movement,
            range,
        })
    }
}

/// The lowest and the highest corner of the box round `positions`.
pub(crate) fn corners(positions: &[Point]) -> [Point; 2] {
    [f64::min, f64::max].map(|outer: fn(f64, f64) -> f64| {
        let widen = |a: Point, b: Point| Point {
            x: outer(a.x, b.x),
            y: outer(a.y, b.y),
            z: outer(a.z, b.z),
        };
        positions.iter().copied().reduce(widen).unwrap_or_default()
    })
}

fn check_keys_suit(
    extra: &Extra,
    settings: &FieldSettings,
    document: &Document,
) -> Result<(), Error> {
    let (key, fault) = match (extra, settings.speed, settings.channel) {
        (Extra::Motions(_), Some(_), _) => {
            ("field.speed", "cannot be given with a movement file, which has its own speeds")
        }
        (Extra::Trace(_), Some(_), _) => {
            ("field.speed", "cannot be given with a link trace, which has no positions")
        }
        (Extra::Trace(_), ..) | (.., None) => return Ok(()),
        _ => ("field.channel", "needs a link trace as the `layout`"),
    };
    Err(document.blame(&[key], Error::new(format!("`{key}` {fault}")).remedy("remove it")))
}

fn recipe(settings: &mut FieldSettings, range: f64, document: &Document) -> Result<Recipe, Error> {
    if settings.sink_ids.is_some() {
        let error = Error::new("`sink_ids` needs a `layout`")
            .remedy("for a generated field, give the number of sinks as `sinks`");
        return Err(document.blame(&["field.sink_ids"], error));
    }
    let motes = settings.nodes.get_or_insert(MoteCount::new(USUAL_MOTES)).get();
    let usual_sinks = MoteCount::new(((motes + MOTES_PER_SINK / 2) / MOTES_PER_SINK).max(1));
    let sinks = settings.sinks.get_or_insert(usual_sinks).get();
    if sinks >= motes {
        return Err(document.blame(&["field.sinks", "field.nodes"], only_sinks()));
    }
    let size = match settings.size.as_deref() {
        Some([width, height]) => [width.get(), height.get()],
        Some(_) => {
            let error = Error::new("`size` is a width and a height")
                .remedy("write two lengths in metres, as in `size = [400, 400]`");
            return Err(document.blame(&["field.size"], error));
        }
        None => {
            let degree = settings.degree.get_or_insert(Positive::new(USUAL_DEGREE)).get();
            [side_for_degree(motes as usize, degree, range); 2]
        }
    };
    Ok(Recipe { motes: motes as usize, sinks: sinks as usize, size })
}

fn choose_sinks(
    layout: &Layout,
    settings: &mut FieldSettings,
    document: &Document,
) -> Result<Vec<u32>, Error> {
    let sinks = match &settings.sink_ids {
        Some(names) => {
            let directory = Directory::new(&layout.ids);
            let sinks = directory.find_distinct(names, "field.sink_ids", document)?;
            sinks.iter().map(|sink| sink.0).collect()
        }
        None if layout.sinks.is_empty() => {
            settings.sink_ids = Some(vec![Name(layout.ids[layout.first as usize].clone())]);
            vec![layout.first]
        }
        None => layout.sinks.clone(),
    };
    if sinks.is_empty() {
        let error = Error::new("the field has no sink").remedy("list at least one mote");
        return Err(document.blame(&["field.sink_ids"], error));
    }
    if sinks.len() == layout.ids.len() {
        return Err(document.blame(&["field.sink_ids", "field.layout"], only_sinks()));
    }
    Ok(sinks)
}

fn only_sinks() -> Error {
    Error::new("every mote is a sink, so none would take readings")
        .remedy("use more motes or fewer sinks")
}
