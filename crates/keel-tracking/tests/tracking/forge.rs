//! Messages written from docs/wire.md alone, to reach the decoders behind the checksums.

pub const LAST_PART: u8 = 1;

pub fn numbers(values: &[u64]) -> Vec<u8> {
    let mut out = Vec::new();
    for &(mut value) in values {
        while value > 127 {
            out.push(value as u8 | 128);
            value >>= 7;
        }
        out.push(value as u8);
    }
    out
}

pub fn bytes(data: &[u8]) -> Vec<u8> {
    [&numbers(&[data.len() as u64]), data].concat()
}

pub fn sealed(unsealed: &[u8]) -> Vec<u8> {
    [unsealed, &crc32fast::hash(unsealed).to_le_bytes()].concat()
}

/// A whole frame in one message.
pub fn message(number: u64, frame: &[u8]) -> Vec<u8> {
    sealed(&[&[LAST_PART], &numbers(&[number])[..], frame].concat())
}

/// No features, the default message sizes, and small limits.
pub fn terms() -> Vec<u8> {
    numbers(&[0, 65_536, 32_767, 4096, 128, 16 << 20, 64 << 10, 0, 0, 0])
}

pub fn offer() -> Vec<u8> {
    message(0, &[vec![1], terms()].concat())
}

pub fn acceptance() -> Vec<u8> {
    message(0, &[vec![0], terms()].concat())
}

/// Introduces, in slot 0, the carrier with UUID 1, unturned at the origin.
pub fn introduction(generation: u64) -> Vec<u8> {
    let one = 1f64.to_bits().swap_bytes();
    let pose = numbers(&[2, 0, 0, 0, 0, 0, 0, one, 0, 0, 0, 0, 0, 16, 0, 0, 0, 0, 0, 0]);
    [&[5], &1u128.to_be_bytes()[..], &numbers(&[generation]), &bytes(b"test:sea"), &pose].concat()
}

/// The body of a snapshot with one cell.
pub fn one_cell() -> Vec<u8> {
    [vec![1], bytes(b"test:block_1"), vec![0, 0, 0, 1, 1, 1, 1]].concat()
}

/// The manifest and the only segment of a snapshot in slot 0. Its last byte is the segment's.
pub fn snapshot(cells: u64, body: &[u8]) -> Vec<u8> {
    let packed = miniz_oxide::deflate::compress_to_vec(body, 0);
    let sizes = [body.len() as u64, packed.len() as u64, crc32fast::hash(&packed).into()];
    [numbers(&[6, 0, 0, cells]), numbers(&sizes), vec![7], bytes(&packed)].concat()
}
