//! The systems on which Chrome behaves differently. Choices take one as a value, so that each is tested on all.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Linux,
    MacOs,
}

impl Platform {
    pub const HERE: Self = if cfg!(target_os = "macos") { Self::MacOs } else { Self::Linux };

    /// Chrome drops its session cookies with its last window, unless a preference says that the session
    /// goes on. Only on Linux does it accept that preference from us.
    pub fn can_be_windowless(self) -> bool {
        self == Self::Linux
    }

    /// Either keeps Chrome running between our tabs. A window that Chrome opens at its start takes the
    /// keyboard, so a visible Chrome gets a `Front` instead.
    pub fn start_of(self, is_visible: bool) -> &'static str {
        if is_visible || self.can_be_windowless() { "--no-startup-window" } else { "about:blank" }
    }
}

#[cfg(test)]
mod tests {
    use super::Platform::{Linux, MacOs};

    #[test]
    fn only_a_headless_chrome_on_macos_starts_with_a_window() {
        for (platform, is_visible) in [(Linux, true), (Linux, false), (MacOs, true)] {
            assert_eq!(platform.start_of(is_visible), "--no-startup-window");
        }
        assert_eq!(MacOs.start_of(false), "about:blank");
    }
}
