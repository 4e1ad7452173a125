//! A subject's routes, as far as its frames show them.

use motewatch_base::{Address, AodvMessage, Content, Frame, Rank, Route};

use crate::features::Features;

const MOST_DESTINATIONS: usize = 8;
const LONGEST_STREAK: u8 = 32;

#[derive(Debug, Default)]
pub(super) struct Routes {
    /// Oldest first.
    known: Vec<Known>,
    /// These are of whichever route it last spoke of or used.
    pub(super) hops: Option<f32>,
    pub(super) hops_saved: f32,
    pub(super) next_hop: Option<Address>,
    pub(super) least_hops: Option<f32>,
    pub(super) sudden_saving: f32,
    pub(super) steady_claims: u8,
    pub(super) unclaimed_moves: u8,
}

#[derive(Debug)]
struct Known {
    destination: Address,
    next_hop: Option<Address>,
    first_and_last_hops: Option<(f32, f32)>,
}

impl Routes {
    /// Adds the changes that `frame` shows to `counts`.
    #[inline]
    pub(super) fn hear(&mut self, frame: &Frame, counts: &mut Features) {
        if let Some((destination, hops)) = self.claim(frame) {
            let claims = &mut self.to(destination).first_and_last_hops;
            let (first, last) = claims.unwrap_or((hops, hops));
            *claims = Some((first, hops));
            if hops as u16 != last as u16 {
                let percent = 100.0 * (hops - last).abs() / hops.max(last);
                counts.hop_changes += 1;
                counts.hop_change_percent = counts.hop_change_percent.max(percent);
            }
            (self.hops, self.hops_saved) = (Some(hops), first - hops);
            self.least_hops = Some(self.least_hops.map_or(hops, |least| least.min(hops)));
            self.sudden_saving = self.sudden_saving.max(last - hops);
            if hops == last {
                self.steady_claims = (self.steady_claims + 1).min(LONGEST_STREAK);
            } else {
                (self.steady_claims, self.unclaimed_moves) = (0, 0);
            }
        }
        let destination = match frame.packet.route {
            Route::Bare | Route::Up { .. } => Address::ROOT,
            Route::To(destination) => destination,
            Route::Neighbour | Route::AllNeighbours | Route::Along { .. } => return,
        };
        let before = self.to(destination).next_hop.replace(frame.destination);
        if before.is_some_and(|it| it != frame.destination) {
            counts.route_changes += 1;
            self.sudden_saving = 0.0;
            self.unclaimed_moves = (self.unclaimed_moves + 1).min(LONGEST_STREAK);
        }
        self.next_hop = Some(frame.destination);
    }

    /// A destination, and how far the sender says that it is.
    fn claim(&self, frame: &Frame) -> Option<(Address, f32)> {
        match frame.packet.content {
            Content::Aodv(AodvMessage::Reply(reply)) if !frame.is_broadcast() => {
                Some((reply.destination, reply.hop_count.into()))
            }
            // Requests come from everywhere, and must not push out the routes in use.
            Content::Aodv(AodvMessage::Request(request)) if request.hop_count > 0 => {
                let has_place = self.known.len() < MOST_DESTINATIONS
                    || self.known.iter().any(|it| it.destination == request.originator);
                has_place.then_some((request.originator, request.hop_count.into()))
            }
            _ => {
                let rank = frame.packet.claimed_rank().filter(|&it| it != Rank::INFINITE)?;
                let above_sink = rank.0.saturating_sub(Rank::ROOT.0);
                Some((Address::ROOT, f32::from(above_sink) / f32::from(Rank::HOP)))
            }
        }
    }

    fn to(&mut self, destination: Address) -> &mut Known {
        let index = self.known.iter().position(|it| it.destination == destination);
        let index = index.unwrap_or_else(|| {
            if self.known.len() == MOST_DESTINATIONS {
                self.known.remove(0);
            }
            self.known.reserve_exact(1);
            self.known.push(Known { destination, next_hop: None, first_and_last_hops: None });
            self.known.len() - 1
        });
        &mut self.known[index]
    }
}
