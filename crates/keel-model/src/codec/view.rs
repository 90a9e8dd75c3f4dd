//! Walks an archived record without allocating. Checking and building both read through here.

use std::ops::Range;

use keel_voxel::{BlockPos, SectionPos};
use rkyv::{Archived, rancor::Failure};

use super::{
    DecodeError::{self, Malformed},
    envelope,
    record::{
        ArchivedAttachmentEntry, ArchivedExtrasEntry, ArchivedRecord, ArchivedSectionEntry,
        ArchivedTickEntry, NO_PAYLOAD,
    },
};
use crate::{MotionError, Pose, Quat, Rotation, Vec3};

impl ArchivedRecord {
    pub fn open(bytes: &[u8]) -> Result<&Self, DecodeError> {
        rkyv::access::<Self, Failure>(envelope::open(bytes)?)
            .map_err(|_| Malformed("a list, text or flag is not valid in the archive"))
    }

    pub fn pose(&self) -> Result<Pose, MotionError> {
        let vector = |values: [Archived<f64>; 3]| Vec3::from(values.map(f64::from));
        let rotation = Rotation::new(Quat {
            w: self.rotation_w.into(),
            x: self.rotation_x.into(),
            y: self.rotation_y.into(),
            z: self.rotation_z.into(),
        })?;
        Pose::new(vector(self.translation), vector(self.pivot), rotation)
    }

    /// The range of the cell columns that the section at this place in the list owns.
    pub fn cells_of(&self, section: usize) -> Range<usize> {
        let end = |section: usize| self.sections[section].cells_end.to_native() as usize;
        section.checked_sub(1).map_or(0, end)..end(section)
    }

    /// The state names, in palette order.
    pub fn palette(&self) -> impl Iterator<Item = Result<&str, DecodeError>> {
        let mut names = self.names.as_str();
        self.name_bytes.iter().map(move |&length| take_text(&mut names, length))
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor {
            extras: &self.extras,
            attachments: &self.attachments,
            keys: &self.keys,
            blobs: 0..self.blobs.len(),
        }
    }
}

impl ArchivedSectionEntry {
    pub fn section(&self) -> SectionPos {
        let [x, y, z] = widen(self.pos);
        SectionPos::new(x, y, z)
    }
}

impl ArchivedTickEntry {
    pub fn cell(&self) -> BlockPos {
        widen(self.pos).into()
    }
}

/// What has not been read of the areas that entries take their parts from.
pub struct Cursor<'a> {
    extras: &'a [ArchivedExtrasEntry],
    attachments: &'a [ArchivedAttachmentEntry],
    keys: &'a str,
    blobs: Range<usize>,
}

pub struct AttachmentView<'a> {
    pub key: &'a str,
    /// Within the blob area.
    pub data: Range<usize>,
    pub required: bool,
}

impl<'a> Cursor<'a> {
    pub fn extras(
        &mut self,
        section: &ArchivedSectionEntry,
    ) -> Result<&'a [ArchivedExtrasEntry], DecodeError> {
        let extras = self.extras.split_off(..usize::from(section.extras.to_native()));
        extras.ok_or(Malformed("a section's payload entries are missing"))
    }

    /// The range within the blob area.
    #[inline]
    pub fn payload(
        &mut self,
        entry: &ArchivedExtrasEntry,
    ) -> Result<Option<Range<usize>>, DecodeError> {
        (entry.payload_bytes != NO_PAYLOAD).then(|| self.blob(entry.payload_bytes)).transpose()
    }

    pub fn attachment(&mut self) -> Result<AttachmentView<'a>, DecodeError> {
        let entry = self.attachments.split_off_first();
        let entry = entry.ok_or(Malformed("an attachment is missing"))?;
        let (key, data) = (self.key(entry.key_bytes)?, self.blob(entry.data_bytes)?);
        Ok(AttachmentView { key, data, required: entry.required })
    }

    pub fn key(&mut self, length: Archived<u16>) -> Result<&'a str, DecodeError> {
        take_text(&mut self.keys, length)
    }

    pub fn is_at_end(&self) -> bool {
        self.extras.is_empty()
            && self.attachments.is_empty()
            && self.keys.is_empty()
            && self.blobs.is_empty()
    }

    #[inline]
    fn blob(&mut self, length: Archived<u32>) -> Result<Range<usize>, DecodeError> {
        let (start, length) = (self.blobs.start, length.to_native() as usize);
        if length > self.blobs.len() {
            return Err(Malformed("a payload or attachment runs past the end of the data"));
        }
        self.blobs.start += length;
        Ok(start..self.blobs.start)
    }
}

#[inline]
fn take_text<'a>(area: &mut &'a str, length: Archived<u16>) -> Result<&'a str, DecodeError> {
    let parts = area.split_at_checked(length.to_native().into());
    let (text, rest) = parts.ok_or(Malformed("a name or key does not fit the text"))?;
    *area = rest;
    Ok(text)
}

fn widen(pos: [Archived<i16>; 3]) -> [i32; 3] {
    pos.map(|value| value.to_native().into())
}
