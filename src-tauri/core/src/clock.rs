//! Wall-clock time in the units that records use.

pub fn seconds() -> i64 {
    jiff::Timestamp::now().as_second()
}
