//! `keel store check`.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use keel_store::Store;
use serde_json::json;

use super::{count, printable};

pub(super) fn run(store: &Store, json: bool) -> Result<()> {
    let problems = Vec::from_iter(store.check()?.iter().map(ToString::to_string));
    let (carriers, images) = (store.carriers().len(), store.journal().len());
    let (rails, commit) = (store.rails().len(), store.sequence().0);
    let text = if json {
        let object = json!({
            "commit": commit,
            "carriers": carriers,
            "rails": rails,
            "images": images,
            "problems": problems,
        });
        format!("{object}\n")
    } else {
        let (carriers, images) = (count(carriers, "carrier"), count(images, "journal image"));
        let found = match problems.is_empty() {
            true => "No problems\n".to_owned(),
            false => problems.iter().map(|problem| printable(problem) + "\n").collect(),
        };
        let rails = count(rails, "rail record");
        format!("Checked {carriers}, {rails} and {images}, as of commit {commit}\n{found}")
    };
    let written = io::stdout().write_all(text.as_bytes());
    // First, as a closed pipe alone would count as success.
    ensure!(problems.is_empty(), "the store has {}", count(problems.len(), "problem"));
    Ok(written?)
}
