//! Reads a question from each line of the input, and writes one answer for each.

use std::io::{BufRead, Read, Write};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

/// Room for a carrier with as many cells as the hard caps allow.
const MAX_LINE_BYTES: usize = 128 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Deserialize)]
struct Label<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
}

#[derive(Serialize)]
struct Reply<'a, Answer> {
    id: Option<&'a RawValue>,
    #[serde(flatten)]
    answer: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: Option<String>,
}

pub(super) struct Lines<'a> {
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
}

/// An error from `answer` is a refusal, which is an answer like any other. A line that is no
/// question at all is refused too, and fails the run once every line has had its turn.
pub(super) fn answer_each<Question: DeserializeOwned, Answer: Serialize>(
    Lines { input, output }: Lines,
    mut answer: impl FnMut(Question) -> Result<Answer>,
) -> Result<()> {
    let (mut line, mut malformed, mut first_fault) = (Vec::new(), 0_u64, None);
    for number in 1_u64.. {
        line.clear();
        if (&mut *input).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii_end();
        let (id, question) = if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            (None, Err(format!("it is longer than {} MiB", MAX_LINE_BYTES >> 20)))
        } else if text.is_empty() {
            continue;
        } else {
            parse(text)
        };
        let question = question.map_err(|cause| format!("line {number} is malformed: {cause}"));
        if let Err(fault) = &question {
            malformed += 1;
            first_fault.get_or_insert_with(|| fault.clone());
        }
        let outcome = question
            .and_then(|question| answer(question).map_err(|refusal| format!("{refusal:#}")));
        let reply = Reply { id, refused: outcome.as_ref().err().cloned(), answer: outcome.ok() };
        writeln!(output, "{}", serde_json::to_string(&reply)?)?;
        output.flush()?;
    }
    match first_fault {
        None => Ok(()),
        Some(fault) if malformed == 1 => bail!(fault),
        Some(fault) => bail!("{fault} (the first of {malformed} malformed lines)"),
    }
}

/// The id is read apart, so that a line with a bad field still gets its own back.
fn parse<Question: DeserializeOwned>(line: &[u8]) -> (Option<&RawValue>, Result<Question, String>) {
    // Serde would take a list's entries for the fields, in order.
    if !line.trim_ascii_start().starts_with(b"{") {
        return (None, Err("it is not a JSON object".into()));
    }
    // The parser sees each line alone, so its own line number would mislead.
    let cause = |error: serde_json::Error| error.to_string().replace(" line 1 column ", " column ");
    match serde_json::from_slice(line) {
        Ok(Label { id }) => (id, serde_json::from_slice(line).map_err(cause)),
        Err(error) => (None, Err(cause(error))),
    }
}
