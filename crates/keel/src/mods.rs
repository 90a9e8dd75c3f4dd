//! The wasm mods that a user names, from their files to a checked set.

use std::{
    fmt,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use keel_mod_host::{Limits, LoadError, ModSet, Package};
use keel_sandbox::{Error, Options, Sandbox, Void};
use keel_server::{CarrierId, Content};
use keel_store::{Quarantine, SimulatedDisk};
use serde::{Deserialize, Serialize};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A wasm mod to run; may be repeated
    #[arg(long = "mod", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Let the mod with this name read terrain; may be repeated
    #[arg(long = "grant", value_name = "MOD=terrain")]
    pub grants: Vec<Grant>,
}

/// Leave to read terrain, which is all that can be granted.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Grant {
    mod_name: String,
}

impl FromStr for Grant {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=').map(|(name, right)| (name.trim(), right.trim())) {
            Some((name, "terrain")) if !name.is_empty() => Ok(Self { mod_name: name.into() }),
            _ => Err(format!("{text:?} is not a grant, which is written MOD=terrain")),
        }
    }
}

impl TryFrom<String> for Grant {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}=terrain", self.mod_name)
    }
}

impl From<Grant> for String {
    fn from(grant: Grant) -> Self {
        grant.to_string()
    }
}

/// Mods that are known to start together, and what to tell the user of them.
pub(crate) struct Loaded {
    pub set: ModSet,
    pub notes: Vec<String>,
}

pub(crate) fn load(files: &[PathBuf], grants: &[Grant], limits: Limits) -> Result<Loaded> {
    let (mut packages, mut notes) = (Vec::new(), Vec::new());
    for file in files {
        let mut package = read(file, limits).with_context(|| cannot_load(file))?;
        let grant = Grant { mod_name: package.name().into() };
        if grants.contains(&grant) {
            package = package.granting_terrain();
        }
        let name = package.name();
        let right = if package.reads_terrain() { ", which may read terrain" } else { "" };
        notes.push(format!("loaded the mod {name} from {file:?}{right}"));
        if package.asks_for_terrain() && !package.reads_terrain() {
            notes.push(format!(
                "warning: the mod {name} asks to read terrain, and may not: \
                 to allow it, start with --grant {grant}"
            ));
        }
        packages.push(package);
    }
    let set = rehearse(&packages).map_err(|error| blame(error, &packages, files))?;
    for grant in grants {
        check_grant(grant, &packages)
            .with_context(|| format!("cannot grant {:?}", grant.to_string()))?;
    }
    Ok(Loaded { set, notes })
}

fn cannot_load(file: &Path) -> String {
    format!("cannot load the mod {file:?}")
}

fn read(file: &Path, limits: Limits) -> Result<Package> {
    // Before it is opened, as a pipe would wait for a writer.
    let metadata = fs::metadata(file)?;
    ensure!(metadata.is_file(), "it is not a file");
    let length = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    ensure!(length <= Package::MAX_BYTES, LoadError::TooLarge(length));
    let mut bytes = Vec::with_capacity(length);
    File::open(file)?.take(Package::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Package::wasm(&bytes, limits)?)
}

/// Some faults show only when mods start in a game. This one is in memory, so no world is touched.
fn rehearse(packages: &[Package]) -> Result<ModSet, Error> {
    let set = ModSet::new(packages.iter().cloned())?;
    if !packages.is_empty() {
        let options = Options { mods: set.clone(), threads: false, ..Options::with_terrain(Void) };
        Sandbox::open(Arc::new(SimulatedDisk::new(0)), options)?;
    }
    Ok(set)
}

/// Names the files of the mods that an error names.
fn blame(error: Error, packages: &[Package], files: &[PathBuf]) -> anyhow::Error {
    let is_at_fault = |name: &str| match &error {
        Error::Mod(LoadError::SameName(it) | LoadError::UnknownBlock(it, _)) => it == name,
        Error::Mod(LoadError::ShapeTaken(first, second, _)) => first == name || second == name,
        _ => true,
    };
    let blamed = packages.iter().zip(files).filter(|(package, _)| is_at_fault(package.name()));
    let context = match Vec::from_iter(blamed.map(|(_, file)| file)).as_slice() {
        [file] => cannot_load(file),
        files => format!("cannot load the mods {files:?} together"),
    };
    anyhow!(error).context(context)
}

fn check_grant(Grant { mod_name }: &Grant, packages: &[Package]) -> Result<()> {
    match packages.iter().find(|package| package.name() == mod_name) {
        Some(package) if package.asks_for_terrain() => Ok(()),
        Some(_) => bail!("that mod does not ask to read terrain"),
        None if packages.is_empty() => bail!("no mod is loaded"),
        None => {
            let names = Vec::from_iter(packages.iter().map(Package::name));
            bail!("no mod has that name; these are loaded: {}", names.join(", "))
        }
    }
}

/// The saved carriers that cannot run without an absent mod. The server would find each only when
/// someone came near, and a world keeps no list of its mods, so this reads them all.
pub(crate) fn stranded(sandbox: &Sandbox) -> Vec<(CarrierId, Quarantine)> {
    let (server, catalog) = (&sandbox.server, sandbox.game.catalog());
    let is_known = |key: &_| catalog.adapters().knows_attachment(key);
    let cause = |id: CarrierId| {
        let cause = server.store().load_carrier(id.uuid, catalog, &is_known).err()?;
        matches!(cause, Quarantine::UnknownAttachment(_) | Quarantine::UnknownState(_))
            .then_some((id, cause))
    };
    server.carriers().into_iter().filter_map(cause).collect()
}
