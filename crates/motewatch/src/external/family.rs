//! Ending a program together with those that it has started, as a wrapper script does.

use std::io;
use std::process::{Child, Command};

#[cfg(unix)]
pub(super) fn found(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(unix)]
pub(super) fn kill(head: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    Ok(kill_process_group(Pid::from_child(head), Signal::KILL)?)
}

#[cfg(not(unix))]
pub(super) fn found(_: &mut Command) {}

#[cfg(not(unix))]
pub(super) fn kill(head: &mut Child) -> io::Result<()> {
    head.kill()
}
