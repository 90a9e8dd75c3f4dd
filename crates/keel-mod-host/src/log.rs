//! What mods say, and what is said of them.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// A line of a mod's log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogLine {
    /// The mod's name.
    pub source: Arc<str>,
    /// Who speaks.
    pub severity: Severity,
    /// One line, with no control characters.
    pub text: String,
    /// Where in its source a wasm mod panicked. A native one's goes to the panic hook.
    pub place: Option<String>,
}

/// Who speaks in a [`LogLine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The mod. It may say 64 lines at once, and one a tick in the long run.
    Info,
    /// The host, of something that the mod did wrong. Each is said once.
    Warning,
}

impl fmt::Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.severity {
            Severity::Info => write!(f, "mod {} says: {}", self.source, self.text),
            Severity::Warning => write!(f, "mod {}: {}", self.source, self.text),
        }?;
        self.place.iter().try_for_each(|place| write!(f, " at {place:?}"))
    }
}

const BURST: u32 = 64;
/// What a mod says is dropped once so many lines wait to be taken.
const MOST_WAITING: usize = 1024;
const LINE_BYTES: usize = 512;

#[derive(Default)]
pub(crate) struct Log(Mutex<Pages>);

#[derive(Default)]
struct Pages {
    lines: Vec<(Severity, String, Option<String>)>,
    /// Lines that it has said, less one for each tick.
    said: u32,
    last_words: Option<String>,
    last_place: Option<String>,
}

impl Log {
    pub fn say(&self, line: &str) {
        let mut pages = locked(&self.0);
        if pages.said < BURST && pages.lines.len() < MOST_WAITING {
            pages.said += 1;
            pages.lines.push((Severity::Info, one_line(line, LINE_BYTES), None));
        }
    }

    pub fn warn(&self, line: &str) {
        let Pages { lines, last_place, .. } = &mut *locked(&self.0);
        lines.push((Severity::Warning, one_line(line, 2 * LINE_BYTES), last_place.take()));
    }

    pub fn keep_last_words(&self, message: &str, place: &str) {
        let mut pages = locked(&self.0);
        [pages.last_words, pages.last_place] =
            [message, place].map(|it| Some(one_line(it, LINE_BYTES)));
    }

    #[cfg(feature = "wasm")]
    pub fn take_last_words(&self) -> Option<String> {
        locked(&self.0).last_words.take()
    }

    pub fn next_tick(&self) {
        let mut pages = locked(&self.0);
        (pages.said, pages.last_words, pages.last_place) =
            (pages.said.saturating_sub(1), None, None);
    }

    pub fn take(&self, source: &Arc<str>) -> impl Iterator<Item = LogLine> {
        let lines = std::mem::take(&mut locked(&self.0).lines).into_iter();
        lines.map(|(severity, text, place)| LogLine {
            source: source.clone(),
            severity,
            text,
            place,
        })
    }
}

/// The start of a mod's text, in a form that cannot forge a line or steer a terminal.
pub(crate) fn one_line(text: &str, most_bytes: usize) -> String {
    let reorders = |it| matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text[..text.floor_char_boundary(most_bytes)]
        .replace(|it: char| it.is_control() || reorders(it), " ")
}

/// No lock is held while a value is half changed, so a poisoned one is as good as any.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The two calls that every callback may make. `$log` finds the [`Log`] from `self`.
macro_rules! speaks {
    ($($log:ident).+) => {
        fn log(&mut self, line: &str) {
            self.$($log).+.say(line);
        }

        fn panicking(&mut self, message: &str, place: &str) {
            self.$($log).+.keep_last_words(message, place);
        }
    };
}
pub(crate) use speaks;

/// Offers only those two.
pub(crate) struct Quiet<'a> {
    pub log: &'a Log,
}

impl keel_mod_api::wire::Calls for Quiet<'_> {
    speaks!(log);
}
