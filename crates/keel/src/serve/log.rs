//! The server's standard output. A reader that is slow or gone never holds up a tick.

use std::{
    cell::Cell,
    io::{self, Write},
    sync::mpsc::{self, SyncSender},
    thread::{self, JoinHandle},
};

/// So many entries may wait for the reader. Later ones are only counted.
const MOST_WAITING: usize = 4096;

/// Dropping it waits until all is written.
pub(super) struct Log {
    writer: Option<(SyncSender<String>, JoinHandle<()>)>,
    lost: Cell<u64>,
}

impl Log {
    pub fn start() -> io::Result<Self> {
        let (entries, waiting) = mpsc::sync_channel::<String>(MOST_WAITING);
        let write = move || waiting.iter().for_each(|it| _ = io::stdout().write_all(it.as_bytes()));
        let thread = thread::Builder::new().name("log".into()).spawn(write)?;
        Ok(Self { writer: Some((entries, thread)), lost: Cell::new(0) })
    }

    /// Writes one line, whatever is in it.
    pub fn say(&self, line: impl AsRef<str>) {
        self.say_all([line]);
    }

    pub fn say_all(&self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let lost = self.lost.take();
        let gap =
            (lost > 0).then(|| format!("{lost} entries were dropped, as nothing read the log\n"));
        let lines = lines.into_iter().map(|line| plain(line.as_ref()) + "\n");
        if let Some((entries, _)) = &self.writer
            && entries.try_send(gap.into_iter().chain(lines).collect()).is_err()
        {
            self.lost.set(lost + 1);
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        if let Some((entries, thread)) = self.writer.take() {
            drop(entries);
            _ = thread.join();
        }
    }
}

/// Spells out whatever could end a line, steer a terminal or reverse the text after it.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        match character {
            '"' | '\'' | '\\' => plain.push(character),
            _ => plain.extend(character.escape_debug()),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    #[test]
    fn controls_and_direction_marks_are_spelled_out_and_letters_are_not() {
        let found = super::plain("Zoë \"船\"\n\x1b[2J\u{9b}\u{202e}\u{2028}");
        assert_eq!(found, r#"Zoë "船"\n\u{1b}[2J\u{9b}\u{202e}\u{2028}"#);
    }
}
