//! Holds the frame rate: the autonomic manager of "ajME: Making Game Engines Autonomic"
//! (Fun and Games, 2010).
//!
//! A [`Manager`] runs the MAPE-K loop. It never calls a sensor or an effector itself: readings go
//! in and changes come out, so the game may be on the far side of any channel.
//!
//! ```
//! use hexnap::govern::{Effector, Manager, Pid};
//!
//! let mut manager = Manager::default();
//! let fps = manager.add_sensor("fps", 200.0..=220.0)?;
//! let lod = manager.add_effector("lod", Effector::stepped(0.0..=20.0, 1.0)?)?;
//! manager.add_strategy("pid", 0.0, Pid::new(fps, lod, 0.1))?;
//!
//! let changes = manager.tick(0.0, &[Some(130.0)])?;
//! assert_eq!((changes[0].from, changes[0].to), (20.0, 12.0));
//! # Ok::<(), hexnap::Error>(())
//! ```

mod effector;
mod fixed_step;
mod governor;
mod knowledge;
mod manager;
mod pid;
mod strategy;

pub use effector::{Effector, EffectorId};
pub use fixed_step::FixedStep;
pub use governor::{Governor, GovernorOptions, Profile, Reason};
pub use knowledge::{Knowledge, Record, Sensor, SensorId, Symptom};
pub use manager::{Change, Manager, ManagerOptions};
pub use pid::Pid;
pub use strategy::{Plan, Rule, Strategy, StrategyId};
