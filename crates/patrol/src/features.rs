//! The one definition of the features: what detectors get, and the data set's columns.

/// A feature's name, and its definition in words.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    pub name: &'static str,
    pub meaning: &'static str,
}

/// Makes each field a column, which its doc comment defines.
macro_rules! features {
    ($($(#[doc = $line:literal])+ $name:ident: $type:ty,)+) => {
        /// What a monitor knows of one subject at the end of a window.
        ///
        /// Counts are of what the monitor decoded in that window, and leave out the MAC's retries,
        /// unless they say otherwise.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct Features {
            $($(#[doc = $line])+ pub $name: $type,)+
        }

        impl Features {
            pub const COLUMNS: &[Feature] = &[$(Feature {
                name: stringify!($name),
                meaning: concat!($($line),+).trim_ascii(),
            }),+];

            /// In the order of [`Self::COLUMNS`]. Yes is 1, no is 0, and unknown is -1.
            pub fn values(&self) -> Vec<f32> {
                vec![$(self.$name.number()),+]
            }
        }
    };
}

features! {
    /// Frames decoded under its address, retries included.
    frames: u32,
    /// Frames that repeated the sequence number of the one before.
    retries: u32,
    /// Those of the retries that were broadcasts, which a mote whose radio never sleeps sends once.
    echoes: u32,
    /// Frames that were not heard, going by the gaps in its sequence numbers.
    missed: u32,
    /// Frames for all its neighbours.
    broadcasts: u32,
    /// Readings of its own that it sent.
    originated: u32,
    /// Other motes' readings that it sent.
    forwarded: u32,
    /// Readings that others, the monitor included, sent to it to be passed on.
    offered: u32,
    /// Route requests: RPL's DIS, AODV's RREQ.
    requests: u32,
    /// Route offers: RPL's DIO, AODV's RREP and hello.
    replies: u32,
    /// Route errors: RPL's infinite rank and rank-error flag, AODV's RERR.
    errors: u32,
    /// RPL's DAO and DAO-ACK, its own or passed on.
    route_reports: u32,
    /// The IDS's messages, its own or passed on.
    letters: u32,
    /// Windows since the last in which it was heard, at most 16, which is also the figure for a
    /// subject never heard before.
    silence: u8,

    /// Its usual signal strength, in dB above the sensitivity: a running mean over eight frames.
    margin: f32,
    /// Its mean signal strength in this window, in dB above the sensitivity; `margin` if it sent
    /// nothing.
    power: f32,
    /// Its strongest frame less its weakest, in dB.
    power_spread: f32,
    /// `power` less its running mean over the 32 earlier windows in which it was heard, in dB.
    power_shift: f32,
    /// How much louder it is than the monitor has cause to expect, in dB: `power_shift`, or for a
    /// stranger `power` less -3, below which next to nothing is decoded. 0 where motes move or
    /// links are erratic.
    power_rise: f32,

    /// The peak of its routing broadcasts per second, smoothed over ten seconds.
    hello_rate: f32,
    /// The running mean of `replies` over the last eight windows in which it was heard.
    usual_replies: f32,
    /// The same, of `originated`.
    usual_originated: f32,
    /// The same, of `forwarded`.
    usual_forwarded: f32,
    /// The same, of `offered`.
    usual_offered: f32,
    /// The running mean of `forwarded` over the last eight windows in which that was not 0.
    relay_load: f32,
    /// Readings of its own since it last forwarded one, at most 32; -1 if it never has.
    since_forwarding: Option<u8>,
    /// In how many of the last 16 windows in which it was heard, up to its last forwarding, it
    /// forwarded.
    relay_habit: u32,
    /// Windows in which it was heard since it last forwarded, at most 32; -1 if it never has.
    idle_windows: Option<u8>,
    /// Readings offered to it since the last window in which it forwarded, at most 255.
    offered_in_vain: u32,
    /// Windows in which it was heard since it was last offered a reading, at most 32; -1 if it
    /// never was.
    offer_age: Option<u8>,
    /// Other motes' routed packets that it has passed on since it last forwarded a reading, at most
    /// 255: a sign that they still send through it.
    other_packets_passed: u8,
    /// Windows in which it was heard since it last passed such a packet on, at most 32; -1 if it
    /// never has.
    other_packets_age: Option<u8>,
    /// How much `hops` has grown since the last window in which it forwarded, which would explain
    /// why motes have left it.
    hops_since_forwarding: f32,
    /// Frames that it sent per window since it was last heard, going by its sequence numbers.
    sending_rate: f32,
    /// The running mean of `sending_rate` over four windows, as a share of that over 32.
    sending_trend: f32,
    /// The forwarding rate: `forwarded` as a share of `offered`, at most 1; 1 if none was offered.
    forwarding_rate: f32,
    /// Of the last readings that it was seen to accept, at most 16: how many there were.
    watched: u8,
    /// How many of those it is known not to have passed on.
    dropped: u8,
    /// `dropped` as a share of `watched`; 0 if none was watched.
    drop_ratio: f32,
    /// How many readings it has accepted, over some time, since it was last heard to pass one on.
    unanswered: u8,
    /// The mean time for which it held the readings that it was seen to accept and pass on, in
    /// milliseconds; -1 if there were none.
    delay_ms: Option<f32>,
    /// The most hops that a reading which it sent had come, going by its hop limit.
    hops_travelled: u8,

    /// The length of the route that it last claimed: under RPL its rank above a sink's, in hops;
    /// under AODV the hop count of a reply or request; -1 if it has claimed none.
    hops: Option<f32>,
    /// How often the whole number of hops that it claims to a destination changed.
    hop_changes: u32,
    /// The largest of those changes, as a percentage of the longer of the two routes.
    hop_change_percent: f32,
    /// How much shorter the route that it last claimed is than its first to that destination.
    hops_saved: f32,
    /// The most by which its claim has fallen at one step since it last changed its next hop.
    sudden_saving: f32,
    /// How many times running it has claimed exactly the same length, at most 32.
    steady_claims: u8,
    /// How often it has changed its next hop since its claim last changed, at most 32.
    unclaimed_moves: u8,
    /// How often its next hop to a destination changed.
    route_changes: u32,
    /// It last sent a packet on its way by handing it to a sink; -1 if it has sent none.
    next_hop_is_sink: Option<bool>,
    /// The least `hops` that its next hop has ever claimed; -1 if that is unknown.
    next_hop_least_hops: Option<f32>,
    /// `hops` less the last that its next hop claimed; 1 if either is unknown.
    hops_over_next: f32,
    /// In how many windows running it has claimed a rank no worse than its own next hop's.
    rank_offences: u8,

    /// It was not heard while the network was being set up.
    stranger: bool,
    /// It has been heard to greet its neighbours, as motes do when they start.
    greeted: bool,
    /// How many times running the base has said that it is not registered.
    unregistered: u8,
    /// How many hops from the monitor the base's map has it, at most 5; -1 if it is not known to be
    /// on the map.
    map_hops: Option<u8>,
    /// The base says that it is a sink.
    sink: bool,

    /// The subjects that the monitor has in this window.
    neighbours: u32,
    /// Subjects that have come or gone since the window before.
    neighbour_churn: u32,
    /// `hops` less the median of this window's subjects; 0 if it is unknown.
    hops_over_neighbours: f32,
    /// Subjects of this window whose next hop it is.
    clients: u32,
    /// Motes that have left it for another next hop, less those that have come to it, since the
    /// last window in which it forwarded.
    deserters: f32,
    /// Other subjects whose `margin` is within 1 dB of its own, as those that share a radio are.
    twins: u32,
    /// Strangers within 1 dB of it, heard in any window, that the base does not know.
    unregistered_twins: u32,
    /// Strangers within 1 dB of it, heard in any window, that the map has three or more hops away.
    distant_twins: u32,
}

trait Number {
    fn number(self) -> f32;
}

impl Number for f32 {
    fn number(self) -> f32 {
        self
    }
}

impl Number for u32 {
    fn number(self) -> f32 {
        self as f32
    }
}

impl Number for u8 {
    fn number(self) -> f32 {
        self.into()
    }
}

impl Number for bool {
    fn number(self) -> f32 {
        self.into()
    }
}

impl<T: Number> Number for Option<T> {
    fn number(self) -> f32 {
        self.map_or(-1.0, T::number)
    }
}
