//! Where the pointer is, whether it has clicked, and which joint lies under it.

use rigl::glam::{Vec2, Vec3, vec2};
use rigl::{Instance, JointId, Result, View};
use std::time::{Duration, Instant};
use winit::event::{MouseButton, WindowEvent};

/// A press that moves farther than this many pixels is a drag.
const LONGEST_CLICK: f32 = 4.0;
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(500);
/// How near to a joint of the skeleton a click must be, as a share of the view's height.
const JOINT_REACH: f32 = 0.02;

#[derive(Default)]
pub struct Pointer {
    /// In pixels from the window's top left, while it is in the window.
    pub position: Option<Vec2>,
    /// Where the left button went down, unless the pointer has strayed from there since.
    pressed_at: Option<Vec2>,
    last_click: Option<(Vec2, Instant)>,
}

pub enum Click {
    Single,
    Double,
}

impl Pointer {
    /// Follows an event, and returns the click that it ends. A press that the panel took starts none.
    pub fn follow(&mut self, event: &WindowEvent, is_for_panel: bool) -> Option<Click> {
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                let position = vec2(position.x as f32, position.y as f32);
                self.position = Some(position);
                self.pressed_at = self.pressed_at.filter(|start| start.distance(position) <= LONGEST_CLICK);
            }
            WindowEvent::CursorLeft { .. } => self.position = None,
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                if !state.is_pressed() {
                    let place = self.pressed_at.take()?;
                    let follows = |(last, time): (Vec2, Instant)| {
                        last.distance(place) <= LONGEST_CLICK && time.elapsed() < DOUBLE_CLICK_TIME
                    };
                    let is_double = self.last_click.is_some_and(follows);
                    self.last_click = (!is_double).then(|| (place, Instant::now()));
                    return Some(if is_double { Click::Double } else { Click::Single });
                }
                self.pressed_at = self.position.filter(|_| !is_for_panel);
            }
            _ => {}
        }
        None
    }
}

/// The joint that lies nearest in angle to a ray from the eye, if one lies within reach of it.
pub fn joint_near_ray(
    instance: &mut Instance,
    view: &View,
    eye: Vec3,
    direction: Vec3,
) -> Result<Option<JointId>> {
    let model = instance.model().clone();
    let mut pose = Vec::new();
    instance.model_pose(&mut pose);

    let mut nearest = None;
    let mut least_angle = 2.0 * JOINT_REACH / view.projection.y_axis.y;
    for ((joint, _), matrix) in model.joints().iter().zip(&pose) {
        let position = instance.transform().transform_point3(matrix.w_axis.truncate());
        let angle = direction.distance((position - eye).normalize_or_zero());
        // Of joints in one place, one that moves vertices is of more use.
        if angle < least_angle || (angle == least_angle && model.joint_has_weights(joint)?) {
            nearest = Some(joint);
            least_angle = angle;
        }
    }
    Ok(nearest)
}
