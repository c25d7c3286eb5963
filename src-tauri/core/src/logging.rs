//! Sends `tracing` output to a daily file in `logs/`, opened only when there is something to write.

use std::io::Write;
use std::sync::OnceLock;

use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::fmt::MakeWriter;

use crate::home::Home;

const KEPT_DAYS: usize = 7;

pub fn start(home: &Home) {
    let level = std::env::var("CAPDECK_LOG").ok().and_then(|level| level.parse().ok());
    let _ = tracing_subscriber::fmt()
        .with_max_level(level.unwrap_or(tracing::Level::WARN))
        .with_writer(LazyFile { home: home.clone(), file: OnceLock::new() })
        .try_init();
}

struct LazyFile {
    home: Home,
    file: OnceLock<Option<RollingFileAppender>>,
}

impl<'a> MakeWriter<'a> for LazyFile {
    type Writer = Box<dyn Write + 'a>;

    fn make_writer(&'a self) -> Self::Writer {
        let file = self.file.get_or_init(|| {
            let daily = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(KEPT_DAYS);
            daily.filename_prefix("capdeck").filename_suffix("log").build(self.home.logs()).ok()
        });
        match file {
            Some(file) => Box::new(file.make_writer()),
            None => Box::new(std::io::sink()),
        }
    }
}
