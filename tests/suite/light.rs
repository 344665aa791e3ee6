//! Environments, spot lights, material layers and tone mapping, against the formulas of their specifications.

use crate::support::gltf::*;
use crate::support::*;
use glow::HasContext;

struct Bench {
    gpu: Gpu,
    renderer: Renderer,
}

impl Bench {
    fn new() -> Self {
        let gpu = Gpu::new();
        Self { renderer: gpu.renderer(Config::default()), gpu }
    }

    /// The linear colour of a point that faces along `normal`, seen from +z.
    fn shade(&mut self, material: &Material, normal: Vec3, lighting: &Lighting) -> Vec3 {
        let mut mesh = quad(Vec3::ZERO, 2.0);
        mesh.normals = vec![normal.normalize(); 4];
        let (mut scene, _) = scene_of(&still([(material.clone(), mesh)]));
        scene.lighting = lighting.clone();
        let picture = self.gpu.passes(&mut self.renderer, &mut scene, &[&Pass::opaque()]);
        Vec3::from(picture.at(0.0, 0.0).map(f32::from)) / 255.0
    }
}

fn darkness() -> Lighting {
    let mut lighting = Lighting::default();
    (lighting.sun, lighting.sky, lighting.ground) = Default::default();

    lighting
}

fn sunlight(direction: Vec3) -> Lighting {
    let mut lighting = darkness();
    (lighting.sun, lighting.sun_direction) = (Vec3::splat(0.5), direction);
    lighting
}

fn lit_by(environment: Environment) -> Lighting {
    let mut lighting = darkness();
    lighting.environment = Some(environment);
    lighting
}

fn surface(color: Vec3, metallic: f32, roughness: f32) -> Material {
    changed(Material::from_color(color.extend(1.0)), |material| {
        (material.metallic, material.roughness) = (metallic, roughness);
    })
}

#[test]
fn a_white_furnace_loses_and_gains_under_five_percent() {
    let mut bench = Bench::new();
    let furnace = lit_by(Environment::from_pixels(2, 1, &[Vec3::splat(0.8); 2]).unwrap());
    for metallic in [0.0, 0.5, 1.0] {
        for roughness in [0.0, 0.25, 0.5, 0.75, 1.0] {
            for slope in [0.0, 1.0, 3.0, 12.0] {
                let found =
                    bench.shade(&surface(Vec3::ONE, metallic, roughness), vec3(slope, 0.0, 1.0), &furnace);
                assert_near(found / 0.8, Vec3::ONE, 0.05);
            }
        }
    }

    let mut layered = surface(Vec3::ONE, 0.0, 0.5);
    layered.clearcoat.insert(Clearcoat::default()).factor = 1.0;
    layered.sheen.insert(Sheen::default()).color = Vec3::ONE;
    assert_near(bench.shade(&layered, vec3(2.0, 0.0, 1.0), &furnace) / 0.8, Vec3::ONE, 0.05);
}

/// `specular_brdf` of glTF's appendix B, for the normal +z.
fn specular_brdf(roughness: f32, view: Vec3, light: Vec3) -> f32 {
    let alpha2 = roughness.powi(4);
    let half = (view + light).normalize();
    let distribution = alpha2 / (PI * (half.z * half.z * (alpha2 - 1.0) + 1.0).powi(2));
    let root = |cosine: f32| (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt();
    distribution * 0.5 / (view.z * root(light.z) + light.z * root(view.z))
}

/// The same appendix's material, with the `f0` and `f90` of KHR_materials_specular, times the cosine.
fn reference_brdf(material: &Material, f0: Vec3, f90: f32, view: Vec3, light: Vec3) -> Vec3 {
    let color = material.base_color.truncate();
    let specular = specular_brdf(material.roughness, view, light);
    let schlick = (1.0 - view.dot((view + light).normalize())).powi(5);
    let fresnel = f0 + (f90 - f0) * schlick;
    let dielectric = (1.0 - fresnel.max_element()) * color / PI + fresnel * specular;
    let metal = specular * (color + (1.0 - color) * schlick);
    dielectric.lerp(metal, material.metallic) * light.z
}

/// Asserts that a sun gives `expected(view, light)` from several directions, which are in the space of the normal.
#[track_caller]
fn assert_reflects(bench: &mut Bench, material: &Material, expected: impl Fn(Vec3, Vec3) -> Vec3) {
    for (tilt, light) in [(0.0, vec3(0.4, 0.2, 1.0)), (0.7, vec3(1.0, 0.3, 0.9)), (1.2, vec3(1.0, 0.6, 0.5))]
    {
        let (turn, light) = (Quat::from_rotation_y(tilt), light.normalize());
        let found = bench.shade(material, turn * Vec3::Z, &sunlight(turn * light));
        assert_near(found, 0.5 * PI * expected(turn.inverse() * Vec3::Z, light), 0.012);
    }
}

#[test]
fn the_brdf_is_that_of_the_specification() {
    let mut bench = Bench::new();
    for (metallic, roughness) in [(0.0, 0.3), (0.0, 1.0), (0.5, 0.6), (1.0, 0.65)] {
        let material = surface(vec3(0.8, 0.4, 0.1), metallic, roughness);
        assert_reflects(&mut bench, &material, |view, light| {
            reference_brdf(&material, Vec3::splat(0.04), 1.0, view, light)
        });
    }
}

/// One bounce off black metal leaves the integral of the Fresnel term's grazing part, which a fit stands in for.
#[test]
fn image_light_agrees_with_the_integral_of_the_brdf() {
    let mut bench = Bench::new();
    let even = lit_by(Environment::from_pixels(2, 1, &[Vec3::ONE; 2]).unwrap());
    for (roughness, tilt) in [(0.4, 0.3), (0.4, 1.3), (0.7, 1.0), (1.0, 0.5)] {
        let material = surface(vec3(0.0, 0.1, 0.2), 1.0, roughness);
        let view = Quat::from_rotation_y(tilt) * Vec3::Z;
        let mut integral = Vec3::ZERO;
        for index in 0..40_000 {
            let height = (index as f32 + 0.5) / 40_000.0;
            let light =
                (Vec2::from_angle(index as f32 * 2.399_963) * (1.0 - height * height).sqrt()).extend(height);
            integral += reference_brdf(&material, Vec3::ZERO, 0.0, view, light) * 2.0 * PI / 40_000.0;
        }
        assert_near(bench.shade(&material, view, &even), integral, 0.03);
    }
}

#[test]
fn specular_and_ior_set_the_fresnel_term_and_their_maps_multiply() {
    let mut material = surface(Vec3::splat(0.3), 0.0, 0.45);
    let specular = material.specular.insert(Specular::default());
    (specular.ior, specular.factor, specular.color) = (3.0, 0.75, vec3(1.0, 0.5, 1.0));
    specular.map = Some(image(1, &[[0, 0, 0, 204]]));
    specular.color_map = Some(image(1, &[[255, 255, 0, 0]]));
    let f0 = 0.25 * 0.6 * vec3(1.0, 0.5, 0.0);
    assert_reflects(&mut Bench::new(), &material, |view, light| {
        reference_brdf(&material, f0, 0.6, view, light)
    });
}

#[test]
fn a_clear_coat_lies_over_the_material_by_its_fresnel_term() {
    let mut material = surface(vec3(0.6, 0.1, 0.1), 0.0, 1.0);
    let coat = material.clearcoat.insert(Clearcoat::default());
    (coat.factor, coat.roughness) = (1.0, 1.0);
    coat.roughness_map = Some(image(1, &[[0, 102, 0, 0]]));
    assert_reflects(&mut Bench::new(), &material, |view, light| {
        let below = reference_brdf(&material, Vec3::splat(0.04), 1.0, view, light);
        below.lerp(
            Vec3::splat(specular_brdf(0.4, view, light) * light.z),
            0.04 + 0.96 * (1.0 - view.z).powi(5),
        )
    });
}

#[test]
fn sheen_has_the_charlie_distribution() {
    let mut material = surface(Vec3::ZERO, 1.0, 0.0);
    let sheen = material.sheen.insert(Sheen::default());
    (sheen.color, sheen.roughness) = (vec3(1.0, 0.5, 0.0), 0.8);
    let (mut bench, turn, light) =
        (Bench::new(), Quat::from_rotation_y(1.1), vec3(-1.0, 0.3, 0.7).normalize());
    let view = turn.inverse() * Vec3::Z;
    let sine = (view + light).normalize().truncate().length();
    let distribution = (2.0 + 1.0 / 0.64) * sine.powf(1.0 / 0.64) / (2.0 * PI);
    let visibility = 0.25 / (light.z + view.z - light.z * view.z);
    let expected = vec3(1.0, 0.5, 0.0) * 0.5 * PI * distribution * visibility * light.z;
    assert!(expected.x > 0.1);
    assert_near(bench.shade(&material, turn * Vec3::Z, &sunlight(turn * light)), expected, 0.01);
}

#[test]
fn gltf_material_lobes_are_read_without_warnings() {
    let mut file = Gltf::triangle();
    file.primitive()["material"] = 0.into();
    let extensions = json!({
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_specular": {"specularFactor": 0.4, "specularColorFactor": [1, 0, 0]},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.7, "clearcoatRoughnessFactor": 0.2},
        "KHR_materials_sheen": {"sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.6},
    });
    file.json["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
    file.json["extensionsUsed"] = file.json["extensionsRequired"].clone();
    file.json["materials"] = json!([{"extensions": extensions}]);
    let model = file.load().unwrap();
    assert!(model.warnings().is_empty(), "{:?}", model.warnings());

    let Material { specular: Some(specular), clearcoat: Some(coat), sheen: Some(sheen), .. } =
        model.material(0).unwrap()
    else {
        panic!("a layer is missing")
    };
    assert_eq!((specular.ior, specular.factor, specular.color), (1.33, 0.4, Vec3::X));
    assert_eq!((coat.factor, coat.roughness, sheen.color, sheen.roughness), (0.7, 0.2, Vec3::Y, 0.6));

    file.json["materials"][0]["extensions"]["KHR_materials_ior"]["ior"] = "glass".into();
    assert_warns(&file.load().unwrap(), &["materials[0]", "ior"]);
}

#[test]
fn a_spot_light_is_a_point_light_within_its_cone() {
    let (mut bench, material) = (Bench::new(), Material::default());
    let (position, color) = (vec3(0.0625, -0.0625, 2.0), Vec3::splat(3.0));
    let mut lighting = darkness();
    lighting.points.push(PointLight::new(position, color));
    let full = bench.shade(&material, Vec3::Z, &lighting);

    let between = ((0.35f32.cos() - 0.4f32.cos()) / (0.3f32.cos() - 0.4f32.cos())).powi(2);
    for (angle, share) in [(0.29, 1.0), (0.35, between), (0.41, 0.0)] {
        let mut lighting = darkness();
        lighting.spots.push(SpotLight::new(
            position,
            Quat::from_rotation_x(angle) * Vec3::NEG_Z * 7.0,
            color,
            0.4,
        ));
        assert_near(bench.shade(&material, Vec3::Z, &lighting), full * share, 0.01);
    }
}

#[test]
fn exposure_and_pbr_neutral_give_the_values_of_the_specification() {
    let (mut bench, mut lighting) = (Bench::new(), darkness());
    let glowing = |color: Vec3| changed(Material::default(), |material| material.emissive = color);
    lighting.exposure = 2.0;
    assert_near(bench.shade(&glowing(Vec3::X * 0.3), Vec3::Z, &lighting), Vec3::X * 0.6, 0.004);

    lighting.tone_mapping = ToneMapping::PbrNeutral;
    // Below the knee, 0.04 is taken off. A peak of 1.96 becomes 0.96, and pales by 1 - 1 / 1.15.
    assert_near(
        bench.shade(&glowing(vec3(0.3, 0.2, 0.1)), Vec3::Z, &lighting),
        vec3(0.56, 0.36, 0.16),
        0.006,
    );
    assert_near(
        bench.shade(&glowing(vec3(1.0, 0.5, 0.1)), Vec3::Z, &lighting),
        vec3(0.96, 0.534, 0.193),
        0.004,
    );
    assert_near(bench.shade(&unlit([51; 3]), Vec3::Z, &lighting), Vec3::splat(0.2), 0.004);
}

/// The colours towards +x, -x, +y, -y, +z and -z.
const SIDES: [Vec3; 6] =
    [Vec3::X, Vec3::Y, Vec3::Z, vec3(1.0, 1.0, 0.0), vec3(0.0, 1.0, 1.0), vec3(1.0, 0.0, 1.0)];

fn side_towards(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    SIDES[2 * axis + usize::from(direction[axis] < 0.0)] * 0.5
}

#[track_caller]
fn assert_mirrors_the_sides(bench: &mut Bench, lighting: &Lighting) {
    for direction in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, vec3(0.5, 0.0, -0.866)] {
        let found = bench.shade(&surface(Vec3::ONE, 1.0, 0.0), direction + Vec3::Z, lighting);
        let unturned = Quat::from_rotation_y(-lighting.environment_rotation) * direction;
        assert_near(found, side_towards(unturned) * lighting.environment_intensity, 0.06);
    }
}

fn hdr_of_the_sides() -> Vec<u8> {
    let panorama = image::Rgb32FImage::from_fn(128, 64, |x, y| {
        let longitude = ((x as f32 + 0.5) / 128.0 - 0.5) * 2.0 * PI;
        let latitude = (0.5 - (y as f32 + 0.5) / 64.0) * PI;
        side_towards(vec3(longitude.cos(), latitude.tan(), longitude.sin())).to_array().into()
    });
    let mut bytes = std::io::Cursor::new(Vec::new());
    panorama.write_to(&mut bytes, image::ImageFormat::Hdr).unwrap();
    bytes.into_inner()
}

#[test]
fn an_hdr_file_is_mirrored_the_right_way_round_and_can_be_turned() {
    let (mut bench, mut lighting) =
        (Bench::new(), lit_by(Environment::from_bytes("room.hdr", &hdr_of_the_sides()).unwrap()));
    assert_mirrors_the_sides(&mut bench, &lighting);
    (lighting.environment_rotation, lighting.environment_intensity) = (FRAC_PI_2, 1.5);
    assert_mirrors_the_sides(&mut bench, &lighting);
}

#[test]
fn a_damaged_hdr_file_is_refused_by_name() {
    let bytes = hdr_of_the_sides();
    for damaged in
        [&bytes[..bytes.len() / 2], b"hello", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4000 +X 8000\n"]
    {
        assert_fails(Environment::from_bytes("room.hdr", damaged), ErrorKind::Invalid, &["room.hdr"]);
    }
}

#[test]
fn a_hosts_cube_map_becomes_an_environment() {
    let mut bench = Bench::new();
    let gl = &bench.gpu.gl;
    let texture = unsafe {
        let texture = gl.create_texture().unwrap();
        gl.bind_texture(glow::TEXTURE_CUBE_MAP, Some(texture));
        for (side, face) in SIDES.iter().zip(glow::TEXTURE_CUBE_MAP_POSITIVE_X..) {
            let texels = [*side * 0.5; 64];
            let pixels = glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(&texels)));
            gl.tex_image_2d(face, 0, glow::RGB16F as i32, 8, 8, 0, glow::RGB, glow::FLOAT, pixels);
        }
        gl.tex_parameter_i32(glow::TEXTURE_CUBE_MAP, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
        texture.0.get()
    };
    let lighting = lit_by(bench.renderer.environment_from_cube_map(texture).unwrap());
    assert_mirrors_the_sides(&mut bench, &lighting);
}

#[test]
fn a_matt_surface_gathers_a_small_bright_light_by_the_cosine() {
    let mut pixels = vec![Vec3::ZERO; 1024 * 512];
    // This texel lies towards +z, and holds as much as a sun of 0.6.
    pixels[256 * 1024 + 768] = Vec3::splat(0.6 * PI / (PI / 512.0).powi(2));
    let (mut bench, lighting) = (Bench::new(), lit_by(Environment::from_pixels(1024, 512, &pixels).unwrap()));
    for tilt in [0.0f32, 0.6, 1.1] {
        let found = bench.shade(&Material::default(), vec3(tilt.sin(), 0.0, tilt.cos()), &lighting);
        assert_near(found, Vec3::splat(0.6 * tilt.cos()), 0.04);
    }
}
