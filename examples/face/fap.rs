//! The numbers of the MPEG-4 facial animation parameters (FAPs) that this example uses.

pub const OPEN_JAW: u8 = 3;
pub const HEAD_PITCH: u8 = 48;
pub const HEAD_YAW: u8 = 49;
pub const HEAD_ROLL: u8 = 50;

/// The FAPs that each side of the face has for itself.
pub struct SideFaps {
    pub stretch_lip_corner: u8,
    pub raise_lip_corner: u8,
    pub close_top_eyelid: u8,
    pub yaw_eyeball: u8,
    pub pitch_eyeball: u8,
    pub raise_inner_eyebrow: u8,
}

pub const LEFT: SideFaps = SideFaps {
    stretch_lip_corner: 6,
    raise_lip_corner: 12,
    close_top_eyelid: 19,
    yaw_eyeball: 23,
    pitch_eyeball: 25,
    raise_inner_eyebrow: 31,
};

pub const RIGHT: SideFaps = SideFaps {
    stretch_lip_corner: 7,
    raise_lip_corner: 13,
    close_top_eyelid: 20,
    yaw_eyeball: 24,
    pitch_eyeball: 26,
    raise_inner_eyebrow: 32,
};
