use proptest::prelude::*;

use crate::{LAID_OUT, assert_refused, load_with, seeded};

/// Each mote as `id:x,y,z`, with a star if it is a sink.
#[track_caller]
pub(crate) fn read(layout: impl AsRef<[u8]>, overrides: &[&str]) -> String {
    let scenario = load_with(LAID_OUT, layout.as_ref(), overrides);
    let shown = String::from_utf8_lossy(layout.as_ref());
    let motes = scenario.unwrap_or_else(|error| panic!("{error}\nin\n{shown}")).plan.motes;
    let described = motes.iter().map(|mote| {
        let (at, star) = (mote.position, if mote.is_sink { "*" } else { "" });
        format!("{}{star}:{},{},{}", mote.id, at.x, at.y, at.z)
    });
    described.collect::<Vec<_>>().join(" ")
}

pub(crate) const TWO_MOTES: &str = "1*:1.5,2,0 2:-3,4.25,0";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for layout in [
        "id,x,y\n1,1.5,2\n2,-3,4.25\n",
        "1,1.5,2\r\n2,-3,4.25",
        "1 1.5 2\r2 -3 4.25\r",
        "  1   1.5\t 2  # the sink\n\n  2  -3  4.25\n",
        "1 1,5 2\n2 -3 4,25\n",
        "1\t1.5\t2\tsink\n2\t-3\t4.25\n",
        "sep=;\nID;X;Y;\n1;1,5;2;\n;;;\n2;\u{2212}3;4,25;\n",
        "\u{feff}\"Node ID\", \"X (m)\", \"Y (m)\"\n\
         \"1\", \"1.5\", \"2\"\n\"2\", \"-3\", \"4.25\"\n",
        "id,x,y\n1,\"1,5\",2\n2,-3,\"4,25\"\n",
        "Note,pos_y,mote,Position X [m]\n\"a, \"\"b\"\"\nc\",2,1,1.5\n,4.25,2,-3\n",
        "id x (cm) y (km)\n1 150 0.002\n2 -300 0.00425\n",
        "id,x,y\n,cm,(mm)\n1,150,2000\n2,-300,4250\n",
        "Orchard, x and y in metres,\nSurveyed 2024,,\n\nid,x,y\n1,1.5,2\n# moved\n2,-3,4.25\n",
        "Lab layout 2004\n1 1.5 2\n2 -3 4.25\n",
        "# x and y are in metres\n1 1.5 2\n2 -3 4.25\n",
        "# y x id\n2 1.5 1\n4.25 -3 2\n",
        "```csv\nid,x,y\n1.0,1.5,2\n2.0,-3,4.25\n```\n",
        "#,x,y\n1,1.5,2\n2,-3,4.25\n",
        ",name,id,x,y,role\n0,b,2,-3,4.25,Sensor\n1,a,1,1.5,2,Base Station\n",
        "id|x|y|is_sink\n2|-3|4.25|FALSE\n1|1.5|2|TRUE\n",
    ] {
        assert_eq!(read(layout, &[]), TWO_MOTES, "{layout}");
    }
}

#[test]
fn utf_16_and_stray_bytes_outside_the_ids_are_read() {
    let text = "\u{feff}id\tx\ty\r\n1\t1.5\t2\r\n2\t-3\t4.25\r\n";
    assert_eq!(
        read(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), &[]),
        TWO_MOTES
    );
    assert_eq!(read(b"id,x,y,note\n1,1.5,2,caf\xe9\n2,-3,4.25,a\0b\n", &[]), TWO_MOTES);
    let latin_id = load_with(LAID_OUT, b"id,x,y\nb,0,0\ncaf\xe9,1,1\n", &[]);
    assert_refused(latin_id, &["motes.csv:3:", "UTF-8"]);
}

#[test]
fn columns_without_a_header_are_told_by_their_number() {
    assert_eq!(read("5 6\n7 8\n", &[]), "0*:5,6,0 1:7,8,0");
    assert_eq!(read("0.5 6 1\n7.5 8 2\n", &[]), "0*:0.5,6,1 1:7.5,8,2");
    assert_eq!(read("4 5 6 1\n9 7 8 2\n", &[]), "4*:5,6,1 9:7,8,2");
}

#[test]
fn numbers_are_sorted_and_names_are_not_and_the_first_in_the_file_is_the_sink() {
    assert_eq!(read("10 0 0\n9 1 0\n51 2 0\n", &[]), "9:1,0,0 10*:0,0,0 51:2,0,0");
    assert_eq!(read("oak 0 0\nash 1 0\n", &[]), "oak*:0,0,0 ash:1,0,0");
}

#[test]
fn sink_ids_take_numbers_names_and_any_spelling_of_an_eui_64() {
    let layout = "id,x,y,role\n007,0,0,\nash,1,0,\n02-00-00-00-00-00-00-0a,2,0,\noak,3,0,sink\n";
    assert_eq!(
        read(layout, &["field.sink_ids=[7, ash, 02:00:00:00:00:00:00:0A]"]),
        "007*:0,0,0 ash*:1,0,0 02-00-00-00-00-00-00-0a*:2,0,0 oak:3,0,0"
    );
    let misspelt = load_with(LAID_OUT, layout.as_bytes(), &["field.sink_ids=[oka]"]);
    assert_refused(misspelt, &["did you mean `oak`?"]);
}

#[test]
fn what_is_wrong_or_unclear_is_refused_at_its_line() {
    for (layout, line, phrase) in [
        ("id,x,y\n1,0,0\n\n2,0,0\n01,5,5\n", 5, "line 2 has it too"),
        ("id,x,y\r\n1,0,0\r\n2,NaN,0\r\n", 3, "for x, not `NaN`"),
        ("1 0 0\r2 5 inf\r", 2, "for y, not `inf`"),
        ("id,x,y\n1,abc,0\n2,0,0\n", 2, "not `abc`"),
        ("1 abc 0\n2 0 0\n3 1 1\n", 1, "cannot tell"),
        ("id,x,y\n1,0,0\n2,5\n", 3, "no y"),
        ("id,x,y\n1,0,0\n,5,5\n", 3, "no id"),
        ("id,x,y\n1,0,0\n2,1e12,5\n", 3, "out of range"),
        ("id,x,y\n1,0,0\n2,1,5,2,5\n", 3, "has 5 cells"),
        ("x,y\n0,0\n#N/A,1\n", 3, "`#N/A`"),
        ("id,x,y\n1,0,0\n2,\"1,234\",5\n", 3, "decimals or thousands"),
        ("id;x;y\n1;1.234;0\n2;1,5;5\n", 3, "line 2 has a point"),
        ("id,x,y,note\n1,0,0,\"open\n2,1,1,\n3,2,2,\n", 2, "never closed"),
        ("id,x,y,role\n1,0,0,snik\n2,1,1,\n", 2, "did you mean `sink`?"),
        ("1 0 0\n# a \"5\n2 1 1\n# a 7\"\n3 2 2\n", 2, "never closed"),
        ("x,y,battery (%)\n0,0,85\n1,1,90\n", 1, "is in joules"),
        (&format!("id,x,y\n{},0,0\n", "a".repeat(251)), 2, "longer than 250"),
        (&format!("x,y\n0,0\n{}", ",\"\n\"".repeat(20_000)), 3, "longer than 65,536"),
        ("id,x,y,X\n1,0,0,0\n", 1, "both `x` and `X`"),
        ("id,x (px),y (px)\n1,0,0\n", 1, "unknown unit"),
        ("id lat lon\n1 48.1 2.3\n2 148.2 2.3\n", 3, "latitude or longitude is out of range"),
        ("id lat lon\n1 48.1 2.3\n2 48.1 2.4\n3 0 0\n", 4, "over 500 km"),
        ("id,x,y\n1,0,0\n2,1,1\nTotal,1,1\n", 4, "a summary"),
        ("a,b,c\n1,0,0\n2,1,1\n", 1, "cannot tell"),
        ("ash,0,0\nid,x,y\noak,1,1\n", 1, "above the header"),
        ("0.0 0.0 0.0\n1.0 5.0 0.0\n", 1, "cannot tell"),
        ("1 0 0\n2 1 1 1\n", 2, "cannot tell"),
        ("1 0 0 0 0\n2 1 1 1 1\n", 1, "cannot tell"),
        ("<simconf>\n</simconf>\n", 1, "not a Cooja simulation"),
        ("Dear reader\n", 1, "not a table"),
        (&format!("1 0 0\n{}", "é,".repeat(30_000)), 2, "longer than"),
    ] {
        let place = format!("motes.csv:{line}:");
        assert_refused(load_with(LAID_OUT, layout.as_bytes(), &[]), &[&place, phrase]);
    }
}

#[test]
fn a_column_sets_its_own_rows_mote_and_is_blamed_at_that_row() {
    let layout = "id,x,y,interval (s),hardware\n3,0,0,,\n2,1,0,2.5,\n1,2,0,5 s,\n";
    let motes = load_with(LAID_OUT, layout.as_bytes(), &[]).unwrap().plan.motes;
    assert_eq!([0, 1].map(|mote| motes[mote].flows[0].interval.as_secs()), [5.0, 2.5]);
    let unknown = load_with(LAID_OUT, layout.replace("2.5,", "2.5,z1").as_bytes(), &[]);
    assert_refused(unknown, &["motes.csv:3", "unknown hardware"]);
}

#[test]
fn a_layout_needs_a_mote_besides_its_sinks() {
    for (layout, phrase) in [("", "no motes"), ("id,x,y\n", "no motes"), ("1 0 0\n", "is a sink")] {
        assert_refused(load_with(LAID_OUT, layout.as_bytes(), &[]), &[phrase]);
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_jumble_is_read_or_refused_by_name(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "id,x,y\n", "x y", "1,2,3\n", "4 5 6\n", "7", "0.5", "nan", "sink", "é", "(m)", "m",
            ",", ";", "\t", " ", "\u{a0}", "\"", "'", "#", "\n", "\r", "\0", "\u{feff}",
        ]), 0..16),
    ) {
        match load_with(LAID_OUT, pieces.concat().as_bytes(), &[]) {
            Ok(scenario) => prop_assert!(scenario.survey.nodes > scenario.survey.sinks),
            Err(message) => prop_assert!(message.contains("motes.csv"), "{}", message),
        }
    }
}
