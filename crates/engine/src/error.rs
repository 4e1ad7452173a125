//! Why a run fails.

use std::io;

use motewatch_base::RadioId;
use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Panic(#[from] ActorPanic),
    #[error("worker {index} failed: {cause}")]
    Worker { index: usize, cause: String },
    #[error("lost the link to {peer}")]
    Link { peer: String, source: motewatch_transport::Error },
    #[error("cannot set up the links between workers")]
    Transport(#[from] motewatch_transport::Error),
    #[error("cannot start the run")]
    Start(#[from] io::Error),
    #[error("{0} broke the protocol")]
    Protocol(&'static str),
    #[error("{0}")]
    Build(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("the actor of radio {} panicked: {message}", radio.0)]
pub struct ActorPanic {
    pub radio: RadioId,
    pub message: String,
}
