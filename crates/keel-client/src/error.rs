/// Why nothing can be shown.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No graphics adapter will do, for this reason.
    #[error(
        "no usable graphics adapter: Keel needs a Vulkan, Metal or Direct3D 12 driver. On Debian, \
         mesa-vulkan-drivers has one that needs no GPU ({0})"
    )]
    NoAdapter(String),
    /// No window can be opened, for this reason.
    #[error("cannot open a window: Keel needs a desktop, which on Linux is X11 or XWayland ({0})")]
    NoDisplay(String),
    /// The adapter has failed, or has run out of memory.
    #[error("the graphics adapter failed: {0}")]
    Graphics(String),
    /// A picture cannot be this wide and high.
    #[error("a picture cannot be {0} by {1} pixels; each side is from 1 to {max}", max = crate::Shot::MAX_SIDE)]
    PictureSize(u32, u32),
    /// A thread cannot be started.
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
    /// The connection to the server has ended.
    #[error(transparent)]
    Net(#[from] keel_sandbox::net::NetError),
}

impl Error {
    pub(crate) fn graphics(cause: impl ToString) -> Self {
        Self::Graphics(cause.to_string())
    }
}
