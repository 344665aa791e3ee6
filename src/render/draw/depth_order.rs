//! Orders opaque instances roughly from front to back, so that the depth test spares the shading of what is
//! hidden. It is a counting sort.

const DEPTH_BANDS: usize = 64;

/// Dropping this many bits of a float leaves four steps for each doubling.
const DEPTH_BAND_SHIFT: u32 = f32::MANTISSA_DIGITS - 3;

/// Fills `ordered`, which is as long as `items`, with the `value` of each item.
pub(super) fn order_nearest_first<Item, Value>(
    items: &[Item],
    ordered: &mut [Value],
    depth: impl Fn(&Item) -> f32,
    value: impl Fn(&Item) -> Value,
) {
    let step = |item: &Item| (depth(item).max(f32::MIN_POSITIVE).to_bits() >> DEPTH_BAND_SHIFT) as usize;
    let farthest = items.iter().map(step).max().unwrap_or(0);
    let band = |item: &Item| (step(item) + DEPTH_BANDS - 1).saturating_sub(farthest);

    let mut counts = [0; DEPTH_BANDS];
    for item in items {
        counts[band(item)] += 1;
    }
    let mut next_in_band = [0; DEPTH_BANDS];
    for band in 1..DEPTH_BANDS {
        next_in_band[band] = next_in_band[band - 1] + counts[band - 1];
    }

    for item in items {
        let next = &mut next_in_band[band(item)];
        ordered[*next] = value(item);
        *next += 1;
    }
}
