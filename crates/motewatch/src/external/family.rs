//! Ends a program, and those that it has started, however this process itself ends.

use std::io;
use std::process::{Child, Command};

/// On Unix, the head of a process group, which kills the group once its input closes. The system
/// closes that even if this process is killed. Elsewhere there are no groups.
#[derive(Debug)]
pub(super) struct Family(Option<Child>);

impl Family {
    #[cfg(unix)]
    pub(super) fn found(member: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut head = Command::new("/bin/sh");
        head.args(["-c", "read -r line; kill -KILL 0"]).process_group(0);
        let head =
            head.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        member.process_group(i32::try_from(head.id()).map_err(io::Error::other)?);
        Ok(Self(Some(head)))
    }

    #[cfg(not(unix))]
    pub(super) fn found(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.as_mut().map(Child::wait);
    }
}
