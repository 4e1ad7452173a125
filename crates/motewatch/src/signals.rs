//! Ctrl-C and SIGTERM.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

const CAUGHT: [(i32, &str); 2] = [(SIGINT, "Ctrl-C"), (SIGTERM, "SIGTERM")];

/// The number of the signal that has come, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// `timeout` and some terminals send one signal twice.
const ECHO: Duration = Duration::from_secs(1);

/// From now on the first signal is only noted. A later one ends the process as usual, in case it
/// hangs.
pub(crate) fn catch() -> io::Result<()> {
    let is_fatal = Arc::new(AtomicBool::new(false));
    for (signal, _) in CAUGHT {
        flag::register_conditional_default(signal, is_fatal.clone())?;
        flag::register_usize(signal, RECEIVED.clone(), signal as usize)?;
    }
    thread::spawn(move || {
        while received().is_none() {
            thread::sleep(ECHO / 4);
        }
        thread::sleep(ECHO);
        is_fatal.store(true, Ordering::Relaxed);
    });
    Ok(())
}

pub(crate) fn received() -> Option<&'static str> {
    let number = RECEIVED.load(Ordering::Relaxed);
    CAUGHT.iter().find(|(signal, _)| *signal as usize == number).map(|(_, name)| *name)
}
