//! A recorded match as plain data. The importer writes it and the simulator reads it.

use glam::Vec3;

use crate::radio::AreaReport;

/// Where one player truly is in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// In world units.
    pub position: Vec3,
    /// Radians from +x toward +y.
    pub heading: Option<f32>,
    /// The engine's own area.
    pub area: AreaReport,
    /// The first sample after a respawn or teleport.
    pub jumped: bool,
}

/// Every player in every tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The time between samples.
    pub tick_ms: f64,
    /// What the recording calls each player.
    pub names: Vec<String>,
    /// Tick after tick, with the players in the order of `names`.
    pub samples: Vec<Sample>,
}

impl Trace {
    /// The samples of each tick.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[Sample]> + Clone {
        self.samples.chunks_exact(self.names.len().max(1))
    }

    /// The largest step that is not marked as a jump, in units a second.
    pub fn top_speed(&self) -> f32 {
        let steps = self.samples.iter().zip(self.samples.iter().skip(self.names.len()));
        let longest = steps
            .filter(|(_, to)| !to.jumped)
            .map(|(from, to)| from.position.distance(to.position))
            .fold(0.0, f32::max);
        longest * (1000.0 / self.tick_ms) as f32
    }
}
