//! What the person who starts a run, or a worker, has to do with it as it goes.

use std::time::Duration;

use crate::error::Error;
use crate::pace::Pace;

const STOP_POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub struct Controls {
    /// A worker takes the coordinator's.
    pub pace: Option<Pace>,
    /// Workers meet after every lookahead, and make no promises: slower, but simple enough to
    /// check the promises against. A worker takes the coordinator's word for this too.
    pub fixed_windows: bool,
    /// Names what has asked this process to stop, if anything has.
    pub stop: fn() -> Option<&'static str>,
    /// Takes a line about who has joined, or been refused.
    pub say: fn(&str),
}

impl Default for Controls {
    /// Full speed to the end, in silence.
    fn default() -> Self {
        Self { pace: None, fixed_windows: false, stop: || None, say: |_| {} }
    }
}

impl Controls {
    pub(crate) fn go_on(&self) -> Result<(), Error> {
        (self.stop)().map_or(Ok(()), |cause| Err(Error::Stopped(cause)))
    }

    pub(crate) async fn stopped(&self) -> Error {
        loop {
            match self.go_on() {
                Ok(()) => tokio::time::sleep(STOP_POLL).await,
                Err(error) => return error,
            }
        }
    }
}
