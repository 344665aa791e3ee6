//! Which kind of context to ask for.

use glutin::config::{Api, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};

#[derive(Clone, Copy)]
pub(super) enum Dialect {
    Desktop,
    Es,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Desktop => "OpenGL 3.3",
            Self::Es => "OpenGL ES 3.0",
        }
    }

    pub fn config(self) -> ConfigTemplateBuilder {
        let api = match self {
            Self::Desktop => Api::OPENGL,
            Self::Es => Api::GLES2,
        };
        ConfigTemplateBuilder::new().with_api(api)
    }

    /// Tries `create` on the context that rigl needs, and then on an older one. That is of use only to say what
    /// the driver has.
    pub fn create<Context>(
        self,
        create: impl Fn(ContextAttributesBuilder) -> glutin::error::Result<Context>,
    ) -> glutin::error::Result<Context> {
        let with_api = |api| ContextAttributesBuilder::new().with_context_api(api);
        let desktop = |major, minor| with_api(ContextApi::OpenGl(Some(Version::new(major, minor))));
        let es = |major| with_api(ContextApi::Gles(Some(Version::new(major, 0))));
        match self {
            Self::Desktop => {
                create(desktop(3, 3).with_profile(GlProfile::Core)).or_else(|_| create(desktop(2, 1)))
            }
            Self::Es => create(es(3)).or_else(|_| create(es(2))),
        }
    }
}
