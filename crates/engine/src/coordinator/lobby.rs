//! Lets workers in until the run has enough, and turns everyone else away for as long as it lasts.

use std::time::Duration;

use futures::future::{pending, select_all};
use motewatch_transport::{Endpoint, IDLE_TIMEOUT, Link, MAX_MESSAGE_BYTES};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::timeout;

use super::member::{Member, dismiss};
use crate::controls::Controls;
use crate::error::Error;
use crate::protocol::Hello;

/// So that a stranger who keeps calling cannot fill the log.
const REFUSALS_TOLD: usize = 20;
const HELLO_BYTES: usize = 64;

/// Passes on each caller that proves itself and says hello. It ends only if the socket fails.
pub(super) async fn keep_door(
    endpoint: &Endpoint,
    door: UnboundedSender<(Hello, Link)>,
    controls: Controls,
) -> Error {
    let mut refusals = 0;
    loop {
        match endpoint.next_caller().await {
            Ok(link) => drop(tokio::spawn(greet(link, door.clone()))),
            Err(refusal @ motewatch_transport::Error::Refused { .. }) => {
                refusals += 1;
                if refusals <= REFUSALS_TOLD {
                    (controls.say)(&format!("warning: {refusal}"));
                }
            }
            Err(error) => return error.into(),
        }
    }
}

async fn greet(mut link: Link, door: UnboundedSender<(Hello, Link)>) {
    link.set_size_limit(HELLO_BYTES);
    let Ok(Ok(hello)) = timeout(IDLE_TIMEOUT, link.receive()).await else { return };
    link.set_size_limit(MAX_MESSAGE_BYTES);
    if let Err(unwanted) = door.send((hello, link)) {
        turn_away(unwanted.0.1).await;
    }
}

async fn turn_away(mut link: Link) {
    dismiss(&mut link, Some("the run has all its workers already".into())).await;
}

/// Fills `members`, in the order of their regions.
pub(super) async fn gather(
    mut arrivals: UnboundedReceiver<(Hello, Link)>,
    members: &mut Vec<Member>,
    wanted: usize,
    patience: Duration,
    executable: Option<u64>,
    controls: Controls,
) -> Result<(), Error> {
    let fill = async {
        while members.len() < wanted {
            let (hello, link) = tokio::select! {
                Some(arrival) = arrivals.recv() => arrival,
                error = first_to_leave(members) => return Err(error),
            };
            let member = Member { index: hello.index.unwrap_or(members.len()), link };
            let (name, count) = (member.name(), members.len() + 1);
            (controls.say)(&format!("Joined by {name}: {count} of {wanted}"));
            if hello.executable != executable {
                (controls.say)(&format!(
                    "warning: {name} is another build of the program; \
                     the results are right only if both were built from the same sources"
                ));
            }
            members.push(member);
        }
        Ok(())
    };
    let filled = timeout(patience, fill).await;
    filled.map_err(|_| Error::Absent { joined: members.len(), wanted, waited: patience })??;
    arrivals.close();
    while let Ok((_, link)) = arrivals.try_recv() {
        tokio::spawn(turn_away(link));
    }
    members.sort_by_key(|member| member.index);
    if !members.iter().map(|member| member.index).eq(0..wanted) {
        return Err(Error::Protocol("a worker that claimed another's region"));
    }
    Ok(())
}

async fn first_to_leave(members: &mut [Member]) -> Error {
    if members.is_empty() {
        return pending().await;
    }
    let (heard, ..) = select_all(members.iter_mut().map(|member| Box::pin(member.hear()))).await;
    heard.err().unwrap_or(Error::Protocol("a worker that began early"))
}
