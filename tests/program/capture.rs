//! `--pcap`. The ignored tests have Wireshark's `tshark` judge the bytes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use motewatch_base::{
    Address, AodvMessage, Content, Frame, Outgoing, Packet, Purpose, RadioId, Rank, Route,
    RouteReply, RouteRequest, RplMessage, Seed, Span, Stream, Time,
};
use motewatch_radio::{Payload, Transmission};
use motewatch_record::{Capture, Roster};

use crate::exactness::assert_same;
use crate::support::{Lab, Reply, Run, all_attacks};

const CAPTURE: &str = "out/capture.pcapng";

fn under_attack(protocol: &str) -> Lab {
    Lab::new(&format!(
        "duration = '4m'
         field = {{ nodes = 40, degree = 10, sinks = 2 }}
         routing.protocol = '{protocol}'
         {}",
        all_attacks("start = '150s'")
    ))
}

#[test]
fn a_capture_is_the_same_on_any_number_of_workers_and_changes_no_result() {
    let lab = under_attack("rpl");
    let plain = lab.run("");
    let [alone, split] = [1, 2].map(|workers| {
        assert_same(&plain, &lab.run(&format!("--pcap --workers {workers}")));
        fs::read(lab.path(CAPTURE)).unwrap()
    });
    assert!(alone.len() as f64 > 50.0 * plain.get("radio.data_frames"));
    assert_eq!(alone.iter().zip(&split).position(|(one, other)| one != other), None);
    assert_eq!(alone.len(), split.len());
}

#[test]
fn an_older_capture_never_stays_beside_new_results() {
    let lab = Lab::line(3, "duration = '1m'");
    let files = || fs::read_dir(lab.path("out")).unwrap().count();
    lab.run("--pcap");
    let with_capture = files();
    assert_eq!(lab.call("run scenario.toml --out out").status, Some(2));
    assert!(lab.path(CAPTURE).exists());
    lab.run("");
    assert!(!lab.path(CAPTURE).exists());
    assert_eq!(files(), with_capture - 1);
}

#[test]
fn a_capture_of_the_users_own_is_left_alone() {
    let lab = Lab::line(3, "duration = '1m'");
    fs::create_dir(lab.path("out")).unwrap();
    lab.write(CAPTURE, "mine");
    for options in ["--force", "--force --pcap"] {
        assert_eq!(lab.call(&format!("run scenario.toml --out out {options}")).status, Some(2));
        assert_eq!(fs::read_to_string(lab.path(CAPTURE)).unwrap(), "mine");
    }
}

#[test]
#[ignore = "needs tshark"]
fn tshark_decodes_five_attacks_on_rpl() {
    let lab = under_attack("rpl");
    let run = lab.run("--pcap");
    assert_faithful(&lab, &run);
    let file = lab.path(CAPTURE);
    assert_eq!(distinct(&file, "icmpv6.type == 155", "icmpv6.code"), ["0", "1", "2", "3"]);
    assert_eq!(distinct(&file, "udp", "udp.dstport"), ["61617", "61618"]);
    assert_eq!(distinct(&file, "ipv6.routing", "ipv6.routing.type"), ["3"]);
    assert_eq!(distinct(&file, "ipv6.hopopts", "ipv6.opt.rpl.instance_id"), ["0x00"]);
    let comments = distinct(&file, "frame.comment", "frame.comment");
    for start in [
        "hostile: false address; attack: sybil; sender: mote ",
        "hostile: false route; attack: sinkhole; sender: mote ",
        "hostile: flood hello; attack: hello-flood; sender: mote ",
        "hostile: tunnelled; attack: wormhole; sender: the hidden radio beside mote ",
    ] {
        assert!(comments.iter().any(|comment| comment.starts_with(start)), "{start}: {comments:?}");
    }
    assert!(distinct(&file, "frame.comment && frame.time_epoch < 150", "frame.number").is_empty());
}

#[test]
#[ignore = "needs tshark"]
fn tshark_reads_the_slowed_timers_in_honest_and_forged_dios() {
    let lab = Lab::line(
        4,
        "duration = '2m'
         mac.wake_interval = '125ms'
         ids.detector = 'none'
         attack = [{ kind = 'hello-flood', start = '1m' }]",
    );
    lab.run("--pcap");
    for filter in ["icmpv6.code == 1 && !frame.comment", "icmpv6.code == 1 && frame.comment"] {
        let option =
            |field| distinct(&lab.path(CAPTURE), filter, &format!("icmpv6.rpl.opt.config.{field}"));
        assert_eq!(["interval_min", "lifetime_unit"].map(option), [["13"], ["240"]], "{filter}");
    }
}

#[test]
#[ignore = "needs tshark"]
fn tshark_decodes_five_attacks_on_static_routes() {
    let lab = under_attack("static");
    let run = lab.run("--pcap");
    assert_faithful(&lab, &run);
    let file = lab.path(CAPTURE);
    assert_eq!(distinct(&file, "data.data[0] == 3f", "frame.len"), ["43"]);
    assert_eq!(distinct(&file, "!ipv6 && data.data[0] == 3e", "frame.protocols"), ["wpan:data"]);
}

#[test]
#[ignore = "needs tshark"]
fn tshark_decodes_five_attacks_on_aodv() {
    let lab = under_attack("aodv");
    let run = lab.run("--pcap");
    assert_faithful(&lab, &run);
    assert_eq!(distinct(&lab.path(CAPTURE), "aodv", "aodv.type"), ["1", "2", "3"]);
}

#[test]
#[ignore = "needs tshark"]
fn tshark_decodes_every_kind_of_frame_with_either_kind_of_address() {
    let mut random = Seed(1).stream(Purpose::Traffic, 0);
    let mut frames = Vec::new();
    for _ in 0..500 {
        for high_bits in [0, 1 << 30] {
            // Five distinct addresses, none of them reserved.
            let low = |random: &mut Stream| u16::from_be_bytes([random.byte(), random.byte()]);
            let first = u32::from(low(&mut random)) % 0xfff0 + 1;
            let addresses = [0, 1, 2, 3, 4].map(|index| Address(high_bits | (first + index)));
            frames.extend(every_kind(addresses, &mut random));
        }
    }
    let lab = Lab::new("");
    let file = lab.path("frames.pcapng");
    write_capture(&file, &frames);
    assert_well_formed(&file);

    let decoded = tshark(&file, &[], "frame", &["frame.len", "frame.protocols"]);
    assert_eq!(decoded.len(), frames.len());
    for (row, frame) in decoded.iter().zip(&frames) {
        let innermost = match (&frame.packet.route, &frame.packet.content) {
            (Route::Bare, _) => "wpan:data",
            (_, Content::Rpl(_)) => ":icmpv6",
            (_, Content::Aodv(_)) => ":udp:aodv",
            (_, Content::Reading { .. } | Content::Ids(_)) => ":udp:data",
        };
        assert!(row[0] == frame.bytes().to_string() && row[1].ends_with(innermost), "{row:?}");
    }
    for (filter, field, value) in [
        ("aodv.type == 1", "aodv.dest_ipv6", "fd00:2ff::ff:fe00:0"),
        ("aodv.type == 1", "aodv.orig_seqno", "8"),
        ("aodv.type == 2", "aodv.lifetime", "30000"),
        ("aodv.type == 3", "aodv.dest_seqno", "5,5,5,5"),
        ("icmpv6.code == 1", "icmpv6.rpl.dio.rank", "384"),
        ("icmpv6.code == 1", "icmpv6.rpl.dio.flag.mop", "0x01"),
        ("icmpv6.code == 1", "icmpv6.rpl.opt.config.ocp", "1"),
        ("icmpv6.code == 2", "icmpv6.rpl.opt.transit.pathlifetime", "120"),
        ("ipv6.hopopts", "ipv6.opt.rpl.sender_rank", "0x0180"),
    ] {
        assert_eq!(distinct(&file, filter, field), [value], "{field}");
    }
}

fn every_kind([origin, a, b, c, d]: [Address; 5], random: &mut Stream) -> Vec<Frame> {
    let rank = Rank(384);
    let up = Route::Up { sender_rank: rank, rank_error: random.byte() < 128 };
    let along = |hops: &[_], next| Route::Along { hops: hops.into(), next };
    let number = u16::from_be_bytes([random.byte(), random.byte()]);
    let reading = Content::Reading { number, bytes: 4 + random.byte() % 60 };
    let letter = Content::Ids((0..2 + random.byte() % 46).map(|_| random.byte()).collect());
    let request = RouteRequest {
        destination_only: random.byte() < 128,
        hop_count: random.byte(),
        id: number.into(),
        destination: Address::ROOT,
        destination_sequence: (random.byte() < 128).then_some(7),
        originator: b,
        originator_sequence: 8,
    };
    let reply = RouteReply {
        hop_count: 2,
        destination: b,
        destination_sequence: 9,
        originator: c,
        lifetime_ms: 30_000,
    };
    let one_hop = vec![Route::Neighbour, Route::AllNeighbours];
    let down = vec![along(&[a], 0), along(&[a, b], 0), along(&[b, a, c, d], 1), along(&[b, a], 1)];
    let routed = vec![Route::Bare, up.clone(), Route::To(b), Route::To(Address::ROOT)];
    let kinds = [
        (letter, [&one_hop[..], &down, &routed].concat()),
        (reading, routed),
        (Content::Rpl(RplMessage::Dis), one_hop.clone()),
        (Content::Rpl(RplMessage::Dio { rank, version: random.byte(), pace: 1 }), one_hop.clone()),
        (Content::Rpl(RplMessage::Dao { parent: b, sequence: random.byte() }), vec![up]),
        (Content::Rpl(RplMessage::DaoAck { sequence: random.byte() }), down),
        (Content::Aodv(AodvMessage::Request(request)), vec![Route::AllNeighbours]),
        (Content::Aodv(AodvMessage::Reply(reply)), one_hop.clone()),
        (Content::Aodv(AodvMessage::Error([a, b, c, d].map(|it| (it, 5)).into())), one_hop),
    ];
    let mut frames = Vec::new();
    for (content, routes) in kinds {
        for route in routes {
            let (source, destination) = match route {
                Route::AllNeighbours => (origin, Address::BROADCAST),
                Route::Neighbour => (origin, a),
                _ => (b, a),
            };
            let hop_limit = random.byte().max(1);
            let packet = Packet { origin, hop_limit, route, content: content.clone() };
            frames.push(Frame { source, destination, sequence: random.byte(), packet });
        }
    }
    frames
}

fn write_capture(file: &Path, frames: &[Frame]) {
    let roster =
        Roster { seed: Seed(1), window: Span::ZERO, motes: Vec::new(), attackers: Vec::new() };
    let mut capture = Capture::new(File::create(file).unwrap(), roster).unwrap();
    for (frame, second) in frames.iter().zip(0..) {
        let payload = Payload::Data(Outgoing::new(frame.clone()));
        let start = Time::after(Span::secs(second));
        capture
            .write(&Transmission { is_repeat: false, sender: RadioId(0), start, payload })
            .unwrap();
    }
}

/// The capture holds every frame of `run` in order, each ACK one turnaround after its frame's end.
fn assert_faithful(lab: &Lab, run: &Run) {
    const ACK: &str = "0x0002";
    let file = lab.path(CAPTURE);
    assert_well_formed(&file);
    let fields =
        ["frame.time_epoch", "frame.len", "wpan.frame_type", "wpan.seq_no", "wpan.ack_request"];
    let rows = tshark(&file, &[], "frame", &fields);
    let (mut previous, mut acks_due) = (0, BTreeSet::new());
    for row in &rows {
        let nanos: u64 = row[0].replace('.', "").parse().unwrap();
        assert!(nanos >= previous, "out of order: {row:?}");
        previous = nanos;
        if row[2] == ACK {
            assert!(acks_due.contains(&(nanos, &row[3])), "an ACK to nothing: {row:?}");
        } else if row[4] == "1" {
            let airtime = (6 + row[1].parse::<u64>().unwrap()) * 32_000;
            acks_due.insert((nanos + airtime + 192_000, &row[3]));
        }
    }
    let acks = rows.iter().filter(|row| row[2] == ACK).count();
    assert_eq!(acks as f64, run.get("radio.acks"));
    assert_eq!((rows.len() - acks) as f64, run.get("radio.data_frames"));
}

fn assert_well_formed(file: &Path) {
    const FAULTY: &str = "_ws.malformed || _ws.expert.severity >= warning || !(wpan.fcs_ok == 1) \
        || icmpv6.checksum.status != 1 || frame.len > 127 \
        || !(frame.protocols matches \"^wpan(:data|:6lowpan.*:(icmpv6|udp:data|udp:aodv))?$\")";
    const CHECK_UDP: &str = "udp.check_checksum:TRUE";
    let or_bad_udp = format!("{FAULTY} || udp.checksum.status != 1");
    for (preferences, filter) in [
        (&[][..], FAULTY),
        (&[CHECK_UDP], &or_bad_udp),
        (&[CHECK_UDP, "6lowpan.context0:fd00:2ff::/64"], &or_bad_udp),
    ] {
        let fields = ["frame.number", "frame.protocols", "_ws.expert.message"];
        let faulty = tshark(file, preferences, filter, &fields);
        let some = &faulty[..faulty.len().min(10)];
        assert!(faulty.is_empty(), "{} faulty with {preferences:?}: {some:?}", faulty.len());
    }
}

/// The values that `field` takes in the frames that match `filter`, sorted.
fn distinct(file: &Path, filter: &str, field: &str) -> Vec<String> {
    let values: BTreeSet<_> = tshark(file, &[], filter, &[field]).into_iter().flatten().collect();
    values.into_iter().collect()
}

/// A row of `fields` for each frame that matches `filter`.
fn tshark(file: &Path, preferences: &[&str], filter: &str, fields: &[&str]) -> Vec<Vec<String>> {
    let output = Command::new("tshark")
        // A folder with no preferences in it, in place of the user's.
        .env("WIRESHARK_CONFIG_DIR", file.parent().unwrap())
        .args(["-n", "-T", "fields", "-Y", filter, "-r"])
        .arg(file)
        .args(preferences.iter().flat_map(|preference| ["-o", preference]))
        .args(fields.iter().flat_map(|field| ["-e", field]))
        .output();
    let reply = Reply::from(output.expect("tshark is installed"));
    assert_eq!(reply.status, Some(0), "{}", reply.stderr);
    reply.stdout.lines().map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}
