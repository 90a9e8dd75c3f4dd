//! Which way a train goes at a junction, and whether there is room for one.

use keel_model::Uuid;
use keel_voxel::BlockPos;

use crate::{
    Approach, RailHook, RailKind, Rails, Side,
    track::{SegmentId, Track},
    train::{Piece, Train, TrainId},
    units::{BLOCK, Length},
};

/// Bodies may overlap by this much and count as touching.
const TOUCH: Length = BLOCK >> 20;

/// Why a train may not enter a junction.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    /// Another is across its way.
    Crossed(TrainId),
    /// The hook sends it back.
    TurnedBack,
}

impl Rails {
    /// The piece after `head`, which must end at a rail, for a train that has reached it.
    pub(crate) fn choose_way(
        &mut self,
        head: Piece,
        lead: Uuid,
        hook: &mut dyn RailHook,
    ) -> Result<Piece, Refusal> {
        let (pos, usual) = usual_way(&mut self.track, &head).expect("the path ends at a rail");
        if !usual.junction {
            return Ok(usual);
        }
        let exit = match self.holder(usual.segment) {
            // Points do not move under a train.
            Some((_, held)) if held.from == usual.from => held.to,
            Some((_, held)) if held.to == usual.from => held.from,
            Some((other, _)) => return Err(Refusal::Crossed(other)),
            None => self.ask(pos, &usual, lead, hook).unwrap_or(usual.to),
        };
        if exit == usual.from {
            return Err(Refusal::TurnedBack);
        }
        Ok(Piece::junction(&self.track, usual.segment, usual.from, exit))
    }

    fn ask(
        &self,
        pos: BlockPos,
        usual: &Piece,
        cart: Uuid,
        hook: &mut dyn RailHook,
    ) -> Option<Side> {
        if !self.track.segments[usual.segment].zones[0].is_custom() {
            return None;
        }
        let rail = &self.track.cell(pos)?.rail;
        let RailKind::Custom(kind) = &rail.kind else { return None };
        let approach = Approach {
            kind,
            pos,
            shape: rail.shape,
            powered: rail.powered,
            entry: usual.from,
            usual_exit: usual.to,
            cart,
            cart_type: self.carts[&cart].cart_type(),
        };
        hook.next_direction(&approach).filter(|&side| rail.shape.leads_to(side))
    }

    /// The oldest train that is on a junction now, and its way through.
    fn holder(&self, junction: SegmentId) -> Option<(TrainId, Piece)> {
        let holders = self.track.segments[junction].trains().filter_map(|id| {
            let train = &self.trains[id];
            let (tail, _) = train.body(self.now);
            let held =
                train.pieces.iter().find(|piece| piece.segment == junction && tail < piece.end());
            Some((id, *held?))
        });
        holders.min_by_key(|&(id, _)| self.trains[id].serial)
    }

    /// Lengthens a draft's path at both ends, the usual way, until its body is on it.
    pub(crate) fn cover(&mut self, train: &mut Train) {
        for _ in 0..2 {
            while train.head().end() < train.nose()
                && let Some((_, piece)) = usual_way(&mut self.track, train.head())
            {
                train.push(piece);
            }
            train.reverse();
        }
    }

    /// Whether a draft is clear of itself, and of every train but those that it `replaces`.
    pub(crate) fn has_room(&self, draft: &Train, replaces: &[TrainId]) -> bool {
        let body = (draft.tail(), draft.nose());
        draft.pieces.iter().enumerate().all(|(index, piece)| {
            let clear_of = |pieces: &[Piece], other_body| {
                !pieces.iter().any(|other| overlap(piece, body, other, other_body))
            };
            let others = self.track.segments[piece.segment].trains();
            clear_of(&draft.pieces[..index], body)
                && others
                    .filter(|id| !replaces.contains(id))
                    .all(|id| clear_of(&self.trains[id].pieces, self.trains[id].body(self.now)))
        })
    }
}

/// The rail after `head`, and the piece there as the points lie.
pub fn usual_way(track: &mut Track, head: &Piece) -> Option<(BlockPos, Piece)> {
    let (pos, id) = track.follow(head.segment, head.exit())?;
    let (segment, entry) = (&track.segments[id], head.to.opposite());
    let piece = match segment.junction {
        Some(shape) => {
            Piece::junction(track, id, entry, shape.exit(entry, segment.zones[0].powered))
        }
        None => Piece::line(track, id, (segment.first, segment.from) != (pos, entry)),
    };
    Some((pos, piece))
}

fn overlap(
    one: &Piece,
    body: (Length, Length),
    other: &Piece,
    other_body: (Length, Length),
) -> bool {
    // The part of its segment that a body covers, on the segment's own axis.
    let covered = |piece: &Piece, (tail, nose): (Length, Length)| {
        piece.on_segment(tail.max(piece.start), nose.min(piece.end()))
    };
    let ([low, high], [other_low, other_high]) = (covered(one, body), covered(other, other_body));
    if one.shares_way(other) {
        high.min(other_high) - low.max(other_low) > TOUCH
    } else {
        one.segment == other.segment && high > low && other_high >= other_low
    }
}
