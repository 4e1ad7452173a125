//! Ctrl-C, SIGTERM and the closing of a terminal.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static CAUGHT: LazyLock<Vec<(i32, &str)>> = LazyLock::new(|| {
    [(SIGINT, "Ctrl-C"), (SIGTERM, "SIGTERM")].into_iter().chain(hangup()).collect()
});

/// The number of the signal that has come, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// `timeout` and some terminals send one signal twice.
const ECHO: Duration = Duration::from_secs(1);

/// From now on the first signal is only noted. A later one ends the process as usual, in case it
/// hangs.
pub(crate) fn catch() -> io::Result<()> {
    let is_fatal = Arc::new(AtomicBool::new(false));
    for &(signal, _) in CAUGHT.iter() {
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

/// SIGHUP, unless it is being ignored: a handler would undo `nohup`.
#[cfg(target_os = "linux")]
fn hangup() -> Option<(i32, &'static str)> {
    use signal_hook::consts::SIGHUP;

    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    let ignored = u128::from_str_radix(ignored.trim(), 16).ok()?;
    (ignored & (1 << (SIGHUP - 1)) == 0).then_some((SIGHUP, "SIGHUP"))
}

/// Elsewhere only unsafe code can tell whether it is being ignored.
#[cfg(not(target_os = "linux"))]
const fn hangup() -> Option<(i32, &'static str)> {
    None
}
