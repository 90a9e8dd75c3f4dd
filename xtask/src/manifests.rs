//! Checks of the manifests that Cargo does not make.

use std::collections::BTreeMap;
use std::{fs, io, path::Path};

use anyhow::{Result, ensure};
use cargo_metadata::{DependencyKind, MetadataCommand, Package};

pub(crate) fn packages() -> Result<Vec<Package>> {
    Ok(MetadataCommand::new().current_dir(crate::workspace_root()).no_deps().exec()?.packages)
}

pub(crate) fn is_published(package: &Package) -> bool {
    package.publish.as_ref().is_none_or(|registries| !registries.is_empty())
}

pub(crate) fn check() -> Result<()> {
    let (packages, mut faults, mut examples) = (packages()?, Vec::new(), BTreeMap::new());
    for package @ Package { name, .. } in &packages {
        let folder = package.manifest_path.with_file_name("").into_std_path_buf();
        if is_published(package) {
            faults.extend(lacks(package, &folder).map(|it| format!("{name} lacks {it}")));
        }
        // Cargo's lint covers every other kind of dependency.
        let code = code_under(&folder)?;
        for it in package.dependencies.iter().filter(|it| it.kind == DependencyKind::Development) {
            let called = it.rename.as_ref().unwrap_or(&it.name).replace('-', "_");
            if it.name != **name && !code.contains(&format!("{called}::")) {
                faults.push(format!("{name} does not use its dev-dependency {}", it.name));
            }
        }
        // Examples are built into one folder, where one would replace the other.
        for example in package.targets.iter().filter(|target| target.is_example()) {
            if let Some(other) = examples.insert(&example.name, name) {
                faults.push(format!("{name} and {other} both have an example {}", example.name));
            }
        }
    }
    ensure!(faults.is_empty(), "the manifests are faulty:\n  {}", faults.join("\n  "));
    Ok(())
}

/// What a published crate needs, and does not have.
fn lacks(package: &Package, folder: &Path) -> impl Iterator<Item = &'static str> {
    let needs = [
        ("a description", package.description.is_some()),
        ("license.workspace = true", package.license.is_some()),
        ("readme.workspace = true", package.readme.is_some()),
        ("keywords.workspace = true", !package.keywords.is_empty()),
        ("categories.workspace = true", !package.categories.is_empty()),
        ("a link to ../../LICENSE-MIT", folder.join("LICENSE-MIT").exists()),
        ("a link to ../../LICENSE-APACHE", folder.join("LICENSE-APACHE").exists()),
    ];
    needs.into_iter().filter_map(|(need, has)| (!has).then_some(need))
}

fn code_under(folder: &Path) -> io::Result<String> {
    let mut code = String::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "rs") {
            code += &fs::read_to_string(path)?;
        } else if path.is_dir() && !path.join("Cargo.toml").exists() {
            code += &code_under(&path)?;
        }
    }
    Ok(code)
}
