//! Tests of `hexnap::govern`.

mod cases;
mod controllers;
mod device;
mod governor;
mod knobs;
mod paper;
mod rig;
