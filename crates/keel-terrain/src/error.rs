/// Why a call has no answer. The first that applies is given, in the order `Denied`,
/// `Unavailable`, too many calls, `InvalidQuery`, `OutOfRange`, too many queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum ReadError {
    /// The caller lacks the [`Grant`](crate::Grant).
    #[error("the caller has not been granted terrain reads")]
    Denied,
    /// There has been no frame yet, or the reader is [suspended](crate::Reader::suspend).
    #[error("there is no terrain to read at present")]
    Unavailable,
    /// An argument is malformed, or outside the [`Limits`](crate::Limits).
    #[error("the query's size, range, count or identifiers are not allowed")]
    InvalidQuery,
    /// Part of the region is too far from the origin.
    #[error("the region is too far away")]
    OutOfRange,
    /// This callback has made too many calls, or read too many different queries.
    #[error("the callback has used up its terrain calls or queries")]
    BudgetExhausted,
    /// The region has too many boxes, or too much metadata or data.
    #[error("the region holds more than one response may: ask for less")]
    LimitExceeded,
}
