//! The live page and its feed.
//!
//! The run only ever replaces the latest recording. Each viewer's stream sends what that viewer
//! lacks whenever its socket can take more, so nothing piles up for a slow one.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::Router;
use axum::response::Html;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::routing::get;
use futures::stream::{self, Stream};
use motewatch_view::{Bookmark, Page, Recording};
use tokio::sync::watch;

use super::{PageOptions, open, open_file};
use crate::signals;

/// At the end, how long viewers have to take the last excerpt and hang up.
const FAREWELL: Duration = Duration::from_secs(2);
/// And how long a browser that was opened for the user has to arrive.
const BROWSER_START: Duration = Duration::from_secs(20);

type Latest = Option<Arc<Recording>>;

pub(crate) struct Live {
    options: PageOptions,
    /// None if the page is not served.
    feed: Option<watch::Sender<Latest>>,
    has_had_viewer: Arc<AtomicBool>,
}

impl Live {
    pub(crate) fn new(options: &PageOptions, listening: bool) -> Self {
        let feed = (listening && !options.no_report).then(|| watch::Sender::new(None));
        Self { options: *options, feed, has_had_viewer: Arc::default() }
    }

    pub(crate) fn routes(&self) -> Router {
        let Some(feed) = self.feed.clone() else { return Router::new() };
        let mut page = Vec::new();
        Page::Live.write(&mut page).expect("memory can be written to");
        let has_had_viewer = self.has_had_viewer.clone();
        let events = move || async move {
            let excerpts = excerpts(feed.subscribe());
            has_had_viewer.store(true, Ordering::Release);
            Sse::new(excerpts).keep_alive(KeepAlive::default())
        };
        Router::new().route("/", get(Html(page))).route("/events", get(events))
    }

    /// The run is about to start, and is served at `address`.
    pub(crate) fn welcome(&self, mut address: SocketAddr) {
        if address.ip().is_unspecified() && address.is_ipv4() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        if self.options.open {
            open(format!("http://{address}/"));
        }
    }

    pub(super) fn show(&self, recording: impl FnOnce() -> Recording) {
        if let Some(feed) = &self.feed {
            feed.send_replace(Some(Arc::new(recording())));
        }
    }

    pub(super) fn present(&self, report: &Path) {
        let options = self.options;
        if self.feed.is_none() {
            return if options.open {
                open_file(report)
            };
        }
        if options.keep_serving && signals::received().is_none() {
            eprintln!("The live page is served until Ctrl-C");
            wait_while(Duration::MAX, || signals::received().is_none());
        }
        wait_while(BROWSER_START, || {
            let is_awaited = options.open && !self.has_had_viewer.load(Ordering::Acquire);
            is_awaited && signals::received().is_none()
        });
        self.farewell();
    }

    /// Gives those who are watching a moment to get the end.
    pub(crate) fn farewell(&self) {
        wait_while(FAREWELL, || self.feed.as_ref().is_some_and(|feed| feed.receiver_count() > 0));
    }
}

/// It never ends: the page hangs up when it has the last excerpt, which shows that it has.
fn excerpts(mut feed: watch::Receiver<Latest>) -> impl Stream<Item = Result<Event, axum::Error>> {
    feed.mark_changed();
    stream::unfold((feed, Bookmark::default()), |(mut feed, mut bookmark)| async move {
        loop {
            feed.changed().await.ok()?;
            // Held no longer than it takes to copy a pointer, or the run would have to wait.
            let latest = feed.borrow_and_update().clone();
            if let Some(recording) = latest {
                let excerpt = recording.excerpt(&mut bookmark);
                if !excerpt.is_up_to_date {
                    feed.mark_changed();
                }
                let text = serde_json::to_string(&excerpt);
                let event = text.map(|text| Event::default().data(text)).map_err(axum::Error::new);
                return Some((event, (feed, bookmark)));
            }
        }
    })
}

fn wait_while(patience: Duration, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while condition() && started.elapsed() < patience {
        std::thread::sleep(Duration::from_millis(20));
    }
}
