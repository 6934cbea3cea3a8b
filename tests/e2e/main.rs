//! The real binary, driven as an editor and as a shell would, against scripted backends on loopback.

mod actions;
mod agents;
mod apply;
mod backends;
mod built_in;
mod command_line;
mod context;
mod defaults;
mod delivery;
mod editors;
mod limits;
mod project_memory;
mod references;
mod review;
mod robustness;
mod serve;
mod settings;
mod skills;
mod soak;
mod stored;
mod support;
mod testing;
mod tools;
mod trajectories;
mod verify;
mod workflows;
