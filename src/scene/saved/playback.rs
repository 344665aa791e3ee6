//! All that an instance plays, as one value. It holds the stored form, so saving to memory and to a file are one mechanism.

use super::layout;
use super::values::{Reader, Writer};
use crate::anim::Transform;
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::model::checksum;
use crate::scene::instance::instance::Instance;
use smallvec::SmallVec;
use std::cell::RefCell;

const VERSION: u8 = 1;
/// The version, and the [fingerprint](crate::model::Fingerprint) of the rig.
const HEADER_BYTES: usize = 5;
const CHECKSUM_BYTES: usize = 4;

#[derive(PartialEq)]
enum Source {
    Host,
    Undo,
}

thread_local! {
    /// Working memory: an instance that has just been written.
    static WRITTEN: RefCell<Vec<u8>> = RefCell::default();
}

/// All that decides an instance's pose, its next events and its root motion: clips, fades, one-shots, layers, values from
/// code, IK, planted feet and springs. Its transform and its appearance are not part of it.
///
/// The default is empty, and fits no instance.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Playback {
    /// The stored form.
    bytes: SmallVec<[u8; 128]>,
}

impl Clone for Playback {
    fn clone(&self) -> Self {
        Self { bytes: SmallVec::from_slice(&self.bytes) }
    }

    // The derived form would allocate.
    fn clone_from(&mut self, source: &Self) {
        self.set(&source.bytes);
    }
}

impl Playback {
    fn set(&mut self, bytes: &[u8]) {
        self.bytes.clear();
        self.bytes.extend_from_slice(bytes);
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The stored form. It is the same on every platform, and every later release reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.as_bytes().to_vec()
    }

    /// Reads the stored form, and refuses it if it is damaged or of a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut playback = Self::default();
        playback.read(bytes).map(|()| playback)
    }

    pub(crate) fn read(&mut self, bytes: &[u8]) -> Result<()> {
        let Some((content @ &[version, _, _, _, _, ..], &sum)) = bytes.split_last_chunk() else {
            return Err(Error::invalid(format_args!("playback: {} bytes are too few", bytes.len())));
        };
        ensure!(
            checksum(content) == u32::from_le_bytes(sum),
            "playback: its checksum is wrong, so it is damaged or cut short"
        );
        if version != VERSION {
            let cause = format!("playback: its version is {version}, and this release reads only {VERSION}");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        self.set(bytes);
        Ok(())
    }
}

impl Instance {
    /// All that the instance plays, as it is now. This changes nothing.
    pub fn playback(&self) -> Playback {
        let mut playback = Playback::default();
        self.save_playback(&mut playback);
        playback
    }

    /// [`playback`](Self::playback), in the memory of an earlier one.
    pub fn save_playback(&self, playback: &mut Playback) {
        WRITTEN.with_borrow_mut(|bytes| {
            self.write_to(bytes);
            bytes.extend(checksum(bytes).to_le_bytes());
            playback.set(bytes);
        });
    }

    /// Plays on from a [`Playback`] of any instance of this model, in any scene. The model may have gained clips since.
    /// Given the same transform, the same calls then give the same poses, events and root motion.
    ///
    /// It is an error, which changes nothing, if the playback is of another rig or plays a clip that the model lacks.
    pub fn set_playback(&mut self, playback: &Playback) -> Result<&mut Self> {
        ensure!(!playback.bytes.is_empty(), "playback: it is empty");
        let content = &playback.bytes[..playback.bytes.len() - CHECKSUM_BYTES];
        ensure!(
            content[1..HEADER_BYTES] == self.model().fingerprint().rig.to_le_bytes(),
            "playback: it is of another rig, whose joints, blend shapes or expressions differ from this model's"
        );
        WRITTEN.with_borrow_mut(|before| {
            self.write_to(before);
            let read = self.read_from(content, Source::Host);
            read.or_else(|error| self.read_from(before, Source::Undo).and(Err(error)))
        })?;
        self.was_restored = true;
        Ok(self.changed_as_a_whole())
    }

    /// All but the checksum.
    fn write_to(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        bytes.push(VERSION);
        bytes.extend(self.model().fingerprint().rig.to_le_bytes());
        layout::write(
            self,
            &mut Writer { bytes, model: self.model(), fingerprint: self.model().fingerprint() },
        );
    }

    fn read_from(&mut self, content: &[u8], source: Source) -> Result<()> {
        let model = &self.model().clone();
        let mut input = Reader {
            bytes: &content[HEADER_BYTES..],
            model,
            fingerprint: model.fingerprint(),
            is_strict: true,
            is_undoing: source == Source::Undo,
        };
        let outcome = layout::read(self, &mut input);
        outcome.at(format_args!("playback: byte {}", content.len() - input.bytes.len()))
    }

    /// Leaves each part of a playback at its default, with the memory that it has.
    pub(super) fn clear_playback(&mut self) {
        self.recipe.clear();
        if let Some(extras) = &mut self.extras {
            (extras.reports.wants_events, extras.reports.root_motion) = (false, Transform::IDENTITY);
            if let Some(planter) = &mut extras.planter {
                planter.restart();
            }
        }
    }
}
