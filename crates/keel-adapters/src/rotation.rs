//! What a block state becomes when its block is turned.

mod frame;
mod meaning;
mod posture;

use std::fmt;

use keel_voxel::{CubeRotation, Direction, Registry, StateId};

use meaning::Meaning;

/// Turns block states, so that a carrier can be set down at another cube rotation.
pub trait StateRotation {
    /// The state that stands for `state` turned by `rotation`, or why there is none.
    fn rotate(
        &self,
        state: StateId,
        rotation: CubeRotation,
        registry: &dyn Registry,
    ) -> Result<StateId, RotationRefusal>;
}

/// Turns `state` for a host whose registry grows. If the registry lacks the result, `register` is
/// given its canonical name, and adds it or declines with `None`.
pub fn rotate_or_register<R: Registry>(
    rules: &dyn StateRotation,
    state: StateId,
    rotation: CubeRotation,
    registry: &mut R,
    register: impl FnOnce(&mut R, &str) -> Option<StateId>,
) -> Result<StateId, RotationRefusal> {
    rules.rotate(state, rotation, registry).or_else(|refusal| match &refusal {
        // A lenient registry may answer with a default state, which would face the wrong way.
        RotationRefusal::Unregistered { turned, .. } => register(registry, turned)
            .filter(|&added| registry.name(added).is_some_and(|name| name == *turned))
            .ok_or(refusal),
        _ => Err(refusal),
    })
}

/// Why a state cannot be turned. States are given by their canonical names.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum RotationRefusal {
    /// The registry has no canonical name for this id.
    #[error("state {} has no canonical name", .0.0)]
    Unnamed(StateId),
    /// The block of `state` stands only one way up.
    #[error("{state} must stay upright")]
    Upright { state: String },
    /// The game has its own rule for `state`, which does not allow this rotation.
    #[error("{state} cannot be set down that way")]
    Declined { state: String },
    /// No value of `property` means what `state` would be once turned.
    #[error("{state} has no value of `{property}` for that rotation")]
    Inexpressible { state: String, property: String },
    /// `property` may hold a direction, in a way that is not known.
    #[error("{state} cannot be turned, as the meaning of `{property}` is not known")]
    NotUnderstood { state: String, property: String },
    /// `state` would become `turned`, which the registry lacks. A host whose registry grows may
    /// add it and try again, as [`rotate_or_register`] does.
    #[error("{state} would turn into {turned}, which is not a known state")]
    Unregistered { state: String, turned: String },
}

/// Turns states by what their properties mean in Java Edition, whatever their namespace.
///
/// Every vanilla state turns about the vertical. A rotation that moves the vertical, a tilt,
/// succeeds only where the same block has a state for the result. Payloads are not turned.
///
/// ```
/// use keel_adapters::{RotationRefusal, VanillaRotation};
/// use keel_voxel::{CubeRotation, Direction, Registry, StateId};
/// # struct Blocks;
/// # impl Registry for Blocks {
/// #     fn name(&self, _: StateId) -> Option<std::borrow::Cow<'_, str>> {
/// #         Some("game:helm[facing=east]".into())
/// #     }
/// #     fn state(&self, _: &str) -> Option<StateId> { None }
/// #     fn is_air(&self, _: StateId) -> bool { false }
/// # }
///
/// // In the game's registry, `Blocks`, this is `game:helm[facing=east]`, which is not a cube.
/// let (helm, rules) = (StateId(1), VanillaRotation::new(|_| false));
/// assert_eq!(rules.turned_name(helm, CubeRotation::yaw(1), &Blocks)?, "game:helm[facing=north]");
///
/// let capsize = CubeRotation::new(Direction::East, Direction::Down).unwrap();
/// let refusal = rules.turned_name(helm, capsize, &Blocks).unwrap_err();
/// assert_eq!(refusal.to_string(), "game:helm[facing=east] must stay upright");
/// # Ok::<(), RotationRefusal>(())
/// ```
#[derive(Clone, Copy)]
pub struct VanillaRotation<IsCube> {
    is_cube: IsCube,
}

impl<IsCube: Fn(StateId) -> bool> VanillaRotation<IsCube> {
    /// `is_cube` says whether a state collides as a full cube. It is asked only about tilts.
    pub const fn new(is_cube: IsCube) -> Self {
        Self { is_cube }
    }

    /// The canonical name of the turned state, whether or not the registry has it.
    pub fn turned_name(
        &self,
        state: StateId,
        rotation: CubeRotation,
        registry: &dyn Registry,
    ) -> Result<String, RotationRefusal> {
        let name = registry.name(state).ok_or(RotationRefusal::Unnamed(state))?;
        let written = Written::parse(&name).ok_or(RotationRefusal::Unnamed(state))?;
        if rotation == CubeRotation::IDENTITY || posture::is_keels_own(written.block) {
            return Ok(name.into_owned());
        }
        let mut settled = Vec::new();
        if is_tilt(rotation) {
            if !posture::may_tilt(written.block, || (self.is_cube)(state)) {
                return Err(RotationRefusal::Upright { state: name.into_owned() });
            }
            settled = frame::tilt(&written, rotation)?;
        }

        let mut turned = String::with_capacity(name.len() + 16);
        turned.push_str(written.block);
        for (index, &(property, value)) in written.properties.iter().enumerate() {
            let value = match settled.iter().find(|(known, _)| *known == property) {
                Some(&(_, value)) => value,
                None => Meaning::of(property, value, &written)
                    .ok_or_else(|| written.not_understood(property))?
                    .turn(value, rotation, &written)
                    .ok_or_else(|| written.inexpressible(property))?,
            };
            turned.extend([if index == 0 { "[" } else { "," }, property, "=", value]);
        }
        if !written.properties.is_empty() {
            turned.push(']');
        }
        Ok(turned)
    }
}

impl<IsCube: Fn(StateId) -> bool> StateRotation for VanillaRotation<IsCube> {
    fn rotate(
        &self,
        state: StateId,
        rotation: CubeRotation,
        registry: &dyn Registry,
    ) -> Result<StateId, RotationRefusal> {
        if rotation == CubeRotation::IDENTITY {
            return Ok(state);
        }
        let turned = self.turned_name(state, rotation, registry)?;
        registry.state(&turned).ok_or_else(|| {
            let state = registry.name(state).unwrap_or_default().into_owned();
            RotationRefusal::Unregistered { state, turned }
        })
    }
}

impl<IsCube> fmt::Debug for VanillaRotation<IsCube> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VanillaRotation").finish_non_exhaustive()
    }
}

/// A canonical name, in its parts.
struct Written<'a> {
    name: &'a str,
    block: &'a str,
    properties: Vec<(&'a str, &'a str)>,
}

impl<'a> Written<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let (block, list) = match name.split_once('[') {
            Some((block, rest)) => (block, rest.strip_suffix(']')?),
            None => (name, ""),
        };
        let pairs = list.split_terminator(',').map(|pair| pair.split_once('='));
        Some(Self { name, block, properties: pairs.collect::<Option<_>>()? })
    }

    fn get(&self, property: &str) -> Option<&'a str> {
        self.properties.iter().find(|(known, _)| *known == property).map(|&(_, value)| value)
    }

    fn inexpressible(&self, property: &str) -> RotationRefusal {
        RotationRefusal::Inexpressible { state: self.name.into(), property: property.into() }
    }

    fn not_understood(&self, property: &str) -> RotationRefusal {
        RotationRefusal::NotUnderstood { state: self.name.into(), property: property.into() }
    }
}

fn is_tilt(rotation: CubeRotation) -> bool {
    rotation * Direction::Up != Direction::Up
}

fn is_vertical(direction: Direction) -> bool {
    matches!(direction, Direction::Up | Direction::Down)
}

/// The direction that a property's value stands for, by a table of both.
fn direction_of(table: &[(&str, Direction)], value: &str) -> Option<Direction> {
    table.iter().find(|(known, _)| *known == value).map(|&(_, direction)| direction)
}

/// The value that stands for a direction, by a table of both.
fn value_of(table: &[(&'static str, Direction)], direction: Direction) -> Option<&'static str> {
    table.iter().find(|(_, known)| *known == direction).map(|&(value, _)| value)
}
