//! The `bootstrap` operations.

use crate::operation::Visitor;

pub(crate) fn operations(_: &mut impl Visitor) {}
