use std::{fs, path::Path};

const GUIDE: &str = include_str!("../../../../docs/integrating.md");

fn unindented(text: &str) -> String {
    text.lines().flat_map(|line| [line.trim_start(), "\n"]).collect()
}

/// A quote opens with a comment that names its file.
#[test]
fn all_the_rust_in_the_guide_is_quoted_from_the_game() {
    let quotes = Vec::from_iter(GUIDE.split("```rust").skip(1));
    assert!(!quotes.is_empty());
    for quote in quotes {
        let quote = unindented(quote.split("```").next().unwrap().trim());
        let (comment, code) = quote.split_once('\n').unwrap();
        let file = comment.strip_prefix("// ").expect("a quote names its file");
        let source = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
        assert!(unindented(&source).contains(code), "{file} no longer says:\n{code}");
    }
}
