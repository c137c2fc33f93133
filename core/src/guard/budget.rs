//! The limits that keep a decision's cost linear in its input, and keep the stack from overflowing.

use std::cell::Cell;
use std::time::Duration;

use crate::base::host::Host;

/// How deeply groups, substitutions, wrappers and shells may nest, all counted together.
pub(crate) const MAX_NESTING: usize = 64;
/// How many words and commands one piece of shell text may hold. This limits the syntax tree's size.
pub(crate) const MAX_NODES: usize = 200_000;

/// How long a decision may take. It is well below the time after which a harness gives up and runs the command.
pub(crate) const MAX_SECONDS: u64 = 5;
/// How much policy one decision may read.
pub(crate) const MAX_POLICY_BYTES: u64 = 4 * 1024 * 1024;

const STEPS_PER_CLOCK_READING: usize = 1024;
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
    /// The steps ran out among the rules of the policy file with this index.
    Rules(usize),
    PolicySize,
    Time,
}

pub(crate) type Bounded<T> = Result<T, Limit>;

/// When a decision has to end. Steps bound its work, and this bounds it on a slow disk or a busy machine too.
///
/// The work itself reads the host's clock as it goes, which takes no thread, signal or system call.
#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    host: &'a dyn Host,
    /// A surface with no clock has no deadline.
    ends: Option<Duration>,
}

impl<'a> Deadline<'a> {
    pub(crate) fn from_now(host: &'a dyn Host) -> Self {
        Self { host, ends: host.clock().map(|now| now + Duration::from_secs(MAX_SECONDS)) }
    }

    pub(crate) fn check(self) -> Bounded<()> {
        if self.host.clock() > self.ends { Err(Limit::Time) } else { Ok(()) }
    }
}

/// The steps that one decision may take. A step is about one byte read or copied.
pub(crate) struct WorkBudget<'a> {
    allowed: usize,
    spent: Cell<usize>,
    deadline: Deadline<'a>,
}

impl<'a> WorkBudget<'a> {
    pub(crate) fn new(allowed: usize, deadline: Deadline<'a>) -> Self {
        Self { allowed, spent: Cell::new(0), deadline }
    }

    pub(crate) fn for_input(bytes: usize, deadline: Deadline<'a>) -> Self {
        Self::new(bytes.saturating_mul(STEPS_PER_BYTE).saturating_add(BASE_STEPS), deadline)
    }

    /// Once this has failed, it always does.
    pub(crate) fn spend(&self, steps: usize) -> Bounded<()> {
        let before = self.spent.get();
        let after = before.saturating_add(steps);
        self.spent.set(after);
        if after > self.allowed {
            Err(Limit::Work)
        } else if before / STEPS_PER_CLOCK_READING != after / STEPS_PER_CLOCK_READING {
            self.check_time()
        } else {
            Ok(())
        }
    }

    /// Past the deadline, no steps are left.
    pub(crate) fn check_time(&self) -> Bounded<()> {
        self.deadline.check().inspect_err(|_| self.spent.set(usize::MAX))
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
