//! Draws animated characters inside any OpenGL 3.3, OpenGL ES 3.0 or WebGL 2 engine.
//!
//! ```no_run
//! use rigl::{Config, Model, Renderer, Scene, View, glam::Mat4};
//! # fn host(get_proc_address: fn(&std::ffi::CStr) -> *const std::ffi::c_void, view: Mat4, projection: Mat4) -> rigl::Result<()> {
//! let fox = Model::load("Fox.glb")?; // no GL
//! let mut scene = Scene::new(); // no GL
//! let id = scene.spawn(&fox, Mat4::IDENTITY);
//! scene.instance_mut(id)?.play("Run")?;
//! let mut renderer = unsafe { Renderer::new(get_proc_address, Config::default())? };
//!
//! scene.advance(1.0 / 60.0); // every frame
//! renderer.draw(&mut scene, &View::new(view, projection))?; // into the bound framebuffer
//! # Ok(()) }
//! ```
//!
//! # A frame
//!
//! [`Scene::advance`] moves a clock, and poses nothing. Each draw then runs six stages (`render::stages`):
//!
//! 1. **Cull** finds the instances in view, by bounds that hold without a pose (`visibility`).
//! 2. **Catch up** plays those on to the clock, and queues them (`render::catch_up`).
//! 3. **Pose** turns what they play into palettes, eight instances at a time, and once in a frame (`pose`).
//! 4. **Upload** puts palettes and records into this frame's slot of a fenced ring (`render::upload`).
//! 5. **List** culls again by the posed boxes, and makes each batch one instanced draw (`render::list`).
//! 6. **Submit** makes the GL calls (`render::submit`).
//!
//! # Conventions
//!
//! Axes are right-handed with +y up, times are in seconds, angles in radians, and colours linear.
//! *Local* is relative to a joint's parent, *model space* is before the instance's transform, and
//! *world space* after it. A *morph* is a blend shape; a *face* is a human one, and a mesh has *polygons*.
//!
//! A call names what it acts on first, and gives durations and weights last. `set_` changes a value in
//! place, `with_` on a value returns a changed copy, and `add_` fills a builder. Every failure is an
//! [`Error`]. In playback, a time, a speed or a layer's weight that is not finite counts as 0, and a weight
//! that runs from 0 to 1 is held to that range.
//!
//! Structs and enums may grow. Start a struct from `default()` or `new`, and then set its fields.

#![deny(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod anim;
mod authoring;
mod bounds;
#[cfg(feature = "capi")]
#[expect(unsafe_code)]
mod capi;
mod debug;
mod deform;
mod error;
#[expect(unsafe_code)]
mod gl;
mod handle;
mod import;
mod light;
mod mesh;
mod model;
mod overrides;
mod pauses;
mod pose;
mod render;
mod scene;
mod shader;
mod spare_memory;
mod visibility;

pub use glam;

pub use anim::{
    ClipBuilder, Interpolation, MaterialColor, OneShot, OneShotState, Pose, RootMotion, Transform, Wrap,
};
pub use authoring::{FaceBinding, FaceDefinition, FapInfluence, FeaturePoint, InfluenceCalculator, Region};
pub use bounds::Aabb;
pub use deform::{Deformed, Effect, EffectInput};
pub use error::{Error, ErrorKind, Result, Warning, WarningKind};
#[cfg(feature = "headless")]
pub use gl::Headless;
pub use gl::{Blend, Capabilities, DepthTest, UploadMode};
pub use handle::{ClipId, ExpressionId, JointId, Key, MaterialId, MorphId, Names, PartId};
pub use import::{Limits, LoadOptions, LoadProgress};
pub use light::{Environment, Lighting, PointLight, Shadows, SpotLight, ToneMapping};
pub use mesh::{Batch, Influences, Mesh, MorphTarget, Normals, PolygonMesh, Topology, VertexFormat};
pub use model::{
    ARKIT_NAMES, AlphaMode, Binding, BuildOptions, Clearcoat, Expression, FaceUnits, FapAnimation, Faps,
    Filter, HumanBone, Humanoid, Image, Material, MaterialShader, MeshSize, MeshStats, Metadata, Model,
    ModelBuilder, Outline, PolygonStyle, Sampler, SeenBy, ShaderValues, Sheen, SkinId, Specular, Texture,
    TextureWrap, Toon,
};
#[cfg(feature = "rayon")]
pub use pose::RayonPool;
pub use pose::{
    Collider, ColliderShape, ConstraintKind, ExpressionKind, Gaze, GazeRange, Ground, JobPool,
    JointConstraint, LookAt, Override, SpringChain, SpringJoint, TwoBoneIk,
};
pub use render::{
    BoneStorage, CachedVertices, Config, Cull, Frame, FrameStats, Overlay, Pass, Renderer, Shading,
    ShadowMap, SkinMethod, Surfaces, WarmUp,
};
pub use scene::{AnimationLayer, BlendSpace, Event, Hit, Instance, InstanceId, Playback, Scene, TrackedBone};
pub use shader::{ExpandedShader, ShaderSource};
pub use visibility::{Lod, View};

/// Compiles the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/animation.md")]
#[doc = include_str!("../docs/avatars.md")]
#[doc = include_str!("../docs/deformation.md")]
#[doc = include_str!("../docs/drivers.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/formats.md")]
#[doc = include_str!("../docs/light.md")]
#[doc = include_str!("../docs/meshes.md")]
#[doc = include_str!("../docs/playback-format.md")]
#[doc = include_str!("../docs/retargeting.md")]
#[doc = include_str!("../docs/shaders.md")]
struct Manual;
