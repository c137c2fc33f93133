//! The one list of harnesses. A line here gives a harness its name, its commands and its tests.

/// Calls a macro with each harness's variant of `Harness`, and the name of its folder and its command.
#[doc(hidden)]
#[macro_export]
macro_rules! each_harness {
    ($then:ident $(, $argument:ident)?) => {
        $then! {
            $($argument:)?
            Claude claude,
            Codex codex,
            Opencode opencode,
            Pi pi,
            Gemini gemini,
            Copilot copilot,
            Qwen qwen,
        }
    };
}
