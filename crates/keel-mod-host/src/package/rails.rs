//! Checks a mod's cart types and rails.

use keel_mod_api::{
    rails as api,
    wire::{CartSpec, Manifest, RailSpec},
};
use keel_server::{
    rails::{CartType, Catalog, Drive, RailBehaviour},
    voxel::Key,
};

use super::{
    blocks::MOST_SLOTS,
    manifest::{check_names, own_key},
};
use crate::LoadError;

pub(super) fn carts(manifest: &Manifest) -> Result<Vec<(Key, CartType)>, LoadError> {
    check_names("cart type", manifest.carts.iter().map(|cart| &cart.name))?;
    let check = |CartSpec { name, kind }: &CartSpec| {
        let api::CartType { mass, seat, burns_fuel, slots, collects } = *kind;
        let (key, kind) =
            (own_key(manifest, name), CartType { mass, seat, burns_fuel, slots, collects });
        match Catalog::default().add_cart_type(key.clone(), kind) {
            Err(cause) => Err(format!("the cart type {key}: {cause}")),
            Ok(()) if slots > MOST_SLOTS => {
                Err(format!("the cart type {key} has more than {MOST_SLOTS} slots"))
            }
            Ok(()) => Ok((key, kind)),
        }
    };
    manifest.carts.iter().map(check).collect::<Result<_, _>>().map_err(LoadError::Invalid)
}

pub(super) fn rails(manifest: &Manifest) -> Result<Vec<(Key, RailBehaviour)>, LoadError> {
    let check = |RailSpec { name, behaviour: it }: &RailSpec| {
        let drive = |api::Drive { acceleration, below_speed }| Drive { acceleration, below_speed };
        let behaviour = RailBehaviour { on: drive(it.on), off: drive(it.off), bends: it.bends };
        let key = own_key(manifest, name);
        match Catalog::default().add_rail(key.clone(), behaviour) {
            Err(cause) => Err(format!("the rail {key}: {cause}")),
            Ok(()) if !name.ends_with("_rail") => {
                Err(format!("the name of the rail {key} must end in `_rail`"))
            }
            Ok(()) => Ok((key, behaviour)),
        }
    };
    manifest.rails.iter().map(check).collect::<Result<_, _>>().map_err(LoadError::Invalid)
}
