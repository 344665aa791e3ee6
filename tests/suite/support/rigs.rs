//! Models built in code.

use super::*;
use fastrand::Rng;

/// A square that faces +z, with (0, 0) in UV at its top left.
pub fn quad(center: Vec3, half: f32) -> Mesh {
    let corners = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
    let mut mesh =
        Mesh::new(corners.map(|corner| center + corner.extend(0.0) * half).into(), vec![0, 1, 2, 0, 2, 3]);
    mesh.normals = vec![Vec3::Z; 4];
    mesh.uvs[0] = corners.map(|corner| vec2(1.0 + corner.x, 1.0 - corner.y) / 2.0).into();
    mesh
}

pub fn unlit(color: [u8; 3]) -> Material {
    let mut material =
        Material::from_color(Vec3::from(color.map(|channel| f32::from(channel) / 255.0)).extend(1.0));
    material.unlit = true;
    material
}

pub fn add(
    builder: &mut ModelBuilder,
    name: &str,
    binding: Binding,
    material: Material,
    mesh: Mesh,
) -> PartId {
    let (part, material) = (builder.add_part(name), builder.add_material(name, material).unwrap());
    builder.add_mesh(part, binding, material, mesh).unwrap();
    part
}

pub fn full_detail() -> BuildOptions {
    let mut options = BuildOptions::default();
    options.levels_of_detail = false;
    options
}

/// Static meshes.
pub fn still(meshes: impl IntoIterator<Item = (Material, Mesh)>) -> Model {
    still_with(full_detail(), meshes)
}

pub fn still_with(options: BuildOptions, meshes: impl IntoIterator<Item = (Material, Mesh)>) -> Model {
    let mut builder = ModelBuilder::with_options(options);
    meshes
        .into_iter()
        .for_each(|(material, mesh)| _ = add(&mut builder, "", Binding::Static, material, mesh));
    builder.build()
}

/// A white square of side 1 on the joint "root", whose clip `animate` fills in.
pub fn animated_square(animate: impl FnOnce(&mut ClipBuilder, JointId)) -> Model {
    let mut builder = ModelBuilder::new();
    let root = builder.add_joint("root", None, Transform::IDENTITY).unwrap();
    let mut mesh = quad(Vec3::ZERO, 0.5);
    mesh.influences = (0..4).map(|_| [(0, 1.0)]).collect();
    let skin = builder.add_skin(&[root]).unwrap();
    add(&mut builder, "square", Binding::Skin(skin), unlit(WHITE), mesh);
    let mut clip = ClipBuilder::new();
    animate(&mut clip, root);
    builder.add_clip("move", clip).unwrap();
    builder.build()
}

/// The square slides from x = 0 to x = 3 in three seconds.
pub fn slider() -> Model {
    animated_square(|clip, root| {
        _ = clip.add_translation(root, Interpolation::Linear, &[0.0, 3.0], &[Vec3::ZERO, Vec3::X * 3.0]);
    })
}

/// Moves as [`slider`] does, by a blend shape.
pub fn morphing_slider() -> Model {
    let (mut builder, mut mesh, mut clip) = (ModelBuilder::new(), quad(Vec3::ZERO, 0.5), ClipBuilder::new());
    let morph = builder.add_morph("slide", 0.0).unwrap();
    mesh.morphs.push(MorphTarget::new(morph, (0..4).map(|vertex| (vertex, Vec3::X))));
    add(&mut builder, "square", Binding::Static, unlit(WHITE), mesh);
    clip.add_morph_weight(morph, Interpolation::Linear, &[0.0, 3.0], &[0.0, 3.0]);
    builder.add_clip("move", clip).unwrap();
    builder.build()
}

/// `Rng::usize` gives other numbers on 32 bits, and the browser's tests need the desktop's rigs.
fn below(rng: &mut Rng, end: usize) -> usize {
    rng.u64(..end as u64) as usize
}

pub fn random_vector(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

pub fn random_turn(rng: &mut Rng) -> Quat {
    Quat::from_scaled_axis(random_vector(rng) * 2.5)
}

/// The shape of a random rig: a soup of triangles over a random tree, with two wild clips.
#[derive(Clone, Copy)]
pub struct Soup {
    pub joints: usize,
    pub influences: usize,
    pub morphs: usize,
    pub triangles: usize,
}

impl Soup {
    pub const SMALL: Self = Self { joints: 12, influences: 4, morphs: 0, triangles: 40 };

    pub fn build(self, seed: u64) -> Model {
        self.build_with(seed, full_detail())
    }

    pub fn build_with(self, seed: u64, options: BuildOptions) -> Model {
        let rng = &mut Rng::with_seed(seed);
        let mut builder = ModelBuilder::with_options(options);
        let mut joints: Vec<JointId> = Vec::new();
        for index in 0..self.joints {
            let parent = (index > 0).then(|| joints[below(rng, index)]);
            let rest = Transform::new(random_vector(rng) * 0.3, random_turn(rng), Vec3::ONE);
            joints.push(builder.add_joint(&format!("joint {index}"), parent, rest).unwrap());
        }
        let morphs: Vec<_> = (0..self.morphs)
            .map(|index| builder.add_morph(&format!("shape {index}"), 0.0).unwrap())
            .collect();
        let skin = builder.add_skin(&joints).unwrap();
        let mut material = Material::from_color(vec4(0.8, 0.5, 0.3, 1.0));
        material.double_sided = true;
        add(&mut builder, "soup", Binding::Skin(skin), material, self.mesh(rng, &morphs));
        for name in ["first", "second"] {
            builder.add_clip(name, random_clip(rng, &joints, &morphs)).unwrap();
        }
        builder.build()
    }

    fn mesh(self, rng: &mut Rng, morphs: &[MorphId]) -> Mesh {
        let count = 3 * self.triangles;
        let mut mesh =
            Mesh::new((0..count).map(|_| random_vector(rng)).collect(), (0..count as u32).collect());
        mesh.normals = (0..count).map(|_| random_vector(rng)).collect();
        mesh.tangents =
            mesh.normals.iter().map(|normal| normal.any_orthogonal_vector().extend(-1.0)).collect();
        for vertex in 0..count {
            let more = if vertex == 0 { self.influences } else { 1 + below(rng, self.influences) };
            let joint = |slot: usize| ((vertex + slot * 5) % self.joints) as u32;
            mesh.influences
                .push((0..more).map(|slot| (joint(slot), rng.f32() / (1 + slot * slot) as f32 + 0.01)));
        }
        for &morph in morphs {
            let moved: Vec<u32> = (0..count as u32).filter(|_| rng.bool()).collect();
            let mut offsets = |scale: f32| {
                Vec::from_iter(
                    moved.iter().map(|_| random_vector(rng) * scale / (morphs.len() as f32).sqrt()),
                )
            };
            let mut target = MorphTarget::new(morph, moved.iter().copied().zip(offsets(1.0)));
            (target.normals, target.tangents) = (offsets(0.1), offsets(0.1));
            mesh.morphs.push(target);
        }
        mesh
    }
}

pub fn random_clip(rng: &mut Rng, joints: &[JointId], morphs: &[MorphId]) -> ClipBuilder {
    let mut clip = ClipBuilder::new();
    let keys = |rng: &mut Rng| {
        let how = [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic][below(rng, 3)];
        let mut times: Vec<f32> = (0..1 + below(rng, 4)).map(|_| rng.f32() * 2.0).collect();
        times.sort_by(f32::total_cmp);
        let values = 0..times.len() * if how == Interpolation::Cubic { 3 } else { 1 };
        (how, times, values)
    };
    for &joint in joints {
        if rng.u8(..4) > 0 {
            let (how, times, values) = keys(rng);
            clip.add_rotation(joint, how, &times, &Vec::from_iter(values.map(|_| random_turn(rng))));
        }
        if rng.u8(..3) == 0 {
            let (how, times, values) = keys(rng);
            clip.add_translation(
                joint,
                how,
                &times,
                &Vec::from_iter(values.map(|_| random_vector(rng) * 0.5)),
            );
        }
        if rng.u8(..4) == 0 {
            let (how, times, values) = keys(rng);
            clip.add_scale(
                joint,
                how,
                &times,
                &Vec::from_iter(values.map(|_| random_vector(rng) * 0.3 + 1.0)),
            );
        }
    }
    for &morph in morphs {
        let (how, times, values) = keys(rng);
        clip.add_morph_weight(morph, how, &times, &Vec::from_iter(values.map(|_| rng.f32() * 3.0 - 1.0)));
    }
    clip
}

/// `count` instances on a grid that fills the front view, each at its own time.
pub fn crowd(model: &Model, count: usize) -> Scene {
    let (mut scene, side) = (Scene::new(), (count as f32).sqrt().ceil() as usize);
    for index in 0..count {
        let cell = vec2((index % side) as f32 + 0.5, (index / side) as f32 + 0.5) * 8.0 / side as f32 - 4.0;
        let id =
            scene.spawn(model, at(cell.x, cell.y, 0.0) * Mat4::from_scale(Vec3::splat(2.5 / side as f32)));
        scene.instance_mut(id).unwrap().play(index % model.clips().len()).unwrap().seek(index as f32 * 0.37);
    }
    scene
}
