//! The one error type. A call that returns it has changed nothing.

use std::fmt;

/// The result of any call that can refuse its input.
pub type Result<T> = std::result::Result<T, Error>;

/// The kind of a refusal. JavaScript sees it as `HexnapError.code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorCode {
    /// An argument or option is out of range, or of the wrong length.
    InvalidArgument,
    /// An id or name that was never added, or has been removed.
    UnknownId,
    /// An id or name that is already in use.
    DuplicateId,
    /// A time earlier than one already seen.
    TimeWentBackwards,
    /// Input past a documented limit.
    LimitExceeded,
    /// A file or saved buffer that is damaged or not of the expected format.
    BadData,
    /// A format version or platform feature that is not available.
    Unsupported,
}

impl ErrorCode {
    /// The stable name of the code.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidArgument => "invalid-argument",
            Self::UnknownId => "unknown-id",
            Self::DuplicateId => "duplicate-id",
            Self::TimeWentBackwards => "time-went-backwards",
            Self::LimitExceeded => "limit-exceeded",
            Self::BadData => "bad-data",
            Self::Unsupported => "unsupported",
        }
    }
}

/// A refusal, with a message that says what was expected and what came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    code: ErrorCode,
    message: String,
}

impl Error {
    /// Builds an error of the given kind.
    #[cold]
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// The kind of refusal.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// What was expected and what came.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Returns an error of the given code from the calling function unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::new($crate::ErrorCode::$code, format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
