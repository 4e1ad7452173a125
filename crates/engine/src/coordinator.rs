//! The process that starts the workers of a local run and gathers what they report.

use std::net::Ipv4Addr;
use std::process::Stdio;

use futures::future::{select_all, try_join_all};
use motewatch_transport::{Authority, Endpoint, Link};
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use crate::actors::on_one_thread;
use crate::error::Error;
use crate::pace::Pace;
use crate::protocol::{Assignment, Failure, Hello, Invitation, Progress, WorkerReport};
use crate::world::Checkpoint;

/// Runs `plan` in `workers` processes on this machine, calling `observe` at each checkpoint.
///
/// `launch` names a program that reads an [`Invitation`] as JSON from its standard input and passes
/// it to [`serve`](crate::serve). No worker outlives the call.
pub fn coordinate(
    plan: &impl Serialize,
    workers: usize,
    pace: Option<Pace>,
    launch: impl Fn() -> std::process::Command,
    observe: impl FnMut(Checkpoint),
) -> Result<Vec<WorkerReport>, Error> {
    on_one_thread(true, async {
        let authority = Authority::new()?;
        let endpoint = Endpoint::bind((Ipv4Addr::LOCALHOST, 0).into(), &authority.issue()?)?;
        let mut children = Vec::new();
        for index in 0..workers {
            let invitation = Invitation {
                coordinator: endpoint.local_addr(),
                credentials: authority.issue()?,
                index,
            };
            children.push(start(launch().into(), &invitation).await?);
        }
        let outcome = tokio::select! {
            outcome = direct(&endpoint, plan, workers, pace, observe) => outcome,
            error = first_exit(&mut children) => Err(error),
        };
        if outcome.is_err() {
            try_join_all(children.iter_mut().map(Child::kill)).await?;
        }
        endpoint.close().await;
        try_join_all(children.iter_mut().map(Child::wait)).await?;
        outcome
    })?
}

async fn start(mut command: Command, invitation: &Invitation) -> std::io::Result<Child> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).kill_on_drop(true).spawn()?;
    let mut input = child.stdin.take().expect("its input is a pipe");
    input.write_all(&serde_json::to_vec(invitation)?).await?;
    Ok(child)
}

/// Workers wait to be dismissed, so one that exits by itself has failed.
async fn first_exit(children: &mut [Child]) -> Error {
    let (status, index, _) =
        select_all(children.iter_mut().map(|child| Box::pin(child.wait()))).await;
    match status {
        Ok(status) => Error::Worker { index, cause: format!("its process ended ({status})") },
        Err(error) => error.into(),
    }
}

async fn direct(
    endpoint: &Endpoint,
    plan: &impl Serialize,
    workers: usize,
    pace: Option<Pace>,
    mut observe: impl FnMut(Checkpoint),
) -> Result<Vec<WorkerReport>, Error> {
    let mut links = Vec::new();
    while links.len() < workers {
        let mut link = endpoint.accept().await?;
        let Hello { index } = link.receive().await?;
        links.push((index, link));
    }
    links.sort_by_key(|(index, _)| *index);
    let assignment = Assignment {
        workers: links.iter().map(|(_, link)| link.peer_addr()).collect(),
        pace,
        plan,
    };
    for (_, link) in &mut links {
        link.send(&assignment).await?;
    }
    loop {
        let (mut now, mut batches, mut reports) = (None, Vec::new(), Vec::new());
        for progress in
            try_join_all(links.iter_mut().map(|(index, link)| hear(*index, link))).await?
        {
            match progress {
                Progress::Checkpoint(at, batch, report) => {
                    reports.extend(report);
                    now = Some(at);
                    batches.push(batch);
                }
                Progress::Finished(report) => reports.push(report),
            }
        }
        match now {
            None => return Ok(reports),
            Some(now) if batches.len() == workers => {
                let reports = (!reports.is_empty()).then_some(reports);
                observe(Checkpoint { now, batches, reports });
            }
            Some(_) => return Err(Error::Protocol("a worker that finished early")),
        }
    }
}

async fn hear(index: usize, link: &mut Link) -> Result<Progress, Error> {
    let lost = |source| Error::Link { peer: format!("worker {index}"), source };
    link.receive::<Result<Progress, Failure>>().await.map_err(lost)?.map_err(
        |failure| match failure {
            Failure::Panic(panic) => panic.into(),
            Failure::Other(cause) => Error::Worker { index, cause },
        },
    )
}
