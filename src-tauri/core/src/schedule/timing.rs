//! When a job is due. The clock and the time zone are arguments, so that tests can move them.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Result};

/// A cron run may start at any moment of its minute. Later than that it is missed, and not made up.
const GRACE_MS: i64 = 59_999;
/// As in classic cron, a clock set back by more than this was wrong, and what it saw does not count.
const CORRECTION_MS: i64 = 3 * 3_600_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    /// Five fields, in local time.
    Cron(String),
    IntervalSeconds(u32),
}

#[derive(Clone)]
pub(super) struct Now {
    pub ms: i64,
    pub zone: TimeZone,
}

impl Now {
    pub fn system() -> Self {
        Self { ms: Timestamp::now().as_millisecond(), zone: TimeZone::system() }
    }

    fn local(&self, ms: i64) -> Option<ZonedDateTime> {
        Some(Timestamp::from_second(ms.div_euclid(1000)).ok()?.to_zoned_datetime(self.zone.clone()))
    }
}

fn parse(pattern: &str) -> Result<Cron> {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    let parser = parser.dom_and_dow(true).fixed_time_rule(FixedTimeRule::NoWildcard).build();
    parser.parse(pattern).map_err(|error| {
        Error::invalid(format!(
            "\"{pattern}\" is not a cron pattern: {}. Give minute, hour, day, month and weekday, such as \"30 9 * * 1-5\".",
            error.to_string().trim_end_matches('.')
        ))
    })
}

impl Timing {
    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::IntervalSeconds(0) => Err(Error::invalid("An interval is at least 1 second.")),
            Self::IntervalSeconds(_) => Ok(()),
            Self::Cron(pattern) => parse(pattern).and_then(|_| {
                let never = || Error::invalid(format!("\"{pattern}\" never comes. Check its day and month."));
                self.next(None, &Now::system()).map(drop).ok_or_else(never)
            }),
        }
    }

    /// The mark of a job that starts or resumes now. An interval has none, so that it fires at once.
    pub(super) fn first_mark(&self, now: &Now) -> Option<i64> {
        matches!(self, Self::Cron(_)).then_some(now.ms)
    }

    /// Unix milliseconds of the first run after `mark`, the last start. Not after `now` means due.
    pub(super) fn next(&self, mark: Option<i64>, now: &Now) -> Option<i64> {
        match self {
            Self::IntervalSeconds(seconds) => {
                Some(mark.map_or(now.ms, |mark| now.ms.max(mark.min(now.ms) + i64::from(*seconds) * 1000)))
            }
            Self::Cron(pattern) => {
                let mark = mark.filter(|mark| *mark <= now.ms + CORRECTION_MS).unwrap_or(i64::MIN);
                let after = now.local(mark.max(now.ms - GRACE_MS - 1))?;
                let next = parse(pattern).ok()?.find_next_occurrence(&after, false).ok()?;
                Some(next.timestamp().as_millisecond())
            }
        }
    }

    /// Moves the mark as the clock demands, and says whether a run starts now.
    pub(super) fn advance(&self, mark: &mut Option<i64>, now: &Now) -> bool {
        let is_due = self.next(*mark, now).is_some_and(|next| next <= now.ms);
        let was_set_back = matches!(self, Self::IntervalSeconds(_)) && *mark > Some(now.ms);
        if is_due || was_set_back {
            *mark = Some(now.ms);
        }
        is_due
    }

    /// Such as "Every 5 minutes".
    pub fn describe(&self) -> String {
        match self {
            Self::Cron(pattern) => {
                parse(pattern).map_or(pattern.clone(), |cron| cron.describe().trim_end_matches('.').into())
            }
            Self::IntervalSeconds(seconds) => {
                let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
                let (size, unit) =
                    units.into_iter().find(|(size, _)| seconds % size == 0).unwrap_or((1, "second"));
                match seconds / size {
                    1 => format!("Every {unit}"),
                    count => format!("Every {count} {unit}s"),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Central Europe: 02:00 becomes 03:00 on 28 March 2027, and 03:00 becomes 02:00 on 31 October.
    const ZONE: &str = "CET-1CEST,M3.5.0,M10.5.0/3";

    /// The local times of the runs, while the clock passes through each stretch in steps of 13 seconds.
    fn runs(timing: Timing, stretches: &[(&str, &str)]) -> Vec<String> {
        let ms = |time: &str| time.parse::<Timestamp>().unwrap().as_millisecond();
        let at = |ms| Now { ms, zone: TimeZone::posix(ZONE).unwrap() };
        let mut mark = timing.first_mark(&at(ms(stretches[0].0)));
        let moments = stretches.iter().flat_map(|(from, to)| (ms(from)..ms(to)).step_by(13_000)).map(at);
        let started = moments.filter(|now| timing.advance(&mut mark, now));
        started.map(|now| now.local(now.ms).unwrap().strftime("%d %H:%M%z").to_string()).collect()
    }

    fn cron(pattern: &str) -> Timing {
        Timing::Cron(pattern.into())
    }

    #[test]
    fn a_time_that_summer_skips_runs_once_after_the_gap() {
        let night = [("2027-03-28T00:00+01", "2027-03-28T05:00+02")];
        assert_eq!(runs(cron("30 2 * * *"), &night), ["28 03:00+0200"]);
        assert_eq!(runs(cron("30 2,4 * * *"), &night), ["28 03:00+0200", "28 04:30+0200"]);
    }

    #[test]
    fn a_time_that_winter_repeats_runs_once_and_an_hourly_job_keeps_its_pace() {
        let night = [("2027-10-31T01:45+02", "2027-10-31T03:45+01")];
        assert_eq!(runs(cron("30 2 * * *"), &night), ["31 02:30+0200"]);
        assert_eq!(runs(cron("30 2,14 * * *"), &night), ["31 02:30+0200"]);
        assert_eq!(runs(cron("30 * * * *"), &night), ["31 02:30+0200", "31 02:30+0100", "31 03:30+0100"]);
        assert_eq!(runs(Timing::IntervalSeconds(3600), &night).len(), 3);
    }

    #[test]
    fn after_sleep_nothing_is_made_up() {
        let day =
            [("2027-01-04T08:55+01", "2027-01-04T09:05+01"), ("2027-01-04T13:30+01", "2027-01-04T14:05+01")];
        assert_eq!(runs(cron("0 * * * *"), &day), ["04 09:00+0100", "04 14:00+0100"]);
        assert_eq!(runs(Timing::IntervalSeconds(3600), &day), ["04 08:55+0100", "04 13:30+0100"]);
    }

    #[test]
    fn waking_within_the_minute_still_runs_it() {
        let nap = |wake| [("2027-01-04T08:00+01", "2027-01-04T08:01+01"), (wake, "2027-01-04T09:05+01")];
        assert_eq!(runs(cron("0 9 * * *"), &nap("2027-01-04T09:00:59.9+01")).len(), 1);
        assert_eq!(runs(cron("0 9 * * *"), &nap("2027-01-04T09:01+01")).len(), 0);
    }

    #[test]
    fn a_clock_set_back_repeats_no_run_and_stalls_no_interval() {
        let twice =
            [("2027-01-04T08:55+01", "2027-01-04T09:05+01"), ("2027-01-04T08:00+01", "2027-01-04T09:05+01")];
        assert_eq!(runs(cron("0 9 * * *"), &twice), ["04 09:00+0100"]);
        assert_eq!(runs(Timing::IntervalSeconds(2400), &twice), ["04 08:55+0100", "04 08:40+0100"]);
    }

    #[test]
    fn a_clock_that_was_years_ahead_silences_nothing() {
        let mended =
            [("2031-01-09T08:55+01", "2031-01-09T09:05+01"), ("2027-01-04T08:55+01", "2027-01-04T09:05+01")];
        assert_eq!(runs(cron("0 9 * * *"), &mended), ["09 09:00+0100", "04 09:00+0100"]);
    }

    #[test]
    fn day_and_weekday_must_both_match() {
        let now = Now {
            ms: "2027-01-01T00:00Z".parse::<Timestamp>().unwrap().as_millisecond(),
            zone: TimeZone::UTC,
        };
        let next = cron("0 0 13 * 5").next(None, &now).unwrap();
        assert_eq!(Timestamp::from_millisecond(next).unwrap().to_string(), "2027-08-13T00:00:00Z");
    }
}
