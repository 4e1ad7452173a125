//! The one program that libFuzzer drives. `FUZZ_TARGET` names the target, and `fuzz/run` does the rest.

#![no_main]

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use libfuzzer_sys::{Corpus, fuzz_target};
use motewatch::fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        std::process::exit(if name.is_empty() { 0 } else { 2 })
    })
});
/// The place and the message of the first panic that the current input has caused.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

fuzz_target!(init: prepare(), |input: &[u8]| -> Corpus { try_out(input) });

fn prepare() {
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(format!("corpus/seed-{number}"), seed).expect("fuzz/run makes the folder");
    }
    // A hook also sees the panics that actors and tasks turn into errors.
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        PANIC.lock().unwrap().get_or_insert((place.replace(['/', ':'], "-"), panic.to_string()));
    }));
}

/// Keeps the shortest input for each place that panics, and goes on, so that one hides no other.
fn try_out(input: &[u8]) -> Corpus {
    let _ = panic::catch_unwind(|| TARGET.answer(input));
    let Some((place, message)) = PANIC.lock().unwrap().take() else { return Corpus::Keep };
    let path = PathBuf::from("finds").join(place);
    let shortest = fs::metadata(&path).map(|file| file.len()).ok();
    if shortest.is_none() {
        eprintln!("{message}");
    }
    if shortest.is_none_or(|bytes| bytes > input.len() as u64) {
        fs::write(path, input).expect("fuzz/run makes the folder");
    }
    Corpus::Reject
}
