//! Judging what a real harness sent to its model.
