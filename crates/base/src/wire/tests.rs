use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{
    ACK_BYTES, Address, AodvMessage, Content, Frame, MAX_FRAME_BYTES, Packet, Rank, Route,
    RouteReply, RouteRequest, RplMessage, encode_ack,
};

const READING: Content = Content::Reading { number: 0x0102, bytes: 6 };

/// From 1 to 2, or to everyone, with a packet that started at 9.
fn frame(route: Route, content: Content) -> Frame {
    let destination = if route == Route::AllNeighbours { Address::BROADCAST } else { Address(2) };
    let packet = Packet::new(Address(9), route, content);
    Frame { source: Address(1), destination, sequence: 7, packet }
}

/// `expected` is hexadecimal, with a bar after each header.
#[track_caller]
fn assert_encodes(frame: &Frame, expected: &str) {
    let encoded: String = frame.encode().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(encoded, expected.replace([' ', '\n', '|'], ""));
}

#[test]
fn an_ack_is_its_sequence_number_and_an_fcs() {
    let ack: [u8; ACK_BYTES] = [0x02, 0x00, 0x6a, 0xe4, 0x79];
    assert_eq!(encode_ack(0x6a), ack);
}

#[test]
fn a_bare_reading_is_the_whole_mac_payload() {
    assert_encodes(&frame(Route::Bare, READING), "6198 07 cdab 0200 0100 | 3f 0102 0009 00 | 0dbe");
}

#[test]
fn extended_addresses_take_eight_bytes() {
    let letter = frame(Route::Bare, Content::Ids([0xaa].into()));
    assert_encodes(
        &Frame { source: Address(1 << 30 | 1), destination: Address(1 << 30 | 2), ..letter },
        "61dc 07 cdab 0200004000574d02 0100004000574d02 | 3e aa | a298",
    );
}

#[test]
fn a_reading_on_its_way_up_carries_the_rpl_option() {
    assert_encodes(
        &frame(Route::Up { sender_rank: Rank(384), rank_error: true }, READING),
        "6198 07 cdab 0200 0100 | 7c66 ff 0009 0000 | e1 06 6304 40 00 0180 | f3 11 d664 | 3f
         0102 0009 00 | 60af",
    );
}

#[test]
fn a_dis_goes_to_all_rpl_nodes() {
    assert_encodes(
        &frame(Route::AllNeighbours, Content::Rpl(RplMessage::Dis)),
        "4198 07 cdab ffff 0100 | 7b3b 3a 1a | 9b00 6820 | 0000 | 16e3",
    );
}

#[test]
fn a_dio_announces_the_timers_at_the_networks_pace() {
    // DIOIntervalMin, then Default Lifetime and Lifetime Unit.
    let announced = |pace| {
        let dio = RplMessage::Dio { rank: Rank::ROOT, version: 0, pace };
        let bytes = frame(Route::AllNeighbours, Content::Rpl(dio)).encode();
        let option = &bytes[41..57];
        assert_eq!(option[..2], [4, 14]);
        (option[4], option[13], u16::from_be_bytes([option[14], option[15]]))
    };
    assert_eq!([1, 4, 512].map(announced), [(11, 120, 60), (13, 120, 240), (20, 120, 30_720)]);
}

#[test]
fn a_source_route_lists_every_hop_but_the_next() {
    let route = Route::Along { hops: [1, 2, 3].map(Address).into(), next: 1 };
    assert_encodes(
        &frame(route, Content::Rpl(RplMessage::DaoAck { sequence: 5 })),
        "6198 07 cdab 0200 0100 | 7c66 ff 0009 0002 | e2 3a 0e 03 01 ee 400000 0001 0003 00000000
         | 9b03 61ae | 00 00 05 00 | 9c88",
    );
}

#[test]
fn a_route_request_carries_its_ttl() {
    let request = RouteRequest {
        destination_only: false,
        hop_count: 3,
        id: 4,
        destination: Address::ROOT,
        destination_sequence: None,
        originator: Address(9),
        originator_sequence: 6,
    };
    let mut frame = frame(Route::AllNeighbours, Content::Aodv(AodvMessage::Request(request)));
    frame.packet.hop_limit = 5;
    assert_encodes(
        &frame,
        "4198 07 cdab ffff 0100 | 7c3b 05 01 | f0 028e 028e febe | 01 08 00 03 00000004
         fd0002ff00000000000000fffe000000 00000000 fd0002ff00000000000000fffe000009 00000006 |
         9ff5",
    );
}

fn address() -> impl Strategy<Value = Address> {
    prop_oneof![0..0xfffe_u32, 1 << 30..1_u32 << 31].prop_map(Address)
}

fn route() -> impl Strategy<Value = Route> {
    prop_oneof![
        Just(Route::Bare),
        Just(Route::Neighbour),
        Just(Route::AllNeighbours),
        any::<(u16, bool)>()
            .prop_map(|(rank, rank_error)| Route::Up { sender_rank: Rank(rank), rank_error }),
        address().prop_map(Route::To),
        (vec(address(), 1..40), any::<u8>()).prop_map(|(hops, next)| Route::Along {
            next: next % hops.len() as u8,
            hops: hops.into()
        }),
    ]
}

fn content() -> impl Strategy<Value = Content> {
    let control = (address(), any::<u8>(), any::<u32>()).prop_flat_map(|(mote, byte, number)| {
        let rpl = [
            RplMessage::Dis,
            RplMessage::Dio { rank: Rank(number as u16), version: byte, pace: 1 << (byte % 10) },
            RplMessage::Dao { parent: mote, sequence: byte },
            RplMessage::DaoAck { sequence: byte },
        ];
        let aodv = [
            AodvMessage::Request(RouteRequest {
                destination_only: byte < 128,
                hop_count: byte,
                id: number,
                destination: mote,
                destination_sequence: number.checked_mul(2),
                originator: mote,
                originator_sequence: number,
            }),
            AodvMessage::Reply(RouteReply {
                hop_count: byte,
                destination: mote,
                destination_sequence: number,
                originator: mote,
                lifetime_ms: number,
            }),
            AodvMessage::Error(vec![(mote, number); usize::from(byte % 4 + 1)].into()),
        ];
        prop::sample::select([&rpl.map(Content::Rpl)[..], &aodv.map(Content::Aodv)].concat())
    });
    prop_oneof![
        (any::<u16>(), 0..=116_u8).prop_map(|(number, bytes)| Content::Reading { number, bytes }),
        vec(any::<u8>(), 0..100).prop_map(|letter| Content::Ids(letter.into())),
        control,
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_frame_is_as_long_as_its_encoding(
        (source, destination, origin) in (address(), address(), address()),
        (hop_limit, route, content) in (any::<u8>(), route(), content()),
    ) {
        let packet = Packet { origin, hop_limit, route, content };
        let frame = Frame { source, destination, sequence: 0, packet };
        prop_assert_eq!(frame.encode().len(), frame.bytes());
    }

    #[test]
    fn a_letter_that_fills_the_room_fills_the_frame_at_any_hop_limit(
        (origin, route, hop_limit) in (address(), route(), any::<u8>()),
    ) {
        let mut packet = Packet::new(origin, route, Content::Ids([].into()));
        if let Some(room) = Frame::room_beside(&packet) {
            packet.content = Content::Ids(vec![0; room].into());
            if !matches!(packet.route, Route::Neighbour | Route::AllNeighbours) {
                packet.hop_limit = hop_limit;
            }
            let frame = Frame { source: origin, destination: origin, sequence: 0, packet };
            prop_assert_eq!(frame.encode().len(), MAX_FRAME_BYTES);
        }
    }
}
