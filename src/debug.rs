//! `Debug` for types whose insides are too large to print, or are closures and GL objects.

macro_rules! opaque {
    ($($name:ident $(<$lifetime:lifetime>)? { $($field:ident),* })*) => {$(
        impl std::fmt::Debug for crate::$name $(<$lifetime>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))$(.field(stringify!($field), &self.$field))*.finish_non_exhaustive()
            }
        }
    )*};
}

opaque! {
    AnimationLayer<'_> {}
    Effect {}
    FaceDefinition { units, points, head, eyes }
    Frame<'_> {}
    Instance { id, model }
    ModelBuilder {}
    Renderer {}
    Scene { lighting }
}

#[cfg(feature = "headless")]
opaque! { Headless {} }
