//! Lifting trains off the segments and setting them down again, around an edit or a restart.

use std::collections::BTreeSet;

use crate::{
    EventKind, Rails,
    derailed::Loose,
    track::{Passage, SegmentId, Track},
    train::{Car, Piece, Train},
    units::Length,
};

/// The rails under a train, tail first, and where the first starts on its axis.
pub fn rails_under(train: &Train, track: &Track) -> (Vec<Passage>, Length) {
    let (mut passages, mut origin) = (Vec::new(), None);
    for piece in &train.pieces {
        let mut at = train.tail();
        loop {
            let (passage, start) = piece.passage(track, at);
            origin.get_or_insert(start);
            passages.push(passage);
            at = start + passage.length();
            if at >= piece.end().min(train.nose()) {
                break;
            }
        }
    }
    (passages, origin.unwrap_or_default())
}

/// What is left of a train on the track as it is now.
pub struct Laid {
    pub parts: Vec<Train>,
    pub derailed: Vec<(Car, Loose)>,
}

/// Sets down a train that has no pieces, and whose axis starts where `passages` do.
pub fn lay(track: &mut Track, mut train: Train, passages: &[Passage]) -> Laid {
    let mut cars = std::mem::take(&mut train.cars).into_iter().peekable();
    let mut laid = Laid { parts: Vec::new(), derailed: Vec::new() };
    let (mut old_start, mut previous) = (0, None::<Passage>);
    for (index, old) in passages.iter().enumerate() {
        let (start, is_last) = (old_start, index + 1 == passages.len());
        old_start += old.length();
        let on_it = std::iter::from_fn(|| cars.next_if(|car| is_last || car.at < old_start));
        let Some(new) = track.passage(old.pos, old.from, old.to) else {
            laid.derailed.extend(on_it.map(|car| {
                let loose = Loose::leaving(&car, old.point(car.at - start), train.speed);
                (car, loose)
            }));
            previous = None;
            continue;
        };
        let continues = previous.replace(new).is_some_and(|before| {
            before.to == new.from.opposite() && track.joined(before.pos, before.to) == Some(new.pos)
        });
        let (piece, offset) = Piece::holding(track, new);
        match laid.parts.last_mut() {
            Some(_) if continues && offset > 0 => {}
            Some(part) if continues => part.push(piece),
            _ => laid.parts.push(Train { pieces: [piece].into(), ..train.clone() }),
        }
        let part = laid.parts.last_mut().expect("one was just begun");
        let new_start = part.head().start + offset;
        part.cars.extend(on_it.map(|car| {
            // A rail that became a slope or a diagonal has changed its length.
            let along =
                i128::from(car.at - start) * i128::from(new.length()) / i128::from(old.length());
            Car { at: new_start + along as Length, ..car }
        }));
    }
    laid.parts.retain(|part| !part.cars.is_empty());
    laid
}

impl Rails {
    /// Changes the track. `segments` are all that the change makes wrong.
    pub(crate) fn relay(&mut self, segments: BTreeSet<SegmentId>, change: impl FnOnce(&mut Track)) {
        let ids = segments.iter().flat_map(|&segment| self.track.segments[segment].trains());
        let ids: BTreeSet<_> = ids.map(|id| (self.trains[id].serial, id)).collect();
        let mut lifted = Vec::with_capacity(ids.len());
        for (_, id) in ids {
            let mut train = self.remove_train(id);
            let (passages, origin) = rails_under(&train, &self.track);
            train.renumber(-origin);
            train.pieces.clear();
            lifted.push((train, passages));
        }
        segments.into_iter().for_each(|segment| self.track.drop_segment(segment));
        change(&mut self.track);
        for (train, passages) in lifted {
            let order: Vec<_> = train.cars.iter().map(|car| car.cart).collect();
            let laid = lay(&mut self.track, train, &passages);
            let linked = laid.parts.iter().flat_map(|part| &part.cars[1..]);
            let linked_behind: BTreeSet<_> = linked.map(|car| car.cart).collect();
            for &[rear, front] in order.array_windows() {
                if !linked_behind.contains(&front) {
                    self.report(rear, EventKind::Uncoupled(front));
                }
            }
            self.set_down(laid);
        }
    }

    pub(crate) fn set_down(&mut self, laid: Laid) {
        for (car, loose) in laid.derailed {
            self.report_left(&car);
            self.report(car.cart, EventKind::Derailed);
            self.set_loose(car.cart, loose);
        }
        for part in laid.parts {
            self.add_part(&part, &part.cars);
        }
    }
}
