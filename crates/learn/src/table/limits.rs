//! How large a table may be.

pub(crate) const MAX_COLUMNS: usize = 2_000;
pub(crate) const MAX_CLASSES: usize = 100;
/// A column with more different words than this is taken for an identifier.
pub(crate) const MAX_SYMBOLS: usize = 1_000;
const MAX_ROWS: u64 = 50_000_000;
/// Rows times features, at four bytes each.
const MAX_VALUES: u64 = 1_000_000_000;
pub(super) const MAX_LINE_BYTES: u64 = 1_000_000;
/// KDD-99, which repeats itself far more than most tables do, unpacks to 35 times its size.
const MAX_EXPANSION: u64 = 200;
/// So that no small file is refused for being repetitive.
const FREE_BYTES: u64 = 64_000_000;

pub(super) fn check_columns(columns: usize) -> Result<(), String> {
    if columns > MAX_COLUMNS {
        return Err(format!("it has more than the limit of {MAX_COLUMNS} columns"));
    }
    Ok(())
}

pub(super) fn check_rows(rows: u64, features: usize) -> Result<(), String> {
    if rows > MAX_ROWS || rows * features as u64 > MAX_VALUES {
        return Err(format!(
            "the table is over the limit of {MAX_ROWS} rows or {MAX_VALUES} values: use a sample"
        ));
    }
    Ok(())
}

pub(super) fn check_expansion(packed: u64, unpacked: u64) -> Result<(), String> {
    if unpacked.saturating_sub(FREE_BYTES) / MAX_EXPANSION > packed {
        return Err(format!(
            "it unpacks to more than the limit of {MAX_EXPANSION} times its size: if that is as it \
             should be, save it uncompressed"
        ));
    }
    Ok(())
}

pub(super) fn line_too_long(number: u64) -> String {
    format!("line {number} is over the limit of {MAX_LINE_BYTES} bytes")
}
