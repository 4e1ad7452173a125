use motewatch_base::{AodvMessage, Content, Packet, RouteReply, RplMessage};

use super::*;

const WINDOW: Span = Span::secs(10);

/// A monitor's rows on a sink, a relay, its child, a mote that runs AODV, and two strangers.
/// In the third window the relay starts to drop readings and to understate its rank.
fn observe(addresses: [u32; 6], start: Time) -> Vec<Vec<Features>> {
    let [sink, relay, child, replier, stranger, twin] = addresses.map(Address);
    let mut monitor = Monitor::new(start, WINDOW, 1, Arc::new([sink].into_iter().collect()));
    monitor.listening_until = Time::NEVER;
    let mut census = Census::default();
    let up = |rank| Route::Up { sender_rank: Rank(rank), rank_error: false };
    let dio = |origin, rank| {
        let content = Content::Rpl(RplMessage::Dio { rank: Rank(rank), version: 0, pace: 1 });
        Packet::new(origin, Route::AllNeighbours, content)
    };
    let mut sequences = FxHashMap::<Address, u8>::default();
    for round in 0..5 {
        let is_honest = round < 2;
        let reading = |rank| {
            Packet::new(child, up(rank), Content::Reading { number: round.into(), bytes: 32 })
        };
        let reply = RouteReply {
            hop_count: 6 - round,
            destination: sink,
            ..RouteReply::hello(child, 0, WINDOW)
        };
        let reply =
            Packet::new(replier, Route::Neighbour, Content::Aodv(AodvMessage::Reply(reply)));
        let mut air = vec![
            (relay, Address::BROADCAST, 9, dio(relay, if is_honest { 384 } else { 256 })),
            (replier, child, 4, reply),
            (child, relay, 12, reading(512)),
        ];
        if is_honest {
            air.push((relay, sink, 11, reading(384)));
        } else {
            census.closed = true;
            air.extend([stranger, twin].map(|it| (it, Address::BROADCAST, 20, dio(it, 640))));
        }
        let mut at = start + WINDOW * round.into();
        for (source, destination, margin, packet) in air {
            let sequence = *sequences.entry(source).and_modify(|it| *it += 1).or_default();
            at += Span::millis(5);
            census.hear(source, margin);
            monitor.hear(at, &Frame { source, destination, sequence, packet }, margin, true);
            monitor.hear_ack(at + ACK_DELAY, sequence);
        }
        monitor.advance(monitor.window_ends(), &census);
    }
    monitor.closed.into_iter().map(|window| window.rows).collect()
}

#[test]
fn features_depend_on_neither_addresses_nor_the_clock() {
    let plain = observe([1, 2, 3, 4, 5, 6], Time::ZERO);
    assert_eq!(plain.iter().map(Vec::len).collect::<Vec<_>>(), [3, 3, 5, 5, 5]);
    assert_eq!(plain, observe([6, 5, 4, 3, 2, 1], Time::ZERO));
    assert_eq!(plain, observe([9, 1 << 30, 0xfffd, 77, 1 << 30 | 5, 2], Time::ZERO));
    for windows in [1, 7, 3_000_000] {
        assert_eq!(plain, observe([1, 2, 3, 4, 5, 6], Time::after(WINDOW * windows)));
    }
}

#[test]
fn a_relay_that_turns_bad_shows_in_its_features() {
    let windows = observe([1, 2, 3, 4, 5, 6], Time::ZERO);
    let (honest, turned, later) = (windows[1][0], windows[2][0], windows[4][0]);
    assert_eq!((honest.offered, honest.forwarded, honest.delay_ms), (1, 1, Some(5.0)));
    assert_eq!((honest.power, honest.power_spread, honest.silence), (10.0, 2.0, 0));
    assert_eq!((honest.hops, honest.next_hop_is_sink), (Some(2.0), Some(true)));
    assert_eq!((turned.offered, turned.forwarding_rate, turned.delay_ms), (1, 0.0, None));
    assert_eq!((turned.hop_changes, turned.hop_change_percent, turned.hops_saved), (1, 50.0, 1.0));
    assert_eq!((later.hop_changes, later.drop_ratio), (0, 0.5));
}

#[test]
fn aodv_replies_give_hops_and_newcomers_give_churn() {
    let windows = observe([1, 2, 3, 4, 5, 6], Time::ZERO);
    let (replier, stranger) = (windows[2][1], windows[2][3]);
    assert_eq!((replier.replies, replier.hops, replier.hops_saved), (1, Some(4.0), 2.0));
    assert_eq!((stranger.neighbours, stranger.neighbour_churn, stranger.twins), (5, 2, 1));
    assert_eq!(windows[3][3].neighbour_churn, 0);
}

#[test]
fn a_monitor_among_passers_by_keeps_a_bounded_number_of_subjects() {
    let (mut monitor, mut census) =
        (Monitor::new(Time::ZERO, WINDOW, 1, Arc::default()), Census::default());
    for source in (0..3 * MOST_SUBJECTS as u32).map(Address) {
        let packet = Packet::new(source, Route::AllNeighbours, Content::Rpl(RplMessage::Dis));
        let frame = Frame { source, destination: Address::BROADCAST, sequence: 0, packet };
        census.hear(source, 5);
        monitor.hear(Time::after(WINDOW * monitor.current), &frame, 5, true);
        monitor.advance(monitor.window_ends(), &census);
        assert_eq!(monitor.closed.pop_front().unwrap().subjects, [source]);
        assert!(monitor.subjects.len() <= MOST_SUBJECTS);
    }
}
