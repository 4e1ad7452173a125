//! The sizes past which input is refused. `docs/scenarios.md` or `docs/layouts.md` states each.

pub(crate) const SCENARIO_MEGABYTES: u64 = 8;
/// The `[`, `{` and `.` of a scenario. Each can open a table, which takes a kilobyte however short.
pub(crate) const TABLE_MARKS: usize = 300_000;
pub(crate) const LAYOUT_MEGABYTES: u64 = 256;
pub(crate) const MODEL_MEGABYTES: u64 = 16;
/// Of one row of a table or a link trace.
pub(crate) const ROW_BYTES: usize = 65_536;
pub(crate) const ID_BYTES: usize = 250;
/// That the motes of a JSON file have between them.
pub(crate) const KEYS: usize = 1_000;
/// Of XML, with their attributes.
pub(crate) const ELEMENTS: usize = 8_000_000;
/// Of XML elements.
pub(crate) const NESTING: usize = 100;
/// The commands of a movement file that place or move a node.
pub(crate) const MOVES: usize = 8_000_000;
/// Of the comments above a table.
pub(crate) const PREAMBLE_BYTES: usize = 250_000;

pub(crate) const MOTES: u32 = 2_000_000;
pub(crate) const ATTACK_BLOCKS: usize = 1_000;
/// Motes struck, over all `[[fault]]` blocks.
pub(crate) const FAULTS: usize = 4_000_000;
/// The points of `near`, over all attack blocks.
pub(crate) const POSITIONS: usize = 10_000;
pub(crate) const HARDWARE_TABLES: usize = 1_000;
pub(crate) const SHORTEST_INTERVAL: motewatch_base::Span = motewatch_base::Span::micros(100);
/// Readings that wait for their motes to react, at one time.
pub(crate) const BACKLOG: u64 = 4_000_000;
/// In joules.
pub(crate) const BATTERY: std::ops::RangeInclusive<f64> = 1e-9..=1e15;
pub(crate) const FALSE_ADDRESSES: u64 = 2_000_000;
/// In metres from the origin, which leaves room for map grids such as UTM.
pub(crate) const COORDINATE: f64 = 1e9;
/// In metres from the middle of a layout in degrees. A flat map is true to 0.3% that far out.
pub(crate) const MAP_RADIUS: f64 = 500_000.0;
/// In metres.
pub(crate) const RANGE: std::ops::RangeInclusive<f64> = 0.001..=100_000.0;
/// In m/s.
pub(crate) const SPEED: f64 = 1_000.0;
/// Of a link trace.
pub(crate) const CHANNELS: usize = 64;

pub(crate) const STUDY_POINTS: usize = 2_500;
pub(crate) const STUDY_RUNS: u64 = 100_000;

pub(crate) const LINKS: u64 = 100_000_000;
pub(crate) const NEIGHBOURS: usize = 5_000;
/// Pairs of radios that sense each other, which the medium must hold in memory.
pub(crate) const SENSING_PAIRS: u64 = 250_000_000;
/// Pairs that the kindest shadowing would let sense each other, which the medium must examine.
pub(crate) const PAIRS_WITHIN_HORIZON: u64 = 2_000_000_000;
