//! Reads an input as changes to honest messages. Random bytes seldom decode, and messages that are
//! made afresh cannot fall behind the protocol.

use anyhow::Result;
use motewatch_base::mix;
use rmpv::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Each change is drawn from this many bytes, which libFuzzer's shortest inputs have room for.
const CHANGE_BYTES: usize = 3;

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(message).expect("messages are plain data")
}

pub(super) struct Tampering(Vec<Change>);

struct Change {
    message: usize,
    place: u16,
    action: u8,
    operand: u16,
}

impl Tampering {
    pub(super) fn new(input: &[u8], messages: usize) -> Self {
        let change = |bytes: &[u8]| {
            let draw = bytes.iter().fold(0, |draw, &byte| mix(draw, byte.into()));
            let [message, place, action, operand] =
                [0, 16, 32, 48].map(|shift| (draw >> shift) as u16);
            Change {
                message: usize::from(message) % messages,
                place,
                action: action as u8,
                operand,
            }
        };
        Self(input.chunks(CHANGE_BYTES).map(change).collect())
    }

    pub(super) fn decode<T: DeserializeOwned>(&self, number: usize, message: &[u8]) -> Result<T> {
        Ok(rmp_serde::from_slice(&self.apply(number, message))?)
    }

    pub(super) fn apply(&self, number: usize, message: &[u8]) -> Vec<u8> {
        let mut changes = self.0.iter().filter(|change| change.message == number).peekable();
        if changes.peek().is_none() {
            return message.into();
        }
        let mut root = rmpv::decode::read_value(&mut &*message).expect("it is honest");
        for &Change { place, action, operand, .. } in changes {
            let other = pick(&mut root, operand).clone();
            change(pick(&mut root, place), action, operand, other);
        }
        let mut bytes = Vec::new();
        rmpv::encode::write_value(&mut bytes, &root).expect("a vector has room");
        bytes
    }
}

fn change(value: &mut Value, action: u8, operand: u16, other: Value) {
    let index = usize::from(operand);
    match (action % 8, value) {
        (0, value) => *value = other,
        (1, value) => *value = Value::Nil,
        (2, Value::Array(items)) if !items.is_empty() => {
            items.push(items[index % items.len()].clone())
        }
        (3, Value::Array(items)) if !items.is_empty() => drop(items.remove(index % items.len())),
        (_, Value::Array(items)) => items.truncate(index % 4),
        (_, Value::Map(entries)) => entries.truncate(index % 4),
        (_, Value::Boolean(truth)) => *truth = !*truth,
        (_, Value::Binary(bytes)) if !bytes.is_empty() => bytes[0] = operand as u8,
        (_, Value::String(text)) => *text = TEXTS[index % TEXTS.len()].into(),
        (_, value @ (Value::F32(_) | Value::F64(_))) => *value = REALS[index % REALS.len()].into(),
        (2 | 3, value) => *value = (operand % 16).into(),
        (4, value) => *value = (u64::from(operand >> 6) << (operand % 64)).into(),
        (5, value) => *value = (i64::MIN >> (operand % 64)).into(),
        (_, value) => *value = (u64::MAX >> (operand % 8 * 8 + operand / 8 % 2)).into(),
    }
}

const REALS: [f64; 10] = [0.0, -1.0, 1e-300, 1e-9, 0.5, 100.0, 1e9, 1e300, f64::INFINITY, f64::NAN];
/// Spans are text, and so are the variants that hold nothing.
const TEXTS: [&str; 16] = [
    "",
    "0s",
    "1ns",
    "1s",
    "100years",
    "none",
    "owids",
    "aodv",
    "static",
    "trace",
    "Acted",
    "Entrusted",
    "Tunnelled",
    "FalseAddress",
    "Patrol",
    "wormhole",
];

/// Counts round the values in `root`, from the top down.
fn pick(root: &mut Value, place: u16) -> &mut Value {
    let mut place = usize::from(place) % size(root);
    let mut value = root;
    while place > 0 {
        place -= 1;
        let mut holds_it =
            |part: &mut Value| place.checked_sub(size(part)).map(|left| place = left).is_none();
        value = parts(value)
            .into_iter()
            .find_map(|part| holds_it(part).then_some(part))
            .expect("it was counted");
    }
    value
}

fn size(value: &mut Value) -> usize {
    1 + parts(value).into_iter().map(size).sum::<usize>()
}

fn parts(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Map(entries) => entries.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
        _ => Vec::new(),
    }
}
