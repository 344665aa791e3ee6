//! The C calls that give a model what a VRM file gives an avatar: a facing, expressions, a gaze, constraints and springs.

use super::arguments::{
    Growable, RiglKey, RiglString, RiglVec3, choose, default_call, index_of, optional_joint, read_slice,
    read_struct, write_array, write_struct,
};
use super::boundary::{RiglHandle, bool_call, index_call};
use super::registry::{ModelObject, find, find_model, model_call};
use super::springs::{ListedChain, RiglSpringChain, RiglSpringJoint};
use crate::anim::MaterialColor;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::model::{Expression, Model, SeenBy};
use crate::pose::{ConstraintKind, ExpressionKind, Gaze, GazeRange, JointConstraint, Override};
use std::ptr::null;

pub const RIGL_COLOR_BASE: u32 = 0;
pub const RIGL_COLOR_EMISSIVE: u32 = 1;
pub const RIGL_COLOR_SHADE: u32 = 2;
pub const RIGL_COLOR_MATCAP: u32 = 3;
pub const RIGL_COLOR_RIM: u32 = 4;
pub const RIGL_COLOR_OUTLINE: u32 = 5;

/// VRM's names for speech, blinking and looking decide the kind.
pub const RIGL_EXPRESSION_BY_NAME: u32 = 0;
pub const RIGL_EXPRESSION_MOUTH: u32 = 1;
pub const RIGL_EXPRESSION_BLINK: u32 = 2;
pub const RIGL_EXPRESSION_GAZE: u32 = 3;
/// No other expression holds it back.
pub const RIGL_EXPRESSION_OTHER: u32 = 4;

pub const RIGL_OVERRIDE_NONE: u32 = 0;
/// They are off while it has any weight.
pub const RIGL_OVERRIDE_BLOCK: u32 = 1;
/// They weaken as its weight grows.
pub const RIGL_OVERRIDE_BLEND: u32 = 2;

/// The joint takes its source's whole turn.
pub const RIGL_CONSTRAINT_ROTATION: u32 = 0;
/// It takes the part of that turn which is about the axis.
pub const RIGL_CONSTRAINT_ROLL: u32 = 1;
/// The axis points at the source.
pub const RIGL_CONSTRAINT_AIM: u32 = 2;

/// Only what the head moves is hidden from the first person.
pub const RIGL_SEEN_BY_AUTO: u32 = 0;
pub const RIGL_SEEN_BY_BOTH: u32 = 1;
pub const RIGL_SEEN_BY_FIRST_PERSON: u32 = 2;
pub const RIGL_SEEN_BY_THIRD_PERSON: u32 = 3;
const SEEN_BY: [(u32, SeenBy); 4] = [
    (RIGL_SEEN_BY_AUTO, SeenBy::Auto),
    (RIGL_SEEN_BY_BOTH, SeenBy::Both),
    (RIGL_SEEN_BY_FIRST_PERSON, SeenBy::FirstPerson),
    (RIGL_SEEN_BY_THIRD_PERSON, SeenBy::ThirdPerson),
];

/// A model that faces along another level direction, which its gaze goes by. No vertex moves.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_forward(model: RiglHandle, forward: RiglVec3) -> RiglHandle {
    model_call(|| find_model(model)?.with_forward(forward.read()?))
}

/// Writes an avatar's picture, a PNG or JPEG file, to the first `capacity` of `bytes`. Returns its length, which is 0 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_thumbnail(model: RiglHandle, bytes: *mut u8, capacity: usize) -> isize {
    index_call(|| {
        let model = find_model(model)?;
        let thumbnail = model.metadata().map_or(&[][..], |metadata| &metadata.thumbnail);
        // SAFETY: the header's rule for arrays.
        unsafe { write_array(bytes, capacity, thumbnail.iter().copied()) }
    })
}

/// The `RIGL_SEEN_BY_` constant of a part, which `rigl_model_with_first_person` acts on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_seen_by(model: RiglHandle, part: RiglKey) -> isize {
    index_call(|| {
        let seen_by = find_model(model)?.seen_by(part)?;
        Ok(SEEN_BY.iter().position(|&(_, known)| known == seen_by).unwrap_or_default())
    })
}

/// A model in which a part has another such constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_seen_by(model: RiglHandle, part: RiglKey, seen_by: u32) -> RiglHandle {
    model_call(|| find_model(model)?.with_seen_by(part, choose(seen_by, "RIGL_SEEN_BY_", &SEEN_BY)?))
}

/// What an expression at full weight adds to a blend shape.
#[repr(C)]
pub struct RiglExpressionMorph {
    morph: RiglKey,
    weight: f32,
}

/// The linear colour that an expression at full weight gives a material.
#[repr(C)]
pub struct RiglExpressionColor {
    material: RiglKey,
    /// A `RIGL_COLOR_` constant.
    which: u32,
    color: [f32; 4],
}

/// At an expression's full weight, a material's maps are read at `offset + scale * uv`.
#[repr(C)]
pub struct RiglExpressionUv {
    material: RiglKey,
    offset: [f32; 2],
    scale: [f32; 2],
}

/// One name that drives blend shapes, colours and texture transforms together.
#[repr(C)]
pub struct RiglExpression {
    size: usize,
    morph_count: usize,
    morphs: *const RiglExpressionMorph,
    color_count: usize,
    colors: *const RiglExpressionColor,
    uv_count: usize,
    uvs: *const RiglExpressionUv,
    /// The `RIGL_EXPRESSION_` constant by which others can hold it back.
    kind: u32,
    /// For the expressions of the mouth, of blinking and of the gaze, the `RIGL_OVERRIDE_` constant by which it holds them back.
    overrides: [u32; 3],
    /// Whether it is wholly on above a weight of 0.5, and wholly off otherwise.
    is_binary: bool,
}

impl Default for RiglExpression {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            morph_count: 0,
            morphs: null(),
            color_count: 0,
            colors: null(),
            uv_count: 0,
            uvs: null(),
            kind: RIGL_EXPRESSION_BY_NAME,
            overrides: [RIGL_OVERRIDE_NONE; 3],
            is_binary: false,
        }
    }
}

impl Growable for RiglExpression {
    const SET_UP_BY: &'static str = "rigl_expression_default";
}

impl RiglExpression {
    /// # Safety
    /// The arrays have the lengths that the struct states.
    unsafe fn to_expression(&self, name: &str, model: &Model) -> Result<Expression> {
        const COLORS: [(u32, MaterialColor); 6] = [
            (RIGL_COLOR_BASE, MaterialColor::Base),
            (RIGL_COLOR_EMISSIVE, MaterialColor::Emissive),
            (RIGL_COLOR_SHADE, MaterialColor::Shade),
            (RIGL_COLOR_MATCAP, MaterialColor::Matcap),
            (RIGL_COLOR_RIM, MaterialColor::Rim),
            (RIGL_COLOR_OUTLINE, MaterialColor::Outline),
        ];
        const KINDS: [(u32, ExpressionKind); 3] = [
            (RIGL_EXPRESSION_MOUTH, ExpressionKind::Mouth),
            (RIGL_EXPRESSION_BLINK, ExpressionKind::Blink),
            (RIGL_EXPRESSION_GAZE, ExpressionKind::Gaze),
        ];
        const OVERRIDES: [(u32, Override); 3] = [
            (RIGL_OVERRIDE_NONE, Override::None),
            (RIGL_OVERRIDE_BLOCK, Override::Block),
            (RIGL_OVERRIDE_BLEND, Override::Blend),
        ];

        // SAFETY: this function's contract.
        let (morphs, colors, uvs) = unsafe {
            (
                read_slice(self.morphs, self.morph_count)?,
                read_slice(self.colors, self.color_count)?,
                read_slice(self.uvs, self.uv_count)?,
            )
        };
        let mut expression = Expression::new(name);
        for &RiglExpressionMorph { morph, weight } in morphs {
            expression.add_morph(model.morphs().find(morph)?, weight);
        }
        for &RiglExpressionColor { material, which, color } in colors {
            expression.add_color(
                model.materials().find(material)?,
                choose(which, "RIGL_COLOR_", &COLORS)?,
                color.into(),
            );
        }
        for &RiglExpressionUv { material, offset, scale } in uvs {
            expression.add_uv_transform(model.materials().find(material)?, offset.into(), scale.into());
        }
        for ((_, kind), how) in KINDS.into_iter().zip(self.overrides) {
            expression.set_override(kind, choose(how, "RIGL_OVERRIDE_", &OVERRIDES)?);
        }
        match self.kind {
            RIGL_EXPRESSION_BY_NAME => &mut expression,
            RIGL_EXPRESSION_OTHER => expression.set_kind(None),
            kind => expression.set_kind(Some(choose(kind, "RIGL_EXPRESSION_", &KINDS)?)),
        }
        .set_binary(self.is_binary);
        Ok(expression)
    }
}

/// Sets an expression to one that drives nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_expression_default(expression: *mut RiglExpression, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(expression, size) }
}

/// A model with one more expression. If the name is taken, it replaces the old one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_with_expression(
    model: RiglHandle,
    name: RiglString,
    expression: *const RiglExpression,
) -> RiglHandle {
    model_call(|| {
        let model = find_model(model)?;
        // SAFETY: the header's rules for structs and arrays.
        let expression = unsafe { read_struct(expression)?.to_expression(name.read()?, &model) }?;
        model.with_expressions(&[expression])
    })
}

/// How far the eyes follow a target in one direction. If both are 0, they follow as a person's do.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct RiglGazeRange {
    /// The target's angle at which they stop.
    input: f32,
    /// The angle of an eye's joint there, or the weight of the expression.
    output: f32,
}

/// How a model's eyes move. Joints are given by their indices.
#[repr(C)]
pub struct RiglGaze {
    size: usize,
    head: usize,
    /// The left and the right eye, or -1. With neither, the expressions "lookLeft", "lookRight", "lookUp" and "lookDown" are driven.
    eyes: [isize; 2],
    /// The point between the eyes, in the head's space.
    origin: [f32; 3],
    inward: RiglGazeRange,
    outward: RiglGazeRange,
    up: RiglGazeRange,
    down: RiglGazeRange,
}

impl Default for RiglGaze {
    fn default() -> Self {
        let [inward, outward, up, down] = [RiglGazeRange::default(); 4];
        Self { size: size_of::<Self>(), head: 0, eyes: [-1; 2], origin: [0.0; 3], inward, outward, up, down }
    }
}

impl Growable for RiglGaze {
    const SET_UP_BY: &'static str = "rigl_gaze_default or rigl_model_gaze";
}

/// Sets a gaze to one without eye joints, and with a person's ranges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_gaze_default(gaze: *mut RiglGaze, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(gaze, size) }
}

/// Writes a model's gaze. It fails if the model has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_gaze(model: RiglHandle, gaze: *mut RiglGaze, size: usize) -> bool {
    bool_call(|| {
        let model = find_model(model)?;
        ensure!(!gaze.is_null(), "a pointer is null");
        let own = model.gaze().ok_or_else(|| Error::new(ErrorKind::NotFound, "the model has no gaze"))?;
        let [inward, outward, up, down] = [own.inward, own.outward, own.up, own.down]
            .map(|GazeRange { input, output, .. }| RiglGazeRange { input, output });
        let (head, eyes, origin) = (own.head.index(), own.eyes.map(index_of), own.origin.to_array());
        // SAFETY: the header's rule for structs.
        unsafe { write_struct(gaze, size, &RiglGaze { size, head, eyes, origin, inward, outward, up, down }) }
    })
}

/// A model with eyes that `rigl_instance_set_gaze` aims.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_with_gaze(model: RiglHandle, gaze: *const RiglGaze) -> RiglHandle {
    model_call(|| {
        let model = find_model(model)?;
        // SAFETY: the header's rule for structs.
        let RiglGaze { head, eyes: [left, right], origin, inward, outward, up, down, .. } =
            unsafe { read_struct(gaze) }?;
        let eyes = [optional_joint(&model, left)?, optional_joint(&model, right)?];
        let mut gaze = Gaze::new(model.joints().find(head)?, origin.into(), eyes);
        for (range, given) in [
            (&mut gaze.inward, inward),
            (&mut gaze.outward, outward),
            (&mut gaze.up, up),
            (&mut gaze.down, down),
        ] {
            if given != RiglGazeRange::default() {
                *range = GazeRange::new(given.input, given.output);
            }
        }
        model.with_gaze(&gaze)
    })
}

/// Makes the joint of one index follow that of another.
#[repr(C)]
pub struct RiglConstraint {
    joint: usize,
    source: usize,
    /// A `RIGL_CONSTRAINT_` constant.
    kind: u32,
    /// In the joint's own space.
    axis: [f32; 3],
    weight: f32,
}

/// Writes a model's constraints to the first `capacity` places of `constraints`, and returns how many it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_constraints(
    model: RiglHandle,
    constraints: *mut RiglConstraint,
    capacity: usize,
) -> isize {
    let for_c = |&JointConstraint { joint, source, kind, weight, .. }: &JointConstraint| {
        let (kind, axis) = match kind {
            ConstraintKind::Rotation => (RIGL_CONSTRAINT_ROTATION, [0.0; 3]),
            ConstraintKind::Roll(axis) => (RIGL_CONSTRAINT_ROLL, axis.into()),
            ConstraintKind::Aim(axis) => (RIGL_CONSTRAINT_AIM, axis.into()),
        };
        RiglConstraint { joint: joint.index(), source: source.index(), kind, axis, weight }
    };
    // SAFETY: the header's rule for arrays.
    index_call(|| unsafe {
        write_array(constraints, capacity, find_model(model)?.constraints().iter().map(for_c))
    })
}

/// A model with `count` constraints in place of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_with_constraints(
    model: RiglHandle,
    constraints: *const RiglConstraint,
    count: usize,
) -> RiglHandle {
    model_call(|| {
        let model = find_model(model)?;
        let from_c = |&RiglConstraint { joint, source, kind, axis, weight }: &RiglConstraint| {
            let kinds = [
                (RIGL_CONSTRAINT_ROTATION, ConstraintKind::Rotation),
                (RIGL_CONSTRAINT_ROLL, ConstraintKind::Roll(axis.into())),
                (RIGL_CONSTRAINT_AIM, ConstraintKind::Aim(axis.into())),
            ];
            let (joint, source) = (model.joints().find(joint)?, model.joints().find(source)?);
            Ok(JointConstraint {
                weight,
                ..JointConstraint::new(joint, source, choose(kind, "RIGL_CONSTRAINT_", &kinds)?)
            })
        };
        // SAFETY: the header's rule for arrays.
        let given = unsafe { read_slice(constraints, count) }?;
        model.with_constraints(&given.iter().map(from_c).collect::<Result<Vec<_>>>()?)
    })
}

/// Writes a model's chains to the first `capacity` places of `chains`, and returns how many it has. Their arrays live as long as
/// the model's handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_springs(
    model: RiglHandle,
    chains: *mut RiglSpringChain,
    capacity: usize,
) -> isize {
    index_call(|| {
        let object = find::<ModelObject>(model)?;
        let listed =
            object.springs.get_or_init(|| object.model.springs().iter().map(ListedChain::of).collect());
        // SAFETY: the header's rule for arrays.
        unsafe { write_array(chains, capacity, listed.iter().map(ListedChain::for_c)) }
    })
}

/// Writes springs with the usual numbers for `root` and all the joints below it to the first `capacity` places of `joints`, and
/// returns how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_spring_chain(
    model: RiglHandle,
    root: RiglKey,
    joints: *mut RiglSpringJoint,
    capacity: usize,
) -> isize {
    index_call(|| {
        let chain = find_model(model)?.spring_chain(root)?;
        // SAFETY: the header's rule for arrays.
        unsafe { write_array(joints, capacity, chain.joints.iter().map(RiglSpringJoint::of)) }
    })
}

/// A model with `count` chains of springs in place of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_with_springs(
    model: RiglHandle,
    chains: *const RiglSpringChain,
    count: usize,
) -> RiglHandle {
    model_call(|| {
        let model = find_model(model)?;
        // SAFETY: the header's rule for arrays.
        let given = unsafe { read_slice(chains, count) }?;
        model.with_springs(&given.iter().map(|chain| chain.to_chain(&model)).collect::<Result<Vec<_>>>()?)
    })
}
