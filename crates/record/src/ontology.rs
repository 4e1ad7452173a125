//! `ontology.ttl`: the base's last ontology, as OWL in Turtle.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use motewatch_mote::ids::Role;
use motewatch_mote::rounds::{Concept, Slice};
use oxrdf::vocab::{rdf, rdfs, xsd};
use oxrdf::{Literal, NamedNode, Term, Triple};
use oxttl::TurtleSerializer;

use crate::nodes::NodeRow;

pub const ONTOLOGY: &str = "ontology.ttl";
/// The classes and properties.
const VOCABULARY: &str = include_str!("ontology.ttl");
const NAMESPACE: &str = "urn:motewatch:ontology#";

#[derive(Default)]
struct Graph(Vec<Triple>);

/// Motes are named by their addresses, and labelled with their ids in `nodes`.
pub fn write_ontology(
    slices: &[Slice],
    nodes: &[NodeRow],
    mut out: impl io::Write,
) -> io::Result<()> {
    let mut graph = Graph::default();
    graph.state("network", rdf::TYPE, name("Domain"));
    let sizes = slices.iter().flat_map(|slice| &slice.concepts).map(|it| it.sensing);
    for bytes in sizes.filter(|&it| it > 0).collect::<BTreeSet<_>>() {
        graph.part(&category(bytes), "Category");
    }
    for sink in nodes.iter().filter(|node| node.role == "sink") {
        graph.part(&format!("mote-{}", sink.address), "BaseStation");
        graph.state(&format!("mote-{}", sink.address), rdfs::LABEL, Literal::from(&*sink.id));
    }
    let ids: BTreeMap<_, _> = nodes.iter().map(|node| (&*node.address, &*node.id)).collect();
    slices.iter().for_each(|slice| graph.describe(slice, &ids));

    // A relation near a border is in the slices on both sides of it.
    graph.0.sort_by_cached_key(Triple::to_string);
    graph.0.dedup();
    out.write_all(VOCABULARY.as_bytes())?;
    let serializer = TurtleSerializer::new()
        .with_prefix("", NAMESPACE)
        .and_then(|it| it.with_prefix("rdfs", "http://www.w3.org/2000/01/rdf-schema#"))
        .map_err(io::Error::other)?;
    let mut turtle = serializer.for_writer(out);
    graph.0.iter().try_for_each(|triple| turtle.serialize_triple(triple))?;
    turtle.finish().map(drop)
}

impl Graph {
    fn describe(&mut self, slice: &Slice, ids: &BTreeMap<&str, &str>) {
        let mote = |place: u16| format!("mote-{}", slice.concepts[usize::from(place)].address);
        let Some(head) = slice.concepts.first() else { return };
        let cluster = format!("cluster-{}", head.address);
        self.part(&cluster, "Cluster");
        for (concept, place) in slice.concepts.iter().zip(0..) {
            if usize::from(place) >= slice.members {
                self.state(&mote(place), name("borders"), name(&cluster));
                continue;
            }
            self.state(&mote(place), name("inCluster"), name(&cluster));
            self.attributes(&mote(place), concept, ids);
            if let Some((patrol, membership)) = concept.patrol {
                self.state(&mote(place), name("belongsTo"), name(&mote(patrol)));
                self.state(&mote(place), name("membership"), share(membership));
            }
        }
        for (relation, pairs) in [("equal", &slice.equals), ("sibling", &slice.siblings)] {
            for (one, other) in pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
                self.state(&mote(one), name(relation), name(&mote(other)));
            }
        }
    }

    fn attributes(&mut self, mote: &str, concept: &Concept, ids: &BTreeMap<&str, &str>) {
        let (address, class) = (concept.address.to_string(), class_of(concept.role));
        self.state(mote, rdf::TYPE, name(class));
        if let Some(&id) = ids.get(&*address) {
            self.state(mote, rdfs::LABEL, Literal::from(id));
        }
        self.state(mote, name("address"), Literal::from(address));
        self.state(mote, name("energy"), share(concept.energy));
        self.state(mote, name("hops"), Literal::from(i64::from(concept.hops)));
        if concept.sensing > 0 {
            self.state(mote, name("senses"), name(&category(concept.sensing)));
        }
        if concept.role == Role::Patrol || concept.patrol.is_some() {
            self.state(mote, name("similarity"), share(concept.similarity));
        }
    }

    fn part(&mut self, subject: &str, class: &str) {
        self.state(subject, rdf::TYPE, name(class));
        self.state(subject, name("partOf"), name("network"));
    }

    fn state(&mut self, subject: &str, predicate: impl Into<NamedNode>, object: impl Into<Term>) {
        self.0.push(Triple::new(name(subject), predicate, object));
    }
}

const fn class_of(role: Role) -> &'static str {
    match role {
        Role::Head => "ClusterHead",
        Role::Patrol => "PatrolNode",
        Role::Sensor => "SensorNode",
    }
}

fn category(bytes: u8) -> String {
    format!("readings-of-{bytes}-bytes")
}

fn name(local: &str) -> NamedNode {
    NamedNode::new_unchecked(format!("{NAMESPACE}{local}"))
}

fn share(percent: u8) -> Literal {
    Literal::new_typed_literal(format!("{}.{:02}", percent / 100, percent % 100), xsd::DECIMAL)
}
