//! Getting the contract and the guard into a harness, for one launch or by a lasting link.

pub(crate) mod assessment;
pub(crate) mod asset_table;
pub(crate) mod external;
pub(crate) mod fault;
pub(crate) mod hindrance;
pub(crate) mod launch_files;
pub(crate) mod link;
pub(crate) mod originals;
mod payload;
pub(crate) mod scoped_files;
mod server_notices;
pub(crate) mod version;
