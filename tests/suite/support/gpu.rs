//! A real headless context, and pictures from it.

use super::*;
use glow::HasContext;

pub const SIZE: usize = 64;
pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

pub struct Gpu {
    pub headless: Headless,
    pub gl: glow::Context,
    pub is_es: bool,
}

/// With `RIGL_GLES` set, the tests run on OpenGL ES, and are offered no more than the least of ES 3.0.
pub fn on_es() -> bool {
    std::env::var_os("RIGL_GLES").is_some()
}

/// Each bone storage that the tested context has, the best first.
pub fn paths() -> Vec<BoneStorage> {
    let all = [BoneStorage::TextureBuffer, BoneStorage::Texture, BoneStorage::Uniform, BoneStorage::Cpu];
    all[usize::from(on_es())..].to_vec()
}

pub fn config(change: impl FnOnce(&mut Config)) -> Config {
    let mut config = Config::default();
    change(&mut config);
    config
}

pub fn on(bones: BoneStorage) -> Config {
    config(|config| config.bones = Some(bones))
}

pub fn methods() -> Vec<SkinMethod> {
    if on_es() { vec![SkinMethod::Feedback] } else { vec![SkinMethod::Feedback, SkinMethod::Compute] }
}

pub fn upload_modes() -> Vec<UploadMode> {
    let all = [UploadMode::Persistent, UploadMode::Ring, UploadMode::Orphan, UploadMode::SubData];
    all[usize::from(on_es())..].to_vec()
}

pub fn skinning_once(method: SkinMethod) -> Config {
    config(|config| (config.skin_once, config.skin_method) = (true, Some(method)))
}

/// Each way in which vertices can be deformed.
pub fn every_path() -> Vec<Config> {
    paths().into_iter().map(on).chain(methods().into_iter().map(skinning_once)).collect()
}

/// Looks along -z at x and y from -4 to 4, so that a unit is 8 pixels.
pub fn front() -> View {
    View::new(at(0.0, 0.0, -10.0), camera::rh::proj::opengl::orthographic(-4.0, 4.0, -4.0, 4.0, 1.0, 20.0))
}

impl Gpu {
    /// Without a driver this fails, with advice on what to install.
    pub fn new() -> Self {
        if on_es() { Self::es() } else { Self::desktop() }
    }

    /// For tests of what only desktop GL has.
    pub fn desktop() -> Self {
        Self::with(Headless::new(SIZE as u32, SIZE as u32).unwrap())
    }

    pub fn expand(&self, source: &ShaderSource) -> Result<ExpandedShader> {
        self.renderer(Config::default()).capabilities().expand(source)
    }

    pub fn es() -> Self {
        Self::with(Headless::new_es(SIZE as u32, SIZE as u32).unwrap())
    }

    pub fn with(headless: Headless) -> Self {
        let gl = unsafe { glow::Context::from_loader_function_cstr(|name| headless.get_proc_address(name)) };
        Self { is_es: gl.version().is_embedded, headless, gl }
    }

    pub fn renderer(&self, config: Config) -> Renderer {
        if self.is_es { self.minimal_renderer(config).unwrap() } else { self.unrestricted_renderer(config) }
    }

    pub fn unrestricted_renderer(&self, config: Config) -> Renderer {
        unsafe { Renderer::new(|name| self.headless.get_proc_address(name), config) }.unwrap()
    }

    pub fn read_bound_buffer(&self, target: u32, offset: i32, bytes: &mut [u8]) {
        unsafe {
            let mapped = self.gl.map_buffer_range(target, offset, bytes.len() as i32, glow::MAP_READ_BIT);
            assert!(!mapped.is_null());
            bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
            self.gl.unmap_buffer(target);
        }
    }

    #[track_caller]
    pub fn assert_no_error(&self) {
        assert_eq!(unsafe { self.gl.get_error() }, glow::NO_ERROR);
    }

    #[track_caller]
    pub fn capture(&self, draw: impl FnOnce()) -> Picture {
        self.headless.clear(Vec4::ZERO);
        draw();
        self.assert_no_error();
        Picture(self.headless.read_pixels())
    }

    #[track_caller]
    pub fn draw(&self, renderer: &mut Renderer, scene: &mut Scene, view: &View) -> Picture {
        self.capture(|| renderer.draw(scene, view).unwrap())
    }

    /// One frame of a fresh renderer, from the front.
    #[track_caller]
    pub fn picture(&self, config: Config, scene: &mut Scene) -> Picture {
        let mut renderer = self.renderer(config);
        let picture = self.draw(&mut renderer, scene, &front());
        renderer.destroy();
        picture
    }

    /// One frame of some passes, from the front and in linear colours.
    #[track_caller]
    pub fn passes(&self, renderer: &mut Renderer, scene: &mut Scene, passes: &[&Pass]) -> Picture {
        let mut view = front();
        view.linear_output = true;
        self.capture(|| {
            let mut frame = renderer.frame();
            for pass in passes {
                frame.draw(scene, &view, pass).unwrap();
            }
        })
    }

    pub fn portrait(&self, model: &Model) -> Picture {
        self.picture(Config::default(), &mut scene_of(model).0)
    }

    /// Asserts that the renderer's vertices are those of the software deformer.
    #[track_caller]
    pub fn assert_deforms_alike(&self, renderer: &mut Renderer, scene: &mut Scene, id: InstanceId) {
        let found = renderer.read_back(scene, id).unwrap();
        self.assert_no_error();
        assert_same_vertices(&found, scene.instance_mut(id).unwrap().deformed().unwrap());
    }
}

#[track_caller]
pub fn assert_same_vertices(found: &[Deformed], expected: &[Deformed]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!(
            (found.positions.len(), found.normals.len()),
            (expected.positions.len(), expected.normals.len())
        );
        for (&a, &b) in found.positions.iter().zip(&expected.positions) {
            assert_near(a, b, 2e-4 * b.length().max(1.0));
        }
        // Where bones nearly cancel, the 10-bit rest direction is magnified without limit.
        let astray =
            found.normals.iter().zip(&expected.normals).filter(|(a, b)| !a.abs_diff_eq(**b, 0.03)).count()
                + found
                    .tangents
                    .iter()
                    .zip(&expected.tangents)
                    .filter(|(a, b)| !a.abs_diff_eq(**b, 0.03))
                    .count();
        assert!(astray * 100 <= expected.normals.len(), "{astray} normals or tangents differ");
    }
}

#[derive(PartialEq)]
pub struct Picture(pub Vec<u8>);

impl Picture {
    /// The colour at a point of the [`front`] view.
    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let (column, row) = (((x + 4.0) * 8.0) as usize, ((4.0 - y) * 8.0) as usize);
        self.0[(row * SIZE + column) * 4..][..3].try_into().unwrap()
    }

    /// How many pixels have this colour. GL may round a channel either way.
    pub fn count(&self, color: [u8; 3]) -> usize {
        self.0.chunks(4).filter(|pixel| pixel.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 1)).count()
    }

    pub fn covered(&self) -> usize {
        self.0.chunks(4).filter(|pixel| pixel[3] > 0).count()
    }

    /// Allows for rounding, and for a few pixels on edges.
    #[track_caller]
    pub fn assert_like(&self, other: &Self) {
        let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 4);
        let wrong = self.0.chunks(4).zip(other.0.chunks(4)).filter(differs).count();
        assert!(other.covered() > 50, "the picture shows too little to compare");
        assert!(wrong * 100 <= other.covered(), "{wrong} of {} pixels differ", other.covered());
    }
}

#[track_caller]
pub fn assert_color(found: [u8; 3], expected: [u8; 3]) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2),
        "found {found:?}, expected {expected:?}"
    );
}

#[track_caller]
pub fn assert_colors<const N: usize>(found: [[u8; 3]; N], expected: [[u8; 3]; N]) {
    for (found, expected) in found.into_iter().zip(expected) {
        assert_color(found, expected);
    }
}
