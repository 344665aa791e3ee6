//! Errors, which stop a call, and warnings, which do not.

use std::fmt::{self, Display};

/// A result whose error is rigl's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`], for callers that react to it in code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read, or lies outside the allowed folder.
    Io,
    /// A file or an argument breaks a rule.
    Invalid,
    /// The input is larger than a stated limit.
    Limit,
    /// The driver or this build lacks something that is needed.
    Unsupported,
    /// Nothing has the given name or index.
    NotFound,
    /// The instance was despawned, or belongs to another scene.
    StaleHandle,
    /// GLSL failed to preprocess, compile or link.
    Shader,
    /// The driver failed to do what it offers.
    Driver,
}

/// An error, displayed as `file: location: cause`.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, message: cause.to_string() }
    }

    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    /// Puts the file, or the location in it, that holds the fault before the message. Outer locations are
    /// added last.
    pub(crate) fn at(self, location: impl Display) -> Self {
        Self { kind: self.kind, message: format!("{location}: {}", self.message) }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// `unwrap` and `main` print this form, so it stays readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}

/// A message without its middle if it is very long, as one that quotes a damaged file can be.
pub(crate) fn abridged(message: impl Display) -> String {
    const KEPT_AT_EACH_END: usize = 250;
    let text = message.to_string();
    if text.len() <= 2 * KEPT_AT_EACH_END {
        return text;
    }
    let start = &text[..text.floor_char_boundary(KEPT_AT_EACH_END)];
    let end = &text[text.ceil_char_boundary(text.len() - KEPT_AT_EACH_END)..];
    format!("{start}...{end}")
}

/// [`Error::at`] for results.
pub(crate) trait At {
    fn at(self, location: impl Display) -> Self;
}

impl<T> At for Result<T> {
    fn at(self, location: impl Display) -> Self {
        self.map_err(|error| error.at(location))
    }
}

/// Returns an [`ErrorKind::Invalid`] error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::invalid(format_args!($($cause)+)));
        }
    };
}
pub(crate) use ensure;

/// The class of a [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// An image is missing or undecodable; its materials are drawn without it.
    Texture,
    /// An optional extension is not understood.
    UnknownExtension,
    /// Skin weights did not sum to 1 and were renormalised.
    Weights,
    /// A material or an OBJ material library is missing or damaged; a plain material stands in.
    Material,
    /// Some data has no effect, such as a channel that animates no node.
    Ignored,
    /// Some joints of a garment, or some tracks of added clips, found no match in the model, or a retargeted clip may not fit its body.
    Rig,
}

/// Something wrong with a model that did not stop it from loading, displayed as `location: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    message: String,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl Display) -> Self {
        Self { kind, message: abridged(message) }
    }

    /// The class of this warning.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
