//! Static routing: a tree that is installed before the run and never changes.

use std::sync::Arc;

use motewatch_base::{Address, Time};
use rustc_hash::FxHashMap;

use super::{Advert, Descent, Router, descend};
use crate::stack::Backhaul;

/// The parent of each mote that has one.
pub type StaticRoutes = FxHashMap<Address, Address>;

#[derive(Debug)]
pub(crate) struct StaticRouter {
    parent: Option<Address>,
    routes: Arc<StaticRoutes>,
    backhaul: Arc<Backhaul>,
}

impl StaticRouter {
    pub(crate) fn new(
        address: Address,
        routes: Arc<StaticRoutes>,
        backhaul: Arc<Backhaul>,
    ) -> Self {
        Self { parent: routes.get(&address).copied(), routes, backhaul }
    }
}

impl Router for StaticRouter {
    fn parent(&self, _now: Time) -> Option<Address> {
        self.parent
    }

    fn advert(&self) -> Advert {
        Advert::Static
    }

    fn descent(&self, mote: Address) -> Option<Descent> {
        descend(mote, |hop| self.routes.get(&hop).copied(), |hop| self.backhaul.joins(hop))
    }

    fn shun(&mut self, _now: Time, neighbour: Address) {
        self.parent.take_if(|parent| *parent == neighbour);
    }
}
