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
    is_cut: bool,
    routes: Arc<StaticRoutes>,
    backhaul: Arc<Backhaul>,
}

impl StaticRouter {
    pub(crate) fn new(
        address: Address,
        routes: Arc<StaticRoutes>,
        backhaul: Arc<Backhaul>,
    ) -> Self {
        Self { parent: routes.get(&address).copied(), is_cut: false, routes, backhaul }
    }
}

impl Router for StaticRouter {
    fn parent(&self, _now: Time) -> Option<Address> {
        self.parent.filter(|_| !self.is_cut)
    }

    fn advert(&self) -> Advert {
        Advert::Static
    }

    fn descent(&self, mote: Address) -> Option<Descent> {
        descend(mote, |hop| self.routes.get(&hop).copied(), |hop| self.backhaul.joins(hop))
    }

    fn shun(&mut self, _now: Time, neighbour: Address) {
        self.is_cut |= self.parent == Some(neighbour);
    }

    fn readmit(&mut self, neighbour: Address) {
        self.is_cut &= self.parent != Some(neighbour);
    }
}
