//! The limits that keep a decision's cost linear in its input, and keep the stack from overflowing.

use std::cell::Cell;

/// How deeply groups, substitutions, wrappers and shells may nest, all counted together.
pub(crate) const MAX_NESTING: usize = 64;
/// How many words and commands one piece of shell text may hold. This limits the syntax tree's size.
pub(crate) const MAX_NODES: usize = 200_000;

const BASE_STEPS: usize = 4_000_000;
const STEPS_PER_BYTE: usize = 16;

/// What handling one word costs beyond its bytes.
pub(crate) const WORD_STEPS: usize = 16;
/// What one look at the file system costs.
pub(crate) const LOOKUP_STEPS: usize = 32;

/// Why a command was not followed to its end. Such a command is denied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    Nesting,
    Work,
}

pub(crate) type Bounded<T> = Result<T, Limit>;

/// The steps that one decision may take. A step is about one byte read or copied.
#[derive(Debug)]
pub(crate) struct WorkBudget {
    allowed: usize,
    spent: Cell<usize>,
}

impl WorkBudget {
    pub(crate) fn for_input(bytes: usize) -> Self {
        Self { allowed: bytes.saturating_mul(STEPS_PER_BYTE).saturating_add(BASE_STEPS), spent: Cell::new(0) }
    }

    pub(crate) fn spend(&self, steps: usize) -> Bounded<()> {
        self.spent.set(self.spent.get().saturating_add(steps));
        if self.spent.get() > self.allowed { Err(Limit::Work) } else { Ok(()) }
    }

    /// Whether there is room for work that only adds precision, such as each round of a loop.
    pub(crate) fn is_ample(&self) -> bool {
        self.spent.get() < self.allowed / 4
    }
}

/// Returns the next depth, or an error at the nesting limit.
pub(crate) fn deeper(depth: usize) -> Bounded<usize> {
    if depth < MAX_NESTING { Ok(depth + 1) } else { Err(Limit::Nesting) }
}
