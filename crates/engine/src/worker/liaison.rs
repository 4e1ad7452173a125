//! A worker's end of its link to the coordinator. It listens whatever the worker is waiting for,
//! and its ending is the worker's.

use motewatch_transport::Link;
use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::controls::Controls;
use crate::error::Error;
use crate::protocol::{Assignment, FAREWELL, Failure, Hello, Order, Progress};

pub(super) async fn run<Plan: DeserializeOwned + Send>(
    mut link: Link,
    hello: Hello,
    begin: oneshot::Sender<Assignment<Plan>>,
    mut progress: mpsc::Receiver<Result<Progress, Failure>>,
    controls: Controls,
) -> Result<(), Error> {
    let lost = |cause| Error::Link { peer: "the coordinator".into(), cause };
    link.send(&hello).await.map_err(lost)?;
    let mut begin = Some(begin);
    let stop = loop {
        tokio::select! {
            biased;
            order = link.receive() => match (order.map_err(lost)?, begin.take()) {
                (Order::Leave(cause), _) => return cause.map(Error::Dismissed).map_or(Ok(()), Err),
                (Order::Begin(it), Some(begin)) if it.is_sound() => drop(begin.send(it)),
                (Order::Begin(_), _) => return Err(Error::Protocol("the coordinator")),
            },
            stop = controls.stopped() => break stop,
            Some(word) = progress.recv() => link.send(&word).await.map_err(lost)?,
        }
    };
    // If the coordinator does not hear this, it finds the link closed.
    let _ = timeout(FAREWELL, async {
        link.send(&Err::<Progress, _>(Failure::Other(stop.to_string()))).await?;
        link.receive::<Order<Plan>>().await
    })
    .await;
    Err(stop)
}
