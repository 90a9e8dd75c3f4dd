/// A view of a canonical state name, such as `minecraft:oak_slab[type=top]`.
#[derive(Clone, Copy)]
pub(crate) struct State<'a> {
    /// With its namespace.
    pub block: &'a str,
    properties: &'a str,
}

impl<'a> State<'a> {
    pub fn new(name: &'a str) -> Self {
        let (block, properties) = name.split_once('[').unwrap_or((name, ""));
        Self { block, properties: properties.trim_end_matches(']') }
    }

    /// The block's name without its namespace.
    pub fn path(self) -> &'a str {
        self.block.split_once(':').map_or(self.block, |(_, path)| path)
    }

    pub fn get(self, property: &str) -> Option<&'a str> {
        self.properties.split(',').find_map(|pair| pair.strip_prefix(property)?.strip_prefix('='))
    }

    pub fn is(self, property: &str) -> bool {
        self.get(property) == Some("true")
    }

    pub fn number(self, property: &str) -> Option<u8> {
        self.get(property)?.parse().ok()
    }

    /// Whether these whole words, joined by `_`, occur in the block's name.
    pub fn has_words(self, words: &str) -> bool {
        let path = self.path().as_bytes();
        let is_gap =
            |at: Option<usize>| at.and_then(|at| path.get(at)).is_none_or(|&it| it == b'_');
        let mut starts = self.path().match_indices(words).map(|(start, _)| start);
        starts.any(|start| is_gap(start.checked_sub(1)) && is_gap(Some(start + words.len())))
    }

    /// Whether it has any of the choices of words, which are separated by spaces.
    pub fn has_any(self, choices: &str) -> bool {
        choices.split_ascii_whitespace().any(|words| self.has_words(words))
    }

    pub fn properties(self) -> &'a str {
        self.properties
    }
}
