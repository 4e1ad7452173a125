//! Tests of the whole program, through its command line and in real processes.

mod attacks;
mod capture;
mod command_line;
mod containers;
mod dataset;
mod exactness;
mod faults;
mod fusion;
mod hosts;
mod learning;
mod lifetime;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod metrics;
mod movement;
mod own_detectors;
mod pages;
mod papers;
mod patrol;
mod promises;
mod public_data;
mod public_layouts;
mod public_learning;
mod radio;
mod routing;
mod schema;
mod service;
mod slurm;
mod stopping;
mod stored;
mod support;
mod sweep;
mod topologies;
mod workers;
