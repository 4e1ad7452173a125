//! Why a run fails. Each message includes its cause, since it may be passed on as text.

use std::io;
use std::time::Duration;

use motewatch_base::RadioId;
use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Panic(#[from] ActorPanic),
    #[error("stopped by {0}")]
    Stopped(&'static str),
    #[error("{worker} failed: {cause}")]
    Worker { worker: String, cause: String },
    #[error("lost the link to {peer}: {cause}")]
    Link { peer: String, cause: motewatch_transport::Error },
    #[error("{worker} {loss}")]
    WorkersLink { worker: String, loss: String },
    #[error("the coordinator has dismissed this worker: {0}")]
    Dismissed(String),
    #[error("only {joined} of {wanted} workers joined within {waited:?}")]
    Absent { joined: usize, wanted: usize, waited: Duration },
    #[error("found no coordinator at {address} within {waited:?}: {cause}")]
    NoCoordinator { address: String, waited: Duration, cause: String },
    #[error(transparent)]
    Transport(#[from] motewatch_transport::Error),
    #[error("cannot start the run")]
    Start(#[from] io::Error),
    #[error("{0} broke the protocol")]
    Protocol(&'static str),
    #[error(transparent)]
    Records(#[from] motewatch_record::Unsound),
    #[error("{0}")]
    Build(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("the actor of radio {} panicked: {message}", radio.0)]
pub struct ActorPanic {
    pub radio: RadioId,
    pub message: String,
}
