//! Figures made of points, and a host shader that reports where each point was drawn.

use super::recipes::CLIP_COUNT;
use super::*;
use fastrand::Rng;
use glow::HasContext;

const JOINT_COUNT: usize = 22;
pub const DOT_COUNT: usize = 3 * JOINT_COUNT;

/// A skinned tree whose limbs get shorter towards its tips. Its last clip is wild, and the others swing smoothly.
/// It takes the same changes as [`tripods`](super::recipes::tripods).
pub fn dotted_figure(seed: u64) -> Model {
    let rng = &mut Rng::with_seed(seed);
    let mut builder = ModelBuilder::with_options(full_detail());
    let mut joints: Vec<JointId> = Vec::new();
    let mut lengths: Vec<f32> = Vec::new();
    let mut places: Vec<Vec3> = Vec::new();
    let mut mesh = Mesh::default();
    for index in 0..JOINT_COUNT {
        let parent = (index > 0).then(|| if index < 3 { index - 1 } else { rng.usize(..index) });
        let length = parent.map_or(0.5, |parent| lengths[parent] * 0.45);
        let offset = random_vector(rng).normalize() * 2.0 * length;
        let rest = Transform::from_translation(offset);
        joints.push(builder.add_joint("", parent.map(|parent| joints[parent]), rest).unwrap());
        lengths.push(length);
        places.push(parent.map_or(Vec3::ZERO, |parent| places[parent]) + offset);
        for _ in 0..3 {
            let own_weight = rng.f32().max(0.4);
            mesh.positions.push(places[index] + random_vector(rng) * length * 0.5);
            mesh.influences
                .push([(index as u32, own_weight), (parent.unwrap_or(0) as u32, 1.0 - own_weight)]);
        }
    }

    let morphs = [0.0, 0.5].map(|rest_weight| builder.add_morph("", rest_weight).unwrap());
    for morph in morphs {
        let offsets = (0..DOT_COUNT as u32).step_by(5).map(|dot| (dot, random_vector(rng) * 0.03));
        mesh.morphs.push(MorphTarget::new(morph, offsets));
    }
    mesh.topology = Topology::Points;
    mesh.indices = (0..DOT_COUNT as u32).collect();
    mesh.attributes[0] = (0..DOT_COUNT).map(|dot| Vec4::splat(dot as f32)).collect();
    let skin = builder.add_skin(&joints).unwrap();
    add(&mut builder, "dots", Binding::Skin(skin), unlit(WHITE), mesh);

    for _ in 1..CLIP_COUNT {
        builder.add_clip("", swinging_clip(rng, &joints, morphs[0])).unwrap();
    }
    builder.add_clip("", random_clip(rng, &joints[..4], &morphs)).unwrap();
    builder.build()
}

fn swinging_clip(rng: &mut Rng, joints: &[JointId], morph: MorphId) -> ClipBuilder {
    let mut clip = ClipBuilder::new();
    let duration = 0.5 + rng.f32();
    let laps = Vec::from_iter((0..=20).map(|key| key as f32 / 20.0));
    let times = Vec::from_iter(laps.iter().map(|lap| lap * duration));
    for &joint in joints {
        let swing = random_vector(rng) * 0.7;
        let phase = rng.f32();
        let turns = laps.iter().map(|lap| Quat::from_scaled_axis(swing * ((lap + phase) * 2.0 * PI).sin()));
        clip.add_rotation(joint, Interpolation::Linear, &times, &Vec::from_iter(turns));
    }
    clip.add_morph_weight(morph, Interpolation::Linear, &[0.0, duration], &[rng.f32(), 3.0 * rng.f32()]);
    clip
}

/// Where the driver put a point, and its motion vector if the probe asks for one.
#[derive(Clone, Copy, Debug)]
pub struct Dot {
    pub position: Vec3,
    pub motion: Vec2,
}

/// Reads back the points of instances whose user data is their number.
pub struct DotProbe {
    pub pass: Pass,
    buffer: glow::Buffer,
}

const PROBE_SHADER: &str = r#"
layout(std430, binding = 7) buffer Dots { vec4 dots[]; };
out vec4 color;
void main() {
    int dot = int(rigl_user_data().x + 0.5) * DOT_COUNT + int(rigl_attribute(0).x + 0.5);
    dots[2 * dot] = vec4(rigl_position(), 1);
    dots[2 * dot + 1] = vec4(MOTION, 0, 0);
    color = vec4(1);
}"#;

impl DotProbe {
    pub fn new(gpu: &Gpu, renderer: &mut Renderer, reads_motion: bool) -> Self {
        let (include, motion) =
            if reads_motion { ("motion", "rigl_motion()") } else { ("surface", "vec2(0)") };
        let text = format!(
            "#version 430 core\n#include \"rigl/surface.glsl\"\n#include \"rigl/{include}.glsl\"{PROBE_SHADER}"
        );
        let source = ShaderSource::new("probe.frag", &text)
            .with_define("DOT_COUNT", DOT_COUNT)
            .with_define("MOTION", motion);
        let mut pass = Pass::opaque();
        renderer.set_shader(&mut pass, &source).unwrap();
        Self { pass, buffer: unsafe { gpu.gl.create_buffer() }.unwrap() }
    }

    /// The points of each instance; `None` for those that were not drawn.
    pub fn draw(
        &self,
        gpu: &Gpu,
        frame: &mut Frame,
        scene: &mut Scene,
        view: &View,
    ) -> Vec<Vec<Option<Dot>>> {
        let target = glow::SHADER_STORAGE_BUFFER;
        let mut texels = vec![[[0f32; 4]; 2]; scene.instances().len() * DOT_COUNT];
        unsafe {
            gpu.gl.bind_buffer_base(target, 7, Some(self.buffer));
            gpu.gl.buffer_data_u8_slice(target, bytemuck::cast_slice(&texels), glow::DYNAMIC_READ);
            frame.draw(scene, view, &self.pass).unwrap();
            gpu.gl.memory_barrier(glow::BUFFER_UPDATE_BARRIER_BIT);
            gpu.gl.bind_buffer(target, Some(self.buffer));
            gpu.read_bound_buffer(target, 0, bytemuck::cast_slice_mut(&mut texels));
        }
        gpu.assert_no_error();

        let to_dot = |[position, motion]: &[[f32; 4]; 2]| {
            (position[3] == 1.0)
                .then(|| Dot { position: Vec3::from_slice(position), motion: Vec2::from_slice(motion) })
        };
        texels.chunks(DOT_COUNT).map(|dots| dots.iter().map(to_dot).collect()).collect()
    }
}
