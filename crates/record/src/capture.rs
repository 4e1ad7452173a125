//! Every transmission of a run, as pcapng.

use std::io::{self, Write};
use std::time::Duration;

use motewatch_base::{Act, MAX_FRAME_BYTES, RadioId, encode_ack};
use motewatch_radio::{Payload, Transmission};
use pcap_file::pcapng::blocks::enhanced_packet::{EnhancedPacketBlock, EnhancedPacketOption};
use pcap_file::pcapng::blocks::interface_description::{
    InterfaceDescriptionBlock, InterfaceDescriptionOption, InterfaceTsResolution,
};
use pcap_file::pcapng::blocks::opt_common::CommonOption;
use pcap_file::pcapng::{PcapNgWriteError, PcapNgWriter};
use pcap_file::{DataLink, Endianness};

use crate::journal::Batch;
use crate::roster::Roster;

pub struct Capture<W: Write> {
    writer: PcapNgWriter<W>,
    roster: Roster,
}

impl<W: Write> Capture<W> {
    pub fn new(out: W, roster: Roster) -> io::Result<Self> {
        // Not the machine's own byte order, so that a run gives the same file everywhere.
        let mut writer =
            PcapNgWriter::with_endianness(out, Endianness::Little).map_err(io_error)?;
        let interface = InterfaceDescriptionBlock {
            linktype: DataLink::IEEE802_15_4,
            snaplen: MAX_FRAME_BYTES as u32,
            options: vec![InterfaceDescriptionOption::IfTsResol(InterfaceTsResolution::NANO)],
        };
        writer.write_pcapng_block(interface).map_err(io_error)?;
        Ok(Self { writer, roster })
    }

    /// Writes the transmissions in every region's batch for one checkpoint. Each starts one
    /// turnaround after it was committed, so none of a later checkpoint's can start before these.
    pub fn absorb(&mut self, batches: &[Batch]) -> io::Result<()> {
        let mut transmissions: Vec<_> = batches.iter().flat_map(|it| &it.transmissions).collect();
        transmissions.sort_by_key(|transmission| (transmission.start, transmission.sender));
        transmissions.into_iter().try_for_each(|transmission| self.write(transmission))
    }

    pub fn write(&mut self, transmission: &Transmission) -> io::Result<()> {
        let (bytes, act) = match &transmission.payload {
            Payload::Data(outgoing) => (outgoing.frame.encode(), outgoing.act),
            Payload::Ack { sequence, .. } => (encode_ack(*sequence), None),
        };
        let comment = act.map(|act| {
            let text = self.comment(act, transmission.sender);
            EnhancedPacketOption::Common(CommonOption::Comment(text.into()))
        });
        let packet = EnhancedPacketBlock {
            interface_id: 0,
            timestamp: Duration::from_nanos(transmission.start.as_nanos()),
            original_len: bytes.len() as u32,
            data: bytes.into(),
            options: comment.into_iter().collect(),
        };
        self.writer.write_pcapng_block(packet).map(drop).map_err(io_error)
    }

    pub fn into_inner(self) -> W {
        self.writer.into_inner()
    }

    fn comment(&self, act: Act, sender: RadioId) -> String {
        let act = match act {
            Act::FalseAddress => "false address",
            Act::FalseRoute => "false route",
            Act::FalseReport => "false report",
            Act::FloodHello => "flood hello",
            Act::Tunnelled => "tunnelled",
        };
        let attacker = self.roster.attackers.iter().find(|it| it.radios.contains(&sender));
        let kind = attacker.map_or("unknown", |attacker| &attacker.kind);
        format!("hostile: {act}; attack: {kind}; sender: {}", self.roster.describe(sender))
    }
}

fn io_error(error: PcapNgWriteError) -> io::Error {
    match error {
        PcapNgWriteError::Io(error) => error,
        error => io::Error::other(error),
    }
}
