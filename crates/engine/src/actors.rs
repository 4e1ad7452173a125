//! A kameo actor for each mote.
//!
//! Only one thing happens at a time in a region, so the actors pass the region round as a turn.
//! The one that holds it runs its mote, lets the clock go on to the next mote that has something to
//! do, and tells that mote's actor. A wake costs one message, and an idle mote none.

use std::convert::Infallible;
use std::ops::ControlFlow;
use std::sync::Arc;

use kameo::actor::{ActorRef, Spawn, WeakActorRef};
use kameo::error::{ActorStopReason, PanicError};
use kameo::message::{Context, Message};
use kameo::{Actor, mailbox};
use motewatch_base::{RadioId, Time};
use motewatch_mote::Node;
use tokio::sync::mpsc;

use crate::error::ActorPanic;
use crate::region::Region;
use crate::world::World;

/// The actors of one region. They stop when it is dropped.
pub(crate) struct Troupe {
    actors: Arc<[ActorRef<MoteActor>]>,
    returns: mpsc::UnboundedReceiver<Return>,
}

/// The region at its horizon, or why it will not come back.
type Return = Result<Box<Region>, ActorPanic>;

struct MoteActor {
    id: RadioId,
    seat: u32,
    node: Box<dyn Node>,
    home: mpsc::UnboundedSender<Return>,
}

struct Turn {
    region: Box<Region>,
    actors: Arc<[ActorRef<MoteActor>]>,
}

/// A last turn, which goes to each actor in order.
struct WindUp {
    end: Time,
    region: Box<Region>,
}

impl Troupe {
    pub(crate) async fn spawn(world: &World, region: &Region) -> Self {
        let (home, returns) = mpsc::unbounded_channel();
        let mut actors = Vec::new();
        for (id, seat) in region.ids().zip(0..) {
            let actor = MoteActor {
                id,
                seat,
                node: (world.build_node)(id, Time::ZERO),
                home: home.clone(),
            };
            actors.push(MoteActor::spawn_with_mailbox(actor, mailbox::unbounded()));
            if seat % 256 == 255 {
                // A large region takes long enough for its links to need attention.
                tokio::task::yield_now().await;
            }
        }
        Self { actors: actors.into(), returns }
    }

    /// Handles every event before `horizon`.
    pub(crate) async fn advance(&mut self, mut region: Box<Region>, horizon: Time) -> Return {
        region.horizon = horizon.max(region.horizon);
        let Some(first) = region.run_to_next_wake() else { return Ok(region) };
        Turn { region, actors: self.actors.clone() }.pass_to(first);
        self.returns.recv().await.expect("the actors live as long as their troupe")
    }

    /// Has every mote put on record what it still holds.
    pub(crate) async fn wind_up(&mut self, mut region: Box<Region>, end: Time) -> Return {
        for actor in self.actors.iter() {
            assert!(actor.tell(WindUp { end, region }).try_send().is_ok(), "an actor has stopped");
            region = self.returns.recv().await.expect("the actors live as long as their troupe")?;
        }
        Ok(region)
    }
}

impl Turn {
    fn pass_to(self, seat: u32) {
        let actors = self.actors.clone();
        let told = actors[seat as usize].tell(self).try_send();
        assert!(told.is_ok(), "an actor has stopped");
    }
}

impl Actor for MoteActor {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(actor: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        Ok(actor)
    }

    async fn on_panic(
        &mut self,
        _: WeakActorRef<Self>,
        error: PanicError,
    ) -> Result<ControlFlow<ActorStopReason>, Infallible> {
        let message = error.with_str(str::to_owned).unwrap_or_default();
        // Nobody is left to tell if the run has already been abandoned.
        let _ = self.home.send(Err(ActorPanic { radio: self.id, message }));
        Ok(ControlFlow::Break(ActorStopReason::Panicked(error)))
    }
}

impl Message<Turn> for MoteActor {
    type Reply = ();

    async fn handle(&mut self, mut turn: Turn, _: &mut Context<Self, ()>) {
        loop {
            turn.region.wake(self.seat, &mut self.node);
            match turn.region.run_to_next_wake() {
                Some(next) if next == self.seat => {}
                Some(next) => return turn.pass_to(next),
                None => return drop(self.home.send(Ok(turn.region))),
            }
        }
    }
}

impl Message<WindUp> for MoteActor {
    type Reply = ();

    async fn handle(&mut self, WindUp { end, mut region }: WindUp, _: &mut Context<Self, ()>) {
        region.wind_up(end, self.id, self.node.as_mut());
        drop(self.home.send(Ok(region)));
    }
}

/// Runs `task` on a runtime of one thread, which is all that a region can use.
pub(crate) fn on_one_thread<T>(with_io: bool, task: impl Future<Output = T>) -> std::io::Result<T> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time();
    if with_io {
        builder.enable_io();
    }
    // By default the runtime would look for I/O after every 61 wakes of a mote.
    let runtime = builder.event_interval(4096).build()?;
    let output = runtime.block_on(task);
    // A worker that is dismissed does not wait for a world that is still being built.
    runtime.shutdown_background();
    Ok(output)
}
