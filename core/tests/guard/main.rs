mod builtin_packs;
mod calls;
mod corpus;
mod packs;
mod policy;
mod properties;
#[cfg(unix)]
mod real_git;
#[cfg(unix)]
mod real_repositories;
mod scene;
mod strangers;
