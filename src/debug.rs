//! `Debug` for types whose insides are too large to print, or are closures and GL objects.

/// Implements `Debug` for each `Type { fields }`, printing only the listed fields and then `..`.
macro_rules! debug_listed_fields {
    ($($name:ident $(<$lifetime:lifetime>)? { $($field:ident),* })*) => {$(
        impl std::fmt::Debug for crate::$name $(<$lifetime>)? {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let mut output = formatter.debug_struct(stringify!($name));
                $(output.field(stringify!($field), &self.$field);)*
                output.finish_non_exhaustive()
            }
        }
    )*};
}

debug_listed_fields! {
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
debug_listed_fields! { Headless {} }
