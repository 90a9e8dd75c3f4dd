//! One commit on its way to the disk: captured on the tick thread, then encoded by the writer.

use bytes::Bytes;
use keel_model::{Carrier, Uuid};

use crate::{
    CarrierSummary, Error, Holder, Image, RailKey, Stamp,
    error::catch_panic,
    palette::Palette,
    record::{self, CHECKSUM_BYTES, IMAGE_OFFSET, Subject},
};

/// A holder as it was at the tick boundary.
pub enum Captured {
    Carrier(Box<Carrier>, Palette),
    Moved(Box<CarrierSummary>),
    Removed(Uuid),
    Image(Holder, Image),
    Rail(RailKey, Option<Bytes>),
}

pub struct Capture {
    pub stamp: Stamp,
    pub holders: Vec<Captured>,
    pub acknowledged: Vec<(Holder, Stamp)>,
}

/// Writing a batch twice leaves what writing it once does.
#[derive(Default)]
pub struct Batch {
    pub stamp: Stamp,
    /// `None` removes the record.
    pub records: Vec<(Subject, Option<Bytes>)>,
    pub acknowledged: Vec<(Holder, Stamp)>,
    pub carriers: Vec<(Uuid, Option<CarrierSummary>)>,
    /// Shares its bytes with `records`.
    pub images: Vec<(Holder, Bytes)>,
}

impl Capture {
    pub fn encode(self) -> Result<Batch, Error> {
        let mut batch =
            Batch { stamp: self.stamp, acknowledged: self.acknowledged, ..Batch::default() };
        for holder in self.holders {
            match holder {
                Captured::Carrier(carrier, palette) => batch.push_carrier(&carrier, &palette)?,
                Captured::Moved(summary) => batch.push_motion(*summary),
                Captured::Removed(uuid) => {
                    let subjects = [Subject::Motion(uuid), Subject::Cells(uuid)];
                    batch.records.extend(subjects.map(|subject| (subject, None)));
                    batch.carriers.push((uuid, None));
                }
                Captured::Image(holder, image) => batch.push_image(holder, image)?,
                Captured::Rail(key, record) => {
                    let value = record.map(|record| record::seal(record.into()).into());
                    batch.records.push((Subject::Rail(key), value));
                }
            }
        }
        Ok(batch)
    }
}

impl Batch {
    fn push_carrier(&mut self, carrier: &Carrier, palette: &Palette) -> Result<(), Error> {
        let uuid = carrier.identity().uuid;
        let cells = carrier.encode(&palette.index());
        let cells = cells.map_err(|error| Error::Unencodable(uuid, error))?;
        self.records.push((Subject::Cells(uuid), Some(record::seal(cells).into())));
        self.push_motion(CarrierSummary::of(carrier));
        Ok(())
    }

    fn push_motion(&mut self, summary: CarrierSummary) {
        let value = record::encode_motion(&summary).into();
        self.records.push((Subject::Motion(summary.uuid), Some(value)));
        self.carriers.push((summary.uuid, Some(summary)));
    }

    fn push_image(&mut self, holder: Holder, image: Image) -> Result<(), Error> {
        let image = catch_panic(|| image.into_bytes())
            .map_err(|message| Error::ImagePanicked(holder.clone(), message))?;
        if image.len() > Image::MAX_BYTES {
            return Err(Error::ImageTooLarge(holder, image.len()));
        }
        let value = Bytes::from(record::encode_image(self.stamp, &image));
        self.images.push((holder.clone(), value.slice(IMAGE_OFFSET..value.len() - CHECKSUM_BYTES)));
        self.records.push((Subject::Image(holder), Some(value)));
        Ok(())
    }
}
