//! The numbers by which a stored playback knows its rig and its clips. They are part of that format.

use super::asset::Asset;
use crate::handle::ClipId;
use flate2::Crc;
use foldhash::HashMap;

pub(crate) struct Fingerprint {
    /// Of the joints with their parents, the blend shapes and the expressions.
    pub rig: u32,
    /// For each clip. It comes from the name, so that it holds wherever other clips are added.
    keys: Vec<u32>,
    clips: HashMap<u32, ClipId>,
}

/// The CRC-32 of PNG and zlib.
pub(crate) fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum()
}

impl Fingerprint {
    pub(super) fn new(Asset { skeleton, clip_names, .. }: &Asset) -> Self {
        let joints = skeleton
            .joints
            .iter()
            .zip(&skeleton.parents)
            .map(|((_, name), parent)| (name, parent.map_or(u32::MAX, |parent| parent.0)));
        let shapes = skeleton.morphs.iter().map(|(_, name)| (name, u32::MAX - 1));
        let expressions = skeleton.expressions.iter().map(|(_, name)| (name, u32::MAX - 2));
        let mut rig = Crc::new();
        for (name, number) in joints.chain(shapes).chain(expressions) {
            rig.update(name.as_bytes());
            rig.update(&number.to_le_bytes());
        }

        let (mut keys, mut clips) = (Vec::new(), HashMap::default());
        // The last key that each checksum has led to, which keeps many clips of one name from taking quadratic time.
        let mut latest = HashMap::default();
        for (clip, name) in clip_names.iter() {
            let sum = checksum(name.as_bytes());
            let key = latest.entry(sum).or_insert(sum);
            while clips.contains_key(key) {
                *key = key.wrapping_add(1);
            }
            clips.insert(*key, clip);
            keys.push(*key);
        }
        Self { rig: rig.sum(), keys, clips }
    }

    #[inline]
    pub fn key_of(&self, clip: ClipId) -> u32 {
        self.keys[clip.index()]
    }

    #[inline]
    pub fn clip(&self, key: u32) -> Option<ClipId> {
        self.clips.get(&key).copied()
    }
}
