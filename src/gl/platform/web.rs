//! A WebGL 2 context, whose objects are JavaScript values.
//!
//! glow names rigl's objects by keys, and knows nothing of the host's. Those are kept here, under negative names.

use super::names::{Name, Object};
use crate::error::{Error, ErrorKind, Result};
use crate::gl::state::setting::{Setting, Value};
use foldhash::HashMap;
use slotmap::{Key, KeyData};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::{Closure, JsCast, JsValue};
use web_sys::{EventTarget, WebGl2RenderingContext, WebGlTexture};

const LOSS_EVENT: &str = "webglcontextlost";

pub(crate) struct Platform {
    pub(in crate::gl) context: WebGl2RenderingContext,
    /// The host's objects that were met under the present guard. The first has the name -1.
    host_objects: RefCell<Vec<JsValue>>,
    /// The host's textures, by the numbers that it gave them.
    numbered_textures: RefCell<HashMap<u32, WebGlTexture>>,
    loss: LossListener,
}

/// Notices a loss even if the context is restored before the next frame.
struct LossListener {
    canvas: Option<EventTarget>,
    callback: Closure<dyn Fn()>,
    has_fired: Rc<Cell<bool>>,
}

impl LossListener {
    fn new(context: &WebGl2RenderingContext) -> Self {
        let has_fired = Rc::new(Cell::new(false));
        let flag = has_fired.clone();
        let callback = Closure::<dyn Fn()>::new(move || flag.set(true));

        let canvas = context.canvas().map(JsCast::unchecked_into::<EventTarget>);
        if let Some(canvas) = &canvas {
            // This throws only for arguments of other types.
            canvas.add_event_listener_with_callback(LOSS_EVENT, callback.as_ref().unchecked_ref()).ok();
        }
        Self { canvas, callback, has_fired }
    }
}

impl Drop for LossListener {
    fn drop(&mut self) {
        if let Some(canvas) = &self.canvas {
            canvas
                .remove_event_listener_with_callback(LOSS_EVENT, self.callback.as_ref().unchecked_ref())
                .ok();
        }
    }
}

impl<Handle: Key> Object for Handle {
    fn name(self) -> Name {
        self.data().as_ffi() as Name
    }

    fn from_name(name: Name) -> Option<Self> {
        (name > 0).then(|| KeyData::from_ffi(name as u64).into())
    }
}

impl Platform {
    /// Fails while the context is lost, on which glow would panic.
    pub(in crate::gl) fn new(context: &WebGl2RenderingContext) -> Result<Self> {
        if context.is_context_lost() {
            return Err(Error::new(
                ErrorKind::Driver,
                "the WebGL context is lost; try again once it is restored",
            ));
        }
        Ok(Self {
            context: context.clone(),
            host_objects: RefCell::default(),
            numbered_textures: RefCell::default(),
            loss: LossListener::new(context),
        })
    }

    /// The same context after a loss, with the textures that the host has numbered since.
    pub(in crate::gl) fn restored(&self) -> Result<Self> {
        let restored = Self::new(&self.context)?;
        restored.numbered_textures.swap(&self.numbered_textures);
        Ok(restored)
    }

    /// Whether the objects that were made so far are gone.
    pub fn has_lost_objects(&self) -> bool {
        self.loss.has_fired.get() || self.context.is_context_lost()
    }

    pub fn number_texture(&self, number: u32, texture: Option<&WebGlTexture>) {
        let mut textures = self.numbered_textures.borrow_mut();
        match texture {
            Some(texture) => textures.insert(number, texture.clone()),
            None => textures.remove(&number),
        };
    }

    pub(in crate::gl) fn bound_object<T: JsCast>(&self, parameter: u32) -> Option<T> {
        self.context.get_parameter(parameter).ok()?.dyn_into().ok()
    }

    /// A parameter's numbers or booleans, padded with zeros.
    pub(in crate::gl) fn integers(&self, _: &glow::Context, parameter: u32) -> [i32; 4] {
        let to_integer =
            |value: &JsValue| value.as_f64().map_or(value.is_truthy().into(), |number| number as i32);
        let value = self.context.get_parameter(parameter).unwrap_or_default();
        match value.dyn_ref::<js_sys::Array>() {
            Some(values) => [0, 1, 2, 3].map(|index| to_integer(&values.get(index))),
            None => [to_integer(&value), 0, 0, 0],
        }
    }

    /// The object that is bound under `parameter`, at `index` if that binding has several.
    pub(in crate::gl) fn binding(&self, _: &glow::Context, parameter: u32, index: Option<u32>) -> Name {
        let object = match index {
            Some(index) => self.context.get_indexed_parameter(parameter, index),
            None => self.context.get_parameter(parameter),
        };
        object.ok().filter(JsValue::is_object).map_or(0, |object| self.name_of(&object))
    }

    /// Makes the binding if its object is the host's, and says whether it was.
    pub(in crate::gl) fn bind_host_object(&self, setting: Setting, value: Value) -> bool {
        let [name, offset, size, ..] = value;
        let Some(object) = self.host_object(name) else { return false };

        let gl = &self.context;
        match setting {
            Setting::Program => gl.use_program(Some(object.unchecked_ref())),
            Setting::VertexArray => gl.bind_vertex_array(Some(object.unchecked_ref())),
            Setting::DrawFramebuffer => {
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(object.unchecked_ref()))
            }
            Setting::ReadFramebuffer => {
                gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(object.unchecked_ref()))
            }
            Setting::Buffer { target } => gl.bind_buffer(target, Some(object.unchecked_ref())),
            Setting::BufferRange { target, index } if size == 0 => {
                gl.bind_buffer_base(target, index, Some(object.unchecked_ref()));
            }
            Setting::BufferRange { target, index } => {
                let buffer = Some(object.unchecked_ref());
                gl.bind_buffer_range_with_f64_and_f64(target, index, buffer, offset as f64, size as f64);
            }
            Setting::Texture { target, .. } => gl.bind_texture(target, Some(object.unchecked_ref())),
            Setting::Sampler { unit } => gl.bind_sampler(unit, Some(object.unchecked_ref())),
            _ => return false,
        }
        true
    }

    /// Is called once the host's state is back.
    pub(in crate::gl) fn forget_host_objects(&self) {
        self.host_objects.borrow_mut().clear();
    }

    /// The texture that the host means by `number`. Its name holds until the guard is dropped.
    pub(in crate::gl) fn host_texture(&self, number: u32) -> Result<Name> {
        match self.numbered_textures.borrow().get(&number) {
            Some(texture) => Ok(self.name_of(texture)),
            None if number == 0 => Ok(0),
            None => Err(Error::invalid(format_args!(
                "no texture has the name {number}: see `Renderer::name_texture`"
            ))),
        }
    }

    pub(in crate::gl) fn is_texture(&self, _: &glow::Context, name: Name) -> bool {
        self.host_object(name).is_some_and(|object| self.context.is_texture(Some(object.unchecked_ref())))
    }

    pub(in crate::gl) fn is_program(&self, _: &glow::Context, name: Name) -> bool {
        self.host_object(name).is_some_and(|object| self.context.is_program(Some(object.unchecked_ref())))
    }

    pub(in crate::gl) fn is_fence(&self, _: glow::Fence) -> bool {
        true
    }

    fn name_of(&self, object: &JsValue) -> Name {
        let mut objects = self.host_objects.borrow_mut();
        let index = objects.iter().position(|known| known == object).unwrap_or(objects.len());
        if index == objects.len() {
            objects.push(object.clone());
        }
        -1 - index as Name
    }

    fn host_object(&self, name: Name) -> Option<JsValue> {
        let index = usize::try_from(-1 - name).ok()?;
        self.host_objects.borrow().get(index).cloned()
    }
}
