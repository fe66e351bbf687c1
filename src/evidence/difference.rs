//! Where two screenshots differ.

use std::{collections::BTreeSet, io::Cursor};

use image::{ImageFormat, ImageReader, RgbImage};

use super::EvidenceError;

/// Pixels are compared in squares of this size, and squares this many apart are one region.
const SQUARE: u32 = 12;
const REACH: u32 = 2;
/// A colour that moves no more than this is the same to the eye, as after a fade.
const TOLERANCE: u8 = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug)]
pub struct Difference {
    /// Of the later picture.
    pub width: u32,
    pub height: u32,
    pub regions: Vec<Region>,
}

impl Difference {
    /// For a picture of which it is known where to look.
    pub fn at(png: &[u8], region: Region) -> Result<Self, EvidenceError> {
        let (width, height) =
            ImageReader::with_format(Cursor::new(png), ImageFormat::Png).into_dimensions()?;
        Ok(Self { width, height, regions: vec![region] })
    }

    pub fn between(before: &RgbImage, after: &RgbImage) -> Self {
        let (width, height) = after.dimensions();
        if before.dimensions() != (width, height) {
            return Self { width, height, regions: vec![Region { x: 0, y: 0, width, height }] };
        }
        let mut changed = BTreeSet::new();
        let (row, strip) = (width as usize * 3, SQUARE as usize * 3);
        for (y, (old, new)) in (0..).zip(before.chunks(row).zip(after.chunks(row))) {
            for (x, (old, new)) in (0..).zip(old.chunks(strip).zip(new.chunks(strip))) {
                if old != new && old.iter().zip(new).any(|(old, new)| old.abs_diff(*new) > TOLERANCE) {
                    changed.insert((x, y / SQUARE));
                }
            }
        }
        let mut regions = Vec::new();
        while let Some(first) = changed.pop_first() {
            let (mut least, mut most, mut open) = (first, first, vec![first]);
            while let Some((x, y)) = open.pop() {
                (least, most) = ((least.0.min(x), least.1.min(y)), (most.0.max(x), most.1.max(y)));
                let around = |at: u32| at.saturating_sub(REACH)..=at + REACH;
                open.extend(
                    around(x)
                        .flat_map(|x| around(y).map(move |y| (x, y)))
                        .filter(|near| changed.remove(near)),
                );
            }
            let (x, y) = (least.0 * SQUARE, least.1 * SQUARE);
            let (right, bottom) = (width.min((most.0 + 1) * SQUARE), height.min((most.1 + 1) * SQUARE));
            regions.push(Region { x, y, width: right - x, height: bottom - y });
        }
        let all = regions.clone();
        regions.retain(|region| !all.iter().any(|other| other != region && other.holds(region)));
        Self { width, height, regions }
    }
}

impl Region {
    fn holds(&self, other: &Self) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && other.x + other.width <= self.x + self.width
            && other.y + other.height <= self.y + self.height
    }
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn near_changes_are_one_region_far_ones_are_two_and_a_fade_is_none() {
        let before = RgbImage::from_pixel(200, 100, Rgb([250; 3]));
        let mut after = RgbImage::from_pixel(200, 100, Rgb([245; 3]));
        assert_eq!(Difference::between(&before, &after).regions, []);
        for (x, y) in [(13, 13), (30, 25), (199, 99)] {
            after.put_pixel(x, y, Rgb([0; 3]));
        }
        assert_eq!(
            Difference::between(&before, &after).regions,
            [Region { x: 12, y: 12, width: 24, height: 24 }, Region { x: 192, y: 96, width: 8, height: 4 }]
        );
    }
}
