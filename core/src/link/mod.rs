//! The `link` operations.

use crate::operation::Visitor;

pub(crate) fn operations(_: &mut impl Visitor) {}

/// Brings linked harnesses in line with the home. The change that calls for it already stands, so a failure
/// here is a notice and never an error.
pub fn refresh(_: &crate::store::Store) {}
