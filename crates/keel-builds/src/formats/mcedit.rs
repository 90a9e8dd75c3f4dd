//! MCEdit schematics: the numeric id and data value, from before Java 1.13, of every position.

use std::collections::BTreeMap;

use super::Size;
use crate::{
    Error, Omission,
    draft::{Draft, Entry},
    nbt::{Compound, FromTag},
    renames::{JAVA_1_13, modernise_from},
    spelling::Spelling,
};

const LEGACY_TABLE: &str = include_str!("../../data/legacy.txt");
/// The data version of 1.12.2, the last with numeric ids.
const JAVA_1_12: i32 = 1343;
const AIR: u16 = 0;
const STRUCTURE_VOID: u16 = 217;

/// States enter the draft as `legacy:ID[data=N]`. The function returned names them.
pub(super) fn read<'a>(
    root: &'a Compound<'a>,
    draft: &mut Draft<'a>,
) -> Result<impl Fn(&mut Spelling) + use<>, Error> {
    draft.data_version = Some(JAVA_1_12);
    let size = Size::of_schematic(root)?;
    let low_bytes: &[u8] = root.required("Blocks")?;
    let data_values: &[u8] = root.required("Data")?;
    if low_bytes.len() != size.volume() || data_values.len() < size.volume() {
        return Err(size.mismatch());
    }
    let high_bits = high_bits(root)?;
    let mut entries: Vec<Entry> = vec![None; 1 << 16];
    for (at, (&low, &data)) in low_bytes.iter().zip(data_values).enumerate() {
        let (id, data) = (u16::from(high_bits(at) & 15) << 8 | u16::from(low), data & 15);
        if id != AIR && id != STRUCTURE_VOID {
            let entry = &mut entries[usize::from(id << 4 | u16::from(data))];
            if entry.is_none() {
                let state = Spelling::new(&format!("legacy:{id}"), [("data", data.to_string())])?;
                *entry = draft.add_state(state)?;
            }
            draft.add_block(size.position(at), *entry)?;
        }
    }
    for entry in root.compounds("TileEntities")? {
        draft.add_block_entity(entry.xyz(), entry.lend_without(&[]));
    }
    draft.omit(Omission::Entities, root.list_len("Entities"));
    draft.omit(Omission::ScheduledTicks, root.list_len("TileTicks"));
    draft.omit(Omission::BiomeMaps, root.contains("Biomes").into());

    let names = Names { vanilla: vanilla_states(), mods: mod_names(root) };
    Ok(move |state: &mut Spelling| {
        if let Some(named) = names.name(state) {
            *state = named;
        }
    })
}

/// Gives bits 8 to 11 of the id at an index, in its low four bits.
fn high_bits<'t>(root: &'t Compound) -> Result<impl Fn(usize) -> u8 + use<'t>, Error> {
    let packed: &[u8] = root.optional("AddBlocks")?.unwrap_or_default();
    let unpacked: &[u8] = root.optional("Add")?.unwrap_or_default();
    // WorldEdit fills the low half of each byte first; MCEdit and Schematica, the high half.
    // Only those two write any of these tags.
    let marks = ["SchematicaMapping", "Icon", "BlockIDs", "Biomes", "TileTicks"];
    let high_first = marks.into_iter().any(|mark| root.contains(mark));
    Ok(move |at: usize| match packed.get(at / 2) {
        Some(pair) if at.is_multiple_of(2) == high_first => pair >> 4,
        Some(&pair) => pair,
        None => unpacked.get(at).copied().unwrap_or(0),
    })
}

struct Names {
    vanilla: BTreeMap<(u16, u8), &'static str>,
    mods: BTreeMap<u16, Spelling>,
}

impl Names {
    fn name(&self, numeric: &Spelling) -> Option<Spelling> {
        let id = numeric.block.strip_prefix("legacy:")?.parse().ok()?;
        let data_text = numeric.get("data")?;
        if let Some(mut state) = self.mods.get(&id).cloned() {
            state.set("data", data_text);
            return Some(state);
        }
        // The table lacks values that the game never wrote. High bits are flags, so drop those
        // first, and then settle for any state of the block.
        let data: u8 = data_text.parse().ok()?;
        let mut candidates = [data, data & 7, data & 3].into_iter().chain(0..16);
        let text = candidates.find_map(|data| self.vanilla.get(&(id, data)))?;
        let mut state = Spelling::parse(text).ok()?;
        modernise_from(JAVA_1_13, &mut state);
        Some(state)
    }
}

fn vanilla_states() -> BTreeMap<(u16, u8), &'static str> {
    let entry = |line: &'static str| {
        let mut fields = line.split(' ');
        Some(((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?), fields.next()?))
    };
    LEGACY_TABLE.lines().filter_map(entry).collect()
}

/// The names that Schematica and MCEdit record for the ids of mods.
fn mod_names(root: &Compound) -> BTreeMap<u16, Spelling> {
    let entries = |name| root.get::<&Compound>(name).into_iter().flat_map(Compound::iter);
    let by_name = entries("SchematicaMapping")
        .filter_map(|(name, id)| Some((i32::from_tag(id)?.try_into().ok()?, name)));
    let by_id = entries("BlockIDs")
        .filter_map(|(id, name)| Some((id.parse().ok()?, <&str>::from_tag(name)?)));
    // Parsing with the longest data value leaves room for any other.
    let state = |name| Spelling::new(name, [("data", "15")]).ok();
    let named = by_name.chain(by_id).filter_map(|(id, name)| Some((id, state(name)?)));
    named.filter(|(_, state)| state.vanilla_name().is_none()).collect()
}
