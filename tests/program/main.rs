//! Tests of the whole program, through its command line and in real processes.

mod attacks;
mod capture;
mod command_line;
mod dataset;
mod exactness;
mod faults;
mod learning;
mod lifetime;
mod movement;
mod patrol;
mod public_data;
mod public_layouts;
mod public_learning;
mod radio;
mod routing;
mod slurm;
mod stored;
mod support;
mod sweep;
mod topologies;
mod workers;
