//! The worker processes that a coordinator starts itself.

use std::io;
use std::net::SocketAddr;
use std::process::Stdio;

use futures::future::{pending, select_all, try_join_all};
use motewatch_transport::Authority;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::LOCAL_PATIENCE;
use crate::error::Error;
use crate::protocol::{FAREWELL, Hello, Invitation};

/// By region.
#[derive(Default)]
pub(super) struct Children(Vec<Child>);

impl Children {
    pub(super) async fn start(
        launch: &dyn Fn() -> std::process::Command,
        count: usize,
        coordinator: SocketAddr,
        authority: &Authority,
    ) -> Result<Self, Error> {
        let mut children = Vec::new();
        for index in 0..count {
            let invitation = Invitation {
                coordinator: coordinator.to_string(),
                credentials: authority.issue()?,
                patience: LOCAL_PATIENCE,
                bind: None,
                hello: Hello::from_region(index),
            };
            let mut command = Command::from(launch());
            let mut child =
                command.stdin(Stdio::piped()).stdout(Stdio::null()).kill_on_drop(true).spawn()?;
            let mut input = child.stdin.take().expect("its input is a pipe");
            input.write_all(&serde_json::to_vec(&invitation).map_err(io::Error::from)?).await?;
            children.push(child);
        }
        Ok(Self(children))
    }

    /// Workers wait to be dismissed, so one that exits by itself has failed.
    pub(super) async fn first_exit(&mut self) -> Error {
        if self.0.is_empty() {
            return pending().await;
        }
        match select_all(self.0.iter_mut().map(|child| Box::pin(child.wait()))).await {
            (Ok(status), index, _) => Error::Worker {
                worker: format!("worker {index}"),
                cause: format!("its process ended ({status})"),
            },
            (Err(error), ..) => error.into(),
        }
    }

    /// Returns whether there were any.
    pub(super) async fn kill(&mut self) -> io::Result<bool> {
        // All at once, so that none lives to complain of another's end.
        self.0.iter_mut().for_each(|child| drop(child.start_kill()));
        self.wait().await?;
        Ok(!self.0.is_empty())
    }

    /// Waits for dismissed workers to go, and kills any that will not.
    pub(super) async fn reap(mut self) -> io::Result<()> {
        match timeout(FAREWELL, self.wait()).await {
            Ok(waited) => waited,
            Err(_) => self.kill().await.map(drop),
        }
    }

    async fn wait(&mut self) -> io::Result<()> {
        try_join_all(self.0.iter_mut().map(Child::wait)).await.map(drop)
    }
}
