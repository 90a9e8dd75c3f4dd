//! The track under a train.

use keel_model::Vec3;

use super::Train;
use crate::{
    Place, Side,
    track::{End, Passage, Segment, SegmentId, Track, Zone},
    units::{HALF, Length},
};

/// One segment, laid along a train's axis.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub segment: SegmentId,
    pub start: Length,
    pub length: Length,
    /// Whether the segment's own axis runs against the train's.
    pub against: bool,
    pub junction: bool,
    /// The sides by which the train's axis enters and leaves.
    pub from: Side,
    pub to: Side,
    /// What lies behind it and beyond it.
    pub ends: [End; 2],
}

impl Piece {
    /// The piece that holds `passage`, and how far into it the passage starts.
    pub fn holding(track: &mut Track, passage: Passage) -> (Self, Length) {
        let (id, place) = track.locate(passage.pos);
        let segment = &track.segments[id];
        if segment.junction.is_some() {
            return (Self::junction(track, id, passage.from, passage.to), 0);
        }
        let (end, own) = segment.passages[place];
        let against = own.from != passage.from;
        (
            Self::line(track, id, against),
            if against { segment.length - end } else { end - own.length() },
        )
    }

    pub fn line(track: &Track, id: SegmentId, against: bool) -> Self {
        let &Segment { length, from, to, ends: [start, finish, ..], .. } = &track.segments[id];
        let (from, to, ends) =
            if against { (to, from, [finish, start]) } else { (from, to, [start, finish]) };
        Self { segment: id, start: 0, length, against, junction: false, from, to, ends }
    }

    /// A junction's own axis runs from the lower side to the higher, whichever two are in use.
    pub fn junction(track: &Track, id: SegmentId, from: Side, to: Side) -> Self {
        let &Segment { length, ends, .. } = &track.segments[id];
        let ends = [ends[from as usize], ends[to as usize]];
        Self { segment: id, start: 0, length, against: from > to, junction: true, from, to, ends }
    }

    pub fn end(&self) -> Length {
        self.start + self.length
    }

    /// Which of the segment's ends is ahead.
    pub fn exit(&self) -> usize {
        if self.junction { self.to as usize } else { usize::from(!self.against) }
    }

    pub fn beyond(&self) -> End {
        self.ends[1]
    }

    /// Turns a range of the train's axis into one of the segment's.
    pub fn on_segment(&self, low: Length, high: Length) -> [Length; 2] {
        if self.against {
            [self.end() - high, self.end() - low]
        } else {
            [low - self.start, high - self.start]
        }
    }

    pub fn reverse(&mut self) {
        *self = Self {
            start: -self.end(),
            against: !self.against,
            from: self.to,
            to: self.from,
            ends: [self.ends[1], self.ends[0]],
            ..*self
        };
    }

    /// Whether both follow the same rails, either way.
    pub fn shares_way(&self, other: &Self) -> bool {
        let sides = |piece: &Self| (piece.from.min(piece.to), piece.from.max(piece.to));
        self.segment == other.segment && sides(self) == sides(other)
    }

    /// Of `parts` that divide the segment, the one that a point going up the axis is in or about
    /// to enter, with where it ends on the axis.
    #[inline]
    fn part<'a, T>(
        &self,
        parts: &'a [T],
        end: impl Fn(&T) -> Length,
        at: Length,
    ) -> (&'a T, Length) {
        let along = (at - self.start).clamp(0, self.length - 1);
        let along = if self.against { self.length - 1 - along } else { along };
        let index = parts.partition_point(|part| end(part) <= along);
        let ahead = if self.against {
            self.length - index.checked_sub(1).map_or(0, |before| end(&parts[before]))
        } else {
            end(&parts[index])
        };
        (&parts[index], self.start + ahead)
    }

    /// The zone at a point, where it ends, and its rise along the axis.
    #[inline(always)]
    pub fn zone<'a>(&self, track: &'a Track, at: Length) -> (&'a Zone, Length, i8) {
        let (zone, end) = self.part(&track.segments[self.segment].zones, |zone| zone.end, at);
        (zone, end, if self.against { -zone.rise } else { zone.rise })
    }

    /// The rail at a point, and where it starts.
    pub fn passage(&self, track: &Track, at: Length) -> (Passage, Length) {
        let (&(_, own), end) =
            self.part(&track.segments[self.segment].passages, |&(end, _)| end, at);
        let passage = if self.against { own.reversed() } else { own };
        let passage = if self.junction {
            Passage { from: self.from, to: self.to, ..passage }
        } else {
            passage
        };
        (passage, end - passage.length())
    }
}

impl Train {
    pub fn head(&self) -> &Piece {
        &self.pieces[self.pieces.len() - 1]
    }

    /// Adds a piece at the nose.
    pub fn push(&mut self, piece: Piece) {
        self.pieces.push(Piece { start: self.head().end(), ..piece });
    }

    #[inline]
    pub fn piece_index(&self, at: Length) -> usize {
        self.pieces[1..].iter().take_while(|piece| piece.start <= at).count()
    }

    pub fn passage(&self, track: &Track, at: Length) -> (Passage, Length) {
        self.pieces[self.piece_index(at)].passage(track, at)
    }

    /// The point of the track, and the direction of the axis there.
    pub fn point(&self, track: &Track, at: Length) -> (Vec3, Vec3) {
        let (passage, start) = self.passage(track, at);
        passage.point(at - start)
    }

    /// A cart points from its rear wheels to its front ones, so it turns smoothly at a kink.
    pub fn place(&self, track: &Track, at: Length, backwards: bool) -> Place {
        let chord = (self.point(track, at + HALF).0 - self.point(track, at - HALF).0).normalize();
        Place { position: self.point(track, at).0, facing: if backwards { -chord } else { chord } }
    }

    /// Drops the pieces that the tail has left, and passes each to `dropped`.
    pub fn trim_tail(&mut self, mut dropped: impl FnMut(Piece)) {
        while self.pieces.len() > 1 && self.pieces[0].end() <= self.tail() {
            dropped(self.pieces.remove(0));
        }
    }

    /// Drops the pieces that the nose has not entered, and passes each to `dropped`.
    pub fn trim_nose(&mut self, mut dropped: impl FnMut(Piece)) {
        while self.pieces.len() > 1 && self.head().start >= self.nose() {
            self.pieces.pop().into_iter().for_each(&mut dropped);
        }
    }
}
