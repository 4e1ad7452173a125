use std::io::Write;

use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::NamedTempFile;

use super::*;
use crate::FeatureKind;

const PLAIN: &str = "rate,kind,hops,label\n0.5,udp,3,normal\n1.5,tcp,?,sybil\n2,udp,1,normal\n";

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn training(bytes: impl AsRef<[u8]>) -> Result<Table, Error> {
    read(&[file(bytes)], &Options::default())
}

fn testing(text: &str) -> Result<Table, Error> {
    read_like(&[file(text)], &training(PLAIN).unwrap().schema)
}

fn contents(table: &Table) -> String {
    format!("{:?} {:?}", table.samples.values, table.samples.labels)
}

#[track_caller]
fn assert_plain(table: Result<Table, Error>) {
    let table = table.unwrap();
    assert_eq!(contents(&table), "[0.5, 1.0, 3.0, 1.5, 0.0, NaN, 2.0, 1.0, 1.0] [0, 1, 0]");
    assert_eq!(
        table.samples.features[1].kind,
        FeatureKind::Symbolic(vec!["tcp".into(), "udp".into()])
    );
}

#[track_caller]
fn assert_refused(table: Result<Table, Error>, cause: &str) {
    let message = table.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn every_spelling_of_a_table_gives_the_same_rows() {
    let headless = PLAIN.split_once('\n').unwrap().1;
    for text in [
        PLAIN.to_owned(),
        headless.replace("normal\n", "normal.\n"),
        format!("0,1,2,3\n{headless}"),
        format!("\u{feff}Readings, March\n\n{}", PLAIN.replace('\n', "\r\n")),
        format!("# made by hand\n{PLAIN},,,\n# end\nrate,kind,hops,label\n"),
        PLAIN.replace(',', ";").replace('.', ","),
        headless.replace(',', ";").replace('.', ","),
        PLAIN.replace(',', "\t").replace('?', ""),
        PLAIN.replace(',', " | ").replace('?', "NaN"),
        PLAIN.replace(',', "   "),
        PLAIN.replace(',', ", ").replace("1, normal", "1, Normal"),
        PLAIN.replace('\n', ",\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.trim_end().to_owned(),
    ] {
        assert_plain(training(text));
    }
}

#[test]
fn thousands_are_grouped_only_where_the_file_shows_its_decimal_mark() {
    let read = |cells| training(format!("x;y;label\n{cells};normal\n7;8;sybil\n")).unwrap();
    for cells in ["1,234;0.5", "1.234;0,5", "1 234,0;0,5"] {
        assert_eq!(read(cells).samples.values[..2], [1234.0, 0.5]);
    }
    assert!(read("1,234;5").warnings[0].contains("`1,234`"));
}

#[test]
fn a_minus_sign_is_read_and_other_dressed_numbers_are_reported() {
    let read = |[a, b]: [&str; 2]| training(format!("x;label\n{a};normal\n{b};sybil\n")).unwrap();
    assert_eq!(read(["\u{2212}71,5", "\u{2212}3"]).samples.values, [-71.5, -3.0]);
    for cells in [["(71.5)", "(3)"], ["71.5-", "3-"], ["-71 dBm", "-3 dBm"], ["5%", "7%"]] {
        assert!(read(cells).warnings[0].contains("is not a plain number"), "{cells:?}");
    }
    assert_eq!(read(["S0", "S1"]).warnings, [""; 0]);
}

#[test]
fn symbols_that_differ_only_in_case_are_reported() {
    let respelt = PLAIN.replacen("udp", "UDP", 1);
    assert!(training(&respelt).unwrap().warnings[0].contains("`UDP` and `udp`"));
    assert!(testing(&respelt).unwrap().warnings[0].contains("`udp` and `UDP`"));
}

#[test]
fn a_fault_is_put_on_its_own_line_whatever_ends_the_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let table = |rest: &str| training(format!("{PLAIN}{rest}").replace('\n', end));
        assert_refused(table("\n\n1,udp"), "line 7 has 2 cells");
        assert_refused(table("1,\"u\ndp\",1,normal\n\n1,\"u\ndp\"\n"), "line 8 has 2 cells");
        let unclosed = table("1,udp,1,\"sybil\n2,udp,1,normal\n");
        assert_refused(unclosed, "line 5: the label column `label` has a line break");
        assert_plain(training(ARFF.replace('\n', end)));
    }
}

#[test]
fn tables_past_the_limits_are_refused() {
    let endless = "7".repeat(2_000_000);
    assert_refused(training(format!("{PLAIN}{endless}")), "line 5 is over the limit");
    assert_refused(training(format!("{ARFF}{endless}")), "line 11 is over the limit");
    assert_refused(training("1,".repeat(1_000_000)), "limit of 2000 columns");
    let attributes = "@attribute x real\n".repeat(3_000);
    assert_refused(training(format!("@relation r\n{attributes}")), "limit of 2000 columns");
    let classes: String = (0..200).map(|class| format!("1,udp,1,c{class}\n")).collect();
    assert_refused(training(format!("{PLAIN}{classes}")), "over 100 classes");
    let comment = gzip(&format!("%{}\n", " ".repeat(900_000)));
    assert_refused(training([gzip(ARFF), comment.repeat(200)].concat()), "200 times its size");
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn gzip_is_unpacked_and_a_cut_file_is_refused() {
    let packed = gzip(PLAIN);
    assert_plain(training(&packed));
    assert_refused(training(&packed[..packed.len() - 12]), "cannot read");
}

const ARFF: &str = "% note\n@RELATION r\n@attribute 'the rate' real\n@attribute kind{ 'udp', tcp }\n\
                    @attribute hops numeric\n@attribute class {normal, 'a, b'}\n@data\n\
                    0.5,'udp',3,normal\n1.5, tcp, ?, 'a, b', {2}\n{0 2, 2 1}\n";

#[test]
fn arff_rows_may_be_quoted_weighted_or_sparse() {
    assert_plain(training(ARFF));
    assert_eq!(training(ARFF).unwrap().samples.classes, ["normal", "a, b"]);
    assert_refused(training(ARFF.replace("2 1}", "9 1}")), "line 10");
}

/// The rows of [`PLAIN`], `copies` times over in each of `groups` groups.
fn parquet_file(groups: usize, copies: usize) -> Vec<u8> {
    use ::parquet::data_type::{ByteArrayType, DataType, DoubleType, Int64Type};
    use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};

    fn put<T: DataType>(
        group: &mut SerializedRowGroupWriter<Vec<u8>>,
        values: &[T::T],
        present: Option<&[i16]>,
        copies: usize,
    ) {
        let mut column = group.next_column().unwrap().unwrap();
        for _ in 0..copies {
            column.typed::<T>().write_batch(values, present, None).unwrap();
        }
        column.close().unwrap();
    }
    let schema = "message m { required double rate; required binary kind (UTF8); \
                  optional int64 hops; required binary label (UTF8); }";
    let schema = ::parquet::schema::parser::parse_message_type(schema).unwrap();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    for _ in 0..groups {
        let mut group = writer.next_row_group().unwrap();
        put::<DoubleType>(&mut group, &[0.5, 1.5, 2.0], None, copies);
        put::<ByteArrayType>(&mut group, &["udp", "tcp", "udp"].map(Into::into), None, copies);
        put::<Int64Type>(&mut group, &[3, 1], Some(&[1, 0, 1]), copies);
        let labels = ["normal", "sybil", "normal"].map(Into::into);
        put::<ByteArrayType>(&mut group, &labels, None, copies);
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

#[test]
fn parquet_gives_the_same_rows_across_batches_and_groups() {
    let bytes = parquet_file(1, 1);
    assert_plain(training(&bytes));
    assert_refused(training(&bytes[..bytes.len() / 2]), "cannot read");
    let long = training(parquet_file(2, 1_000)).unwrap();
    assert!(contents(&long) == contents(&training(PLAIN.repeat(2_000)).unwrap()));
}

#[test]
fn options_choose_the_label_the_normal_class_and_the_features() {
    let text = "meta_run,verdict,id,x,y\n1,fine,7,1,2\n1,a,8,3,4\n1,b,9,5,6\n";
    let options = Options {
        label: Some("2".into()),
        normal: Some("fine".into()),
        ignore: vec!["id".into()],
        binary: true,
    };
    let table = read(&[file(text), file("y,x,verdict\n8,7,fine\n")], &options).unwrap();
    assert_eq!(contents(&table), "[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0] [0, 1, 1, 0]");
    assert_eq!(table.samples.classes, ["normal", "attack"]);
    assert_refused(read(&[file(PLAIN)], &options), "--ignore `id` names no column");
}

#[test]
fn a_label_column_needs_a_normal_class_and_an_attack() {
    assert_refused(training("x,score\n1,0\n2,1\n3,21\n"), "`score` has no normal class");
    assert_refused(training("x,y\n1,normal\n2,normal\n"), "no attack to learn");
    assert_eq!(training("x,y\n5,1.0\n6,0.0\n").unwrap().samples.labels, [1, 0]);
    assert_refused(testing(&PLAIN.replace("normal", "fine")), "no normal class");
}

#[test]
fn unseen_symbols_are_missing_and_unseen_classes_come_last() {
    let table = testing("label,Hops,kind,rate\nflood,1,icmp,2\nnormal,3,udp,4\n").unwrap();
    assert_eq!(contents(&table), "[2.0, NaN, 1.0, 4.0, 1.0, 3.0] [2, 0]");
    assert_eq!(table.samples.classes, ["normal", "sybil", "flood"]);
    assert_eq!(table.warnings.len(), 2);
}

#[test]
fn a_test_file_with_other_columns_is_refused_with_the_cause() {
    assert_refused(testing(&PLAIN.replace("hops", "rank")), "it lacks `hops`; it adds `rank`");
    assert_refused(testing("1,udp,normal\n"), "it has 3 columns, but the training data has 4");
    assert_refused(testing("udp,1,1,normal\nudp,2,2,normal\n"), "`rate` held numbers");
    assert_refused(testing(&format!("{PLAIN}1,udp\n")), "line 5 has 2 cells, not 4");
}

#[test]
fn stray_words_and_identifiers_are_reported() {
    let rows = (0..=MAX_SYMBOLS).map(|row| format!("mote-{row},{row}.5,normal\n"));
    let text = format!("id,x,label\n{}last,\"1,0\",sybil\n", rows.collect::<String>());
    let Table { samples, warnings, .. } = training(text).unwrap();
    assert_eq!(samples.values[..2], [0.5, 1.5]);
    assert!(warnings[0].contains("`id` is left out"));
    assert!(warnings[1].contains("`1,0`") && warnings[1].contains("line 1003"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_table_is_refused_or_read_whole(
        text in prop::sample::select(vec![PLAIN, ARFF]),
        edits in prop::collection::vec((any::<usize>(), "[,;'\"{}\n é#0-9]{0,3}", 0..9usize), 1..5),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (at, new, cut) in edits {
            let at = at % bytes.len();
            bytes.splice(at..(at + cut).min(bytes.len()), new.bytes());
        }
        if let Ok(Table { samples, .. }) = training(bytes) {
            prop_assert_eq!(samples.values.len(), samples.labels.len() * samples.features.len());
        }
    }
}
