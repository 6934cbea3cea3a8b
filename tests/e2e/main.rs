//! The real binary, driven as an editor and as a shell would, against scripted backends on loopback.

mod actions;
mod apply;
mod backends;
mod built_in;
mod command_line;
mod context;
mod delivery;
mod editors;
mod review;
mod robustness;
mod serve;
mod settings;
mod support;
mod testing;
mod trajectories;
