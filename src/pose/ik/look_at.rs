//! Heads, eyes and turrets.

use super::solver::{Heading, Locals, Solver};
use crate::anim::real::{Real, Turn, multiply, unit_turn};
use crate::handle::JointId;
use crate::pose::algebra::{Affine, Local, Vector, shortest_arc};
use glam::{Affine3A, Mat3A, Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, PI};

/// The cosines of the body's tilt between which its own up takes over from the world's.
const UPRIGHT_COSINE: f32 = 0.8;
const LYING_COSINE: f32 = 0.3;

/// Within this angle of straight behind, a limited yaw goes back to the front, so that it never jumps between its limits.
const BLIND_ANGLE: f32 = 0.4;

/// How [`Instance::set_look_at`](crate::Instance::set_look_at) turns a joint.
///
/// Angles count from where the joint faces when its chain is at rest on the posed body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LookAt {
    /// Two directions in the joint's own space: the one that points at the target, and the one that stays upright against the
    /// world's +y, or against the body once that lies down. By default they are those in which the model faces and stands.
    pub axes: Option<[Vec3; 2]>,
    /// How far it turns to either side. π by default.
    pub max_yaw: f32,
    /// How far it looks up or down. π/2 by default.
    pub max_pitch: f32,
    /// How many joints share the turn evenly: this one, and its nearest ancestors. 1 by default.
    pub chain_length: u32,
}

impl Default for LookAt {
    fn default() -> Self {
        Self { axes: None, max_yaw: PI, max_pitch: FRAC_PI_2, chain_length: 1 }
    }
}

impl LookAt {
    /// The defaults with [`axes`](Self::axes) of the host's, as for a turret whose barrel rests pointing elsewhere.
    pub fn new(forward: Vec3, up: Vec3) -> Self {
        Self { axes: Some([forward, up]), ..Self::default() }
    }
}

/// A [`LookAt`] whose axes are known.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Look {
    pub forward: Vec3,
    pub up: Vec3,
    pub has_axes_of_rig: bool,
    pub max_yaw: f32,
    pub max_pitch: f32,
}

impl Look {
    fn heading(&self) -> Heading {
        Heading { forward: self.forward, up: self.up }
    }

    /// The heading that looks along `direction` as far as the limits allow. `body` takes +z and +y to ahead and up.
    fn towards(&self, direction: Vec3, body: Quat) -> Heading {
        let Vec3 { x, y, z } = body.inverse() * direction;
        let yaw = x.atan2(z);
        let blind_angle = BLIND_ANGLE.min(PI - self.max_yaw);
        let attention = if blind_angle > 0.0 { ((PI - yaw.abs()) / blind_angle).min(1.0) } else { 1.0 };
        let yaw = yaw.clamp(-self.max_yaw, self.max_yaw) * attention;
        let pitch = y.atan2(x.hypot(z)).clamp(-self.max_pitch, self.max_pitch);

        let rotation = body * Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch);
        Heading { forward: rotation * Vec3::Z, up: rotation * Vec3::Y }
    }
}

impl<L: Locals> Solver<'_, L> {
    pub(super) fn aim(&mut self, joint: JointId, forward: Vec3, target: Vec3) {
        let (parent, local) = (self.parent_in_model(joint), self.locals.local(joint));
        self.set_rotation(
            joint,
            Quat::from_array(aimed(parent.into(), local.into(), forward.into(), target.into())),
        );
    }

    /// Turns the saved chain, whose last joint looks.
    pub(super) fn look_at(&mut self, look: &Look, target: Vec3, world_up: Vec3) {
        let Some(body) = self.body_rotation(look, world_up) else { return };
        let count = self.memory.chain.len();
        self.memory.ends.clear();
        let mut end = Affine3A::IDENTITY;
        for &joint in self.memory.chain.iter().rev() {
            self.memory.ends.push(end);
            end = self.locals.local(joint).to_affine() * end;
        }
        for index in 0..count {
            // Each turn moves the head, and so changes where the target lies from it.
            let in_model = self.in_model(self.memory.chain[index]) * self.memory.ends[count - 1 - index];
            let wanted = look.towards(target - Vec3::from(in_model.translation), body);
            let current = look.heading().transformed(&in_model.matrix3);
            self.orient(self.memory.chain[index], current, wanted, 1.0 / (count - index) as f32);
        }
    }

    /// The model-space frame in which yaw and pitch are measured.
    fn body_rotation(&mut self, look: &Look, world_up: Vec3) -> Option<Quat> {
        let parent = self.skeleton.parents[self.memory.chain[0].index()];
        let mut at_rest = parent.map_or(Mat3A::IDENTITY, |parent| self.in_model(parent).matrix3);
        for joint in &self.memory.chain {
            at_rest *= self.skeleton.rest.joints[joint.index()].to_affine().matrix3;
        }
        let heading = look.heading().transformed(&at_rest);

        let own_up = heading.up.try_normalize()?;
        let world_up = world_up.try_normalize()?;
        let uprightness = (own_up.dot(world_up) - LYING_COSINE) / (UPRIGHT_COSINE - LYING_COSINE);
        let up = own_up.lerp(world_up, uprightness.clamp(0.0, 1.0));
        Heading { forward: heading.forward.reject_from(up), up }.rotation()
    }
}

/// The rotation that points a joint's own `forward` at a target in model space. That of `local` is of unit length.
#[inline(always)]
pub(in crate::pose) fn aimed<T: Real>(
    parent: Affine<T>,
    local: Local<T>,
    forward: Vector<T>,
    target: Vector<T>,
) -> Turn<T> {
    let arc = shortest_arc(
        forward.scaled(local.scale).turned(local.rotation),
        parent.undo_point(target) - local.translation,
    );
    unit_turn(multiply(arc, local.rotation))
}
