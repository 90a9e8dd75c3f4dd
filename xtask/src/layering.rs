//! Checks that each crate keeps to its layer, so that a game can take it without the rest.

mod table;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{CargoOpt, DependencyKind, MetadataCommand, Package, PackageId};

use table::{FOR_TESTS, Layer};

const RUST_VERSION: &str = "1.100.0";

/// What the check needs to know of a crate in the workspace.
pub(crate) struct Member {
    pub name: String,
    rust_version: Option<String>,
    /// The workspace crates that its manifest names, for any platform.
    uses: Vec<(String, DependencyKind)>,
    /// All that a dependent has to build, directly or not.
    pulls_in: BTreeSet<String>,
}

pub(crate) fn run() -> Result<()> {
    check(&members()?)
}

pub(crate) fn check(members: &[Member]) -> Result<()> {
    let violations: Vec<_> = members.iter().flat_map(violations).collect();
    ensure!(violations.is_empty(), "the layering is broken:\n  {}", violations.join("\n  "));
    println!("layering: {} crates keep to their layers", members.len());
    Ok(())
}

pub(crate) fn members() -> Result<Vec<Member>> {
    let metadata = MetadataCommand::new()
        .current_dir(crate::workspace_root())
        .features(CargoOpt::AllFeatures)
        // Other platforms would add the wasm bindings that many libraries need in a browser.
        .other_options(["--filter-platform=host-tuple".to_owned()])
        .exec()?;
    let resolve = metadata.resolve.as_ref().context("Cargo gave no dependency graph")?;
    let edges: BTreeMap<_, _> = resolve.nodes.iter().map(|node| (&node.id, &node.deps)).collect();
    let pulled_in_by = |root: &PackageId| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(id) = pending.pop() {
            for edge in edges[id] {
                let built = edge.dep_kinds.iter().any(|it| it.kind != DependencyKind::Development);
                if built && seen.insert(&edge.pkg) {
                    pending.push(&edge.pkg);
                }
            }
        }
        seen.into_iter().map(|id| metadata[id].name.to_string()).collect()
    };
    let member = |package: &Package| Member {
        name: package.name.to_string(),
        rust_version: package.rust_version.as_ref().map(ToString::to_string),
        uses: (package.dependencies.iter())
            .filter(|dependency| dependency.path.is_some())
            .map(|dependency| (dependency.name.clone(), dependency.kind))
            .collect(),
        pulls_in: pulled_in_by(&package.id),
    };
    Ok(metadata.workspace_packages().into_iter().map(member).collect())
}

fn violations(member: &Member) -> Vec<String> {
    let name = &member.name;
    let Some(layer) = Layer::named(name) else {
        return vec![format!("{name} has no layer: add it to xtask/src/layering/table.rs")];
    };
    let mut found = Vec::new();
    if member.rust_version.as_deref() != Some(RUST_VERSION) {
        found.push(format!("{name} must set rust-version to {RUST_VERSION}"));
    }
    for (used, kind) in &member.uses {
        // A crate's tests may depend on the crate itself, to turn on one of its features.
        let for_tests = *kind == DependencyKind::Development
            && (FOR_TESTS.contains(&used.as_str()) || used == name);
        if !for_tests && !layer.may_use(used) {
            found.push(format!("{name} depends on {used}, which it does not build on"));
        }
    }
    for library in &member.pulls_in {
        if let Some(family) = layer.shuns.iter().find(|family| family.includes(library)) {
            found.push(format!("{name} pulls in {library}, {}", family.kind));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use DependencyKind::{Build, Development, Normal};

    use super::{table::ORACLE, *};

    fn faults(name: &str, uses: &[(&str, DependencyKind)], pulls_in: &[&str]) -> Vec<String> {
        violations(&Member {
            name: name.to_owned(),
            rust_version: Some(RUST_VERSION.to_owned()),
            uses: uses.iter().map(|&(used, kind)| (used.to_owned(), kind)).collect(),
            pulls_in: pulls_in.iter().map(|&library| library.to_owned()).collect(),
        })
    }

    #[test]
    fn a_crate_may_use_only_what_it_builds_on_directly_or_not() {
        for (name, used, allowed) in [
            ("keel-contact", "keel-voxel", true),
            ("keel-server", "keel-store", true),
            ("keel-client", "keel-builds", true),
            ("keel", "keel-client", true),
            ("keel-acceptance", "keel-oracle", true),
            ("keel-voxel", "keel-model", false),
            ("keel-contact", "keel-store", false),
            ("keel-server", "keel-terrain", false),
            ("keel-draw", "keel-mod-api", false),
            ("keel-mod-api", "keel-voxel", false),
            ("keel-sandbox", "keel-client", false),
            ("keel-oracle", "keel-voxel", false),
        ] {
            for kind in [Normal, Build, Development] {
                let found = faults(name, &[(used, kind)], &[]);
                assert_eq!(found.is_empty(), allowed, "{name} on {used}: {found:?}");
            }
        }
    }

    #[test]
    fn the_oracle_is_for_tests_only() {
        assert!(faults("keel-contact", &[(ORACLE, Development)], &[]).is_empty());
        assert_eq!(
            faults("keel", &[(ORACLE, Normal)], &[]),
            ["keel depends on keel-oracle, which it does not build on"]
        );
    }

    #[test]
    fn any_crate_may_test_against_the_block_table() {
        let count = |kind| faults("keel-adapters", &[("keel-builds", kind)], &[]).len();
        assert_eq!([Development, Normal].map(count), [0, 1]);
    }

    #[test]
    fn heavy_libraries_stay_out_of_the_engine() {
        let libraries = ["redb", "smol_str", "tokio", "wasmtime-environ", "wgpu", "withers"];
        let count = |name| faults(name, &[], &libraries).len();
        assert_eq!(["keel-contact", "keel-store", "keel-client"].map(count), [4, 3, 0]);
    }

    #[test]
    fn an_unknown_crate_or_another_rust_version_fails() {
        assert_eq!(faults("keel-extras", &[], &[]).len(), 1);
        for rust_version in [None, Some("1.96.0".to_owned())] {
            let (name, uses, pulls_in) = ("keel-voxel".to_owned(), Vec::new(), BTreeSet::new());
            assert!(check(&[Member { name, rust_version, uses, pulls_in }]).is_err());
        }
    }

    #[test]
    fn the_graph_follows_indirect_dependencies_but_not_those_of_tests() {
        let members = members().unwrap();
        let model = members.iter().find(|member| member.name == "keel-model").unwrap();
        assert!(model.uses.contains(&("keel-voxel".to_owned(), Normal)));
        assert!(model.pulls_in.contains("thiserror-impl"));
        let oracle = members.iter().find(|member| member.name == ORACLE).unwrap();
        assert!(!oracle.pulls_in.contains("serde_json"));
    }
}
