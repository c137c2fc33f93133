mod calls;
mod corpus;
mod policy;
mod properties;
#[cfg(unix)]
mod real_git;
mod scene;
mod strangers;
