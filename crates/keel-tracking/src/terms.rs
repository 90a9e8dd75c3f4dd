//! The first frame in each direction: the client's offer, and the server's answer.

use std::collections::BTreeSet;

use keel_model::Limits;
use keel_voxel::Key;

use crate::{
    ClientConfig, Config, Malformed, MessageSizes, Refusal,
    config::MAX_FEATURES,
    wire::{Wire, fields, take, valid},
};

/// The version of the wire format that this crate speaks.
pub const PROTOCOL_VERSION: u32 = 1;

/// What a server and a client have agreed on.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    /// The features that both have.
    pub features: BTreeSet<Key>,
    /// The sizes that both accept.
    pub message_sizes: MessageSizes,
    /// The server's limits.
    pub limits: Limits,
}

pub(crate) type Answer = Result<Terms, Refusal>;

pub(crate) fn offer(config: &ClientConfig) -> Vec<u8> {
    let ClientConfig { features, message_sizes, limits, .. } = config.clone();
    let mut frame = Vec::new();
    PROTOCOL_VERSION.put(&mut frame);
    Terms { features, message_sizes, limits }.put(&mut frame);
    frame
}

pub(crate) fn answer(mut frame: &[u8], config: &Config) -> Result<Answer, Malformed> {
    // Another version may go on in any way.
    if u32::take(&mut frame)? != PROTOCOL_VERSION {
        return Ok(Err(Refusal::Version(PROTOCOL_VERSION)));
    }
    let offer = Terms::take(&mut frame)?;
    valid(frame.is_empty() && offer.is_valid(), "offer")?;
    if let Some(missing) = config.required_features.difference(&offer.features).next() {
        return Ok(Err(Refusal::MissingFeature(missing.clone())));
    }
    let sizes = |it: Limits| [it.cells, it.extent, it.carrier_bytes, it.cell_bytes];
    if sizes(config.limits).into_iter().zip(sizes(offer.limits)).any(|(ours, theirs)| ours > theirs)
    {
        return Ok(Err(Refusal::Limits));
    }
    Ok(Ok(Terms {
        features: &(&config.features & &offer.features) | &config.required_features,
        message_sizes: config.message_sizes.min(offer.message_sizes),
        limits: config.limits,
    }))
}

pub(crate) fn read_answer(mut frame: &[u8], config: &ClientConfig) -> Result<Answer, Malformed> {
    let answer = Answer::take(&mut frame)?;
    let was_offered = |terms: &Terms| {
        terms.is_valid()
            && terms.features.is_subset(&config.features)
            && terms.message_sizes.min(config.message_sizes) == terms.message_sizes
    };
    valid(frame.is_empty() && answer.iter().all(was_offered), "answer")?;
    Ok(answer)
}

impl Terms {
    fn is_valid(&self) -> bool {
        self.message_sizes.is_valid() && self.limits.check().is_ok()
    }
}

fields!(Terms: features, message_sizes, limits);
fields!(MessageSizes: to_client, to_server);
fields!(Limits: cells, extent, carrier_bytes, cell_bytes, scheduled_ticks, step_blocks, step_degrees);

impl Wire<'_> for BTreeSet<Key> {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        self.iter().for_each(|key| key.put(out));
    }

    fn take(input: &mut &[u8]) -> Result<Self, Malformed> {
        let count = usize::take(input)?;
        valid(count <= MAX_FEATURES, "feature count")?;
        (0..count).map(|_| take(input)).collect()
    }
}

impl Wire<'_> for Answer {
    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Ok(terms) => {
                out.push(0);
                terms.put(out);
            }
            Err(Refusal::Version(version)) => [1, *version].put(out),
            Err(Refusal::MissingFeature(key)) => {
                out.push(2);
                key.put(out);
            }
            Err(Refusal::Limits) => out.push(3),
        }
    }

    fn take(input: &mut &[u8]) -> Result<Self, Malformed> {
        Ok(match u32::take(input)? {
            0 => Ok(take(input)?),
            1 => Err(Refusal::Version(take(input)?)),
            2 => Err(Refusal::MissingFeature(take(input)?)),
            3 => Err(Refusal::Limits),
            _ => return Err(Malformed::Invalid("answer")),
        })
    }
}
