//! Tests of the whole program, through its command line and in real processes.

mod attacks;
mod capture;
mod command_line;
mod exactness;
mod patrol;
mod public_data;
mod radio;
mod routing;
mod slurm;
mod support;
mod sweep;
mod workers;
