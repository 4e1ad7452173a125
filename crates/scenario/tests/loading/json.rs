use crate::assert_refused;
use crate::imports::{assert_refused_at, import};
use crate::layouts::{TWO_MOTES, read};

pub(crate) const WRAPPED: &str = r#"{"name": "lab", "size": [9, 9], "links": [[1, 2]], "nodes": [
    {"id": 2, "pos": [-3, 4.25]},
    {"id": 1, "pos": [1.5, 2], "role": "sink"}]}"#;

#[test]
fn json_reads_the_same_in_every_shape() {
    for layout in [
        WRAPPED,
        r#"[{"id":1,"x":1.5,"y":2},{"Y":"4.25","x":" -3","id":"2","z":null}]"#,
        r#"{"version":3,"1":{"x":1.5,"y":2},"2":{"x":-3,"y":4.25}}"#,
        r#"{ "sink" : 1 , "nodes" : { "\u0032" : [ -3 , 4.25 ] , "1" : [ 1.5 , 2 ] } }"#,
        r#"{"nodes":[{"id":2,"x":-3,"y":4.25},{"id":1,"x":1.5,"y":2}],"sink_ids":["1"]}"#,
        r#"{"site":{"positions":{"1":[1.5,2],"2":[-3,4.25,0]}}}"#,
        r#"{"motes":[{"id":2,"position":{"x":-3,"y":4.25}}],"sink":{"id":1,"x":1.5,"y":2}}"#,
        "{\"node_id\":1,\"x_cm\":150,\"y\":2}\n{\"node_id\":2,\"x_cm\":-300,\"y\":4.25}\n",
    ] {
        assert_eq!(read(layout, &[]), TWO_MOTES, "{layout}");
    }
}

#[test]
fn motes_without_ids_are_given_some() {
    assert_eq!(read("[[5, 6], [7, 8]]", &[]), "0*:5,6,0 1:7,8,0");
    assert_eq!(read(r#"[{"mac":"1","x":5,"y":6},{"x":7,"y":8}]"#, &[]), "1*:5,6,0 unnamed-1:7,8,0");
}

#[test]
fn a_list_of_two_sinks_is_not_a_place() {
    let layout = r#"{"sinks": [1, 2], "nodes": [[0, 0], [5, 0], [9, 0]]}"#;
    assert_eq!(read(layout, &[]), "0:0,0,0 1*:5,0,0 2*:9,0,0");
    assert_refused_at(&layout.replace("2]", "\n7]"), 2, "the sink `7` is none of the motes");
}

#[test]
fn one_sink_may_be_named_in_a_list_or_alone() {
    for sink in [r#""sink": [1]"#, r#""sink_id": [1]"#, r#""sink_ids": 1"#] {
        let layout = format!(r#"{{{sink}, "nodes": [[0, 0], [5, 0]]}}"#);
        assert_eq!(read(&layout, &[]), "0:0,0,0 1*:5,0,0", "{layout}");
    }
}

#[test]
fn columns_and_endless_keys_are_not_taken_for_motes() {
    assert_refused(import(r#"{"x": [0, 5, 9], "y": [1, 1, 1]}"#, &[]), &["columns, not motes"]);
    assert_refused(
        import(r#"{"lat": [45.1, 45.2], "lon": [5.7, 5.8]}"#, &[]),
        &["columns, not motes"],
    );
    assert_eq!(read(r#"{"x": {"x": 1, "y": 2}, "y": {"x": 3, "y": 4}}"#, &[]), "x*:1,2,0 y:3,4,0");
    let keys: String = (0..1_000).map(|key| format!(r#", "k{key}": 0"#)).collect();
    assert_refused(import(format!(r#"[{{"x": 0, "y": 0{keys}}}]"#), &[]), &["1,000 keys"]);
}

#[test]
fn faulty_json_is_refused_at_its_line() {
    for (second, phrase) in [
        (r#"{"id":2,"x":1}"#, "has no y"),
        (r#"{"id":2,"x":"far","y":0}"#, "a number for x"),
        (r#"{"id":1,"x":1,"y":1}"#, "duplicate id"),
        (r#"{"id":2 "x":1}"#, "not valid JSON"),
        ("[2, 5, 5]", "cannot tell"),
    ] {
        assert_refused_at(&format!("[{{\"id\":1,\"x\":0,\"y\":0}},\n{second}]"), 2, phrase);
    }
    assert_refused_at("// the lab\n[[0, 0], [1, 1]]", 1, "no comments");
    assert_refused(import(r#"{"old":[[0,0]],"new":[[1,1]]}"#, &[]), &["both `old` and `new`"]);
}
