//! Checks that a crate asks for every feature that it uses.
//!
//! Cargo pools the features of all that it builds together, tests included, so a crate may compile
//! in the workspace and fail alone. Compiling each alone would repeat the large dependencies many
//! times, so that is done only for a crate that the pool lends a feature.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;

use anyhow::Result;

use crate::cargo;

/// Libraries whose types a crate can reach through `keel-model`.
const RE_EXPORTED: &[&str] = &["bytes", "nalgebra", "uuid"];

/// Features that other libraries turn on for their own types, or that Keel must never call on.
const OUT_OF_REACH: &[(&str, &[&str])] = &[
    ("bytemuck", &["aarch64_simd", "avx512_simd"]),
    // `std` has all that `alloc` has, and the macros are not re-exported.
    ("nalgebra", &["alloc", "convert-glam033", "glam033", "macros", "nalgebra-macros"]),
    ("serde", &["alloc"]),
    // It only turns on the other two.
    ("keel-mod-host", &["default"]),
    ("serde_json", &["unbounded_depth"]),
];

/// `scope` selects what has just been compiled together, with its tests.
pub(super) fn check_alone(scope: &str, names: &[&str]) -> Result<()> {
    let pooled = Tree::read(&[scope])?;
    for name in names {
        let lent = Tree::read(&["--package", name, "--edges=no-dev"])?.lent_by(&pooled);
        // One crate's gate can afford to look in any case.
        if !lent.is_empty() || names.len() == 1 {
            eprintln!("{name} must build without its tests' or neighbours' features {lent:?}");
            cargo::run(&mut cargo::command(&["check", "--package", name]))?;
        }
    }
    Ok(())
}

/// The libraries of one build, by name and version.
#[derive(Default)]
struct Tree(BTreeMap<(String, String), Library>);

#[derive(Default)]
struct Library {
    /// Whether the root's code can name it.
    in_reach: bool,
    features: BTreeSet<String>,
}

impl Tree {
    fn read(selection: &[&str]) -> Result<Self> {
        let mut tree = cargo::command(&["tree", "--prefix=depth", "--format= {p}|{f}|"]);
        let text = cargo::run_quietly(tree.args(selection).stdout(Stdio::piped()))?;
        Ok(Self::parse(&String::from_utf8(text)?))
    }

    fn parse(text: &str) -> Self {
        let mut tree = Self::default();
        for line in text.lines() {
            let mut parts = line.rsplitn(3, '|').skip(1);
            let (Some(features), Some(package)) = (parts.next(), parts.next()) else { continue };
            let [depth, name, version, ..] = Vec::from_iter(package.split(' '))[..] else {
                continue;
            };
            let library = tree.0.entry((name.to_owned(), version.to_owned())).or_default();
            library.in_reach |= matches!(depth, "0" | "1") || RE_EXPORTED.contains(&name);
            library.features.extend(features.split_terminator(',').map(str::to_owned));
        }
        tree
    }

    /// The features that this build's root could use in the pool, but lacks alone.
    fn lent_by(&self, pool: &Self) -> Vec<String> {
        let mut lent = Vec::new();
        for (key @ (name, _), library) in self.0.iter().filter(|(_, library)| library.in_reach) {
            let excused = |feature: &str| {
                OUT_OF_REACH.iter().any(|(of, features)| of == name && features.contains(&feature))
            };
            let extra = pool.0[key].features.difference(&library.features);
            lent.extend(extra.filter(|it| !excused(it)).map(|it| format!("{name}/{it}")));
        }
        lent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_features_that_a_crate_can_reach_count_as_lent() {
        let alone = "0 keel-a v0.1.0 (/a b)||\n1 serde v1.0.0|std|\n2 syn v2.0.0||\n\
                     2 uuid v1.0.0|| (*)\n1 bytemuck v1.0.0||";
        let pool = "0 keel-a v0.1.0 (/a b)|rig|\n1 serde v1.0.0|derive,std|\n2 syn v2.0.0|full|\n\
                    \n3 uuid v1.0.0|v4|\n1 bytemuck v1.0.0|aarch64_simd|";
        let lent = Tree::parse(alone).lent_by(&Tree::parse(pool));
        assert_eq!(lent, ["keel-a/rig", "serde/derive", "uuid/v4"]);
    }

    #[test]
    fn cargo_s_own_output_is_understood() {
        let tree = Tree::read(&["--package=xtask"]).unwrap();
        let (_, clap) = tree.0.iter().find(|((name, _), _)| name == "clap").unwrap();
        assert!(clap.in_reach && clap.features.contains("derive"));
    }
}
