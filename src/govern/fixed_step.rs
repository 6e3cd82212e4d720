//! The paper's first controller: one level an iteration (ajME 5.6, listing 2).

use super::effector::check_step;
use super::{EffectorId, Knowledge, Plan, SensorId, Strategy, Symptom};
use crate::Result;
use crate::error::{Shown, ensure};

/// Moves an effector one step in each iteration with a symptom: slow, and smooth.
#[derive(Clone, Copy, Debug)]
pub struct FixedStep {
    sensor: SensorId,
    effector: EffectorId,
    step: Option<f64>,
    raises: bool,
}

/// A continuous effector gets as many levels as the paper's mesh had.
const DEFAULT_LEVELS: f64 = 20.0;

impl FixedStep {
    /// Steps by the effector's own step, or else by a twentieth of its range.
    pub fn new(sensor: SensorId, effector: EffectorId) -> Self {
        Self { sensor, effector, step: None, raises: false }
    }

    /// Steps by this much.
    #[must_use]
    pub fn step(self, step: f64) -> Self {
        Self { step: Some(step), ..self }
    }

    /// Whether raising the effector raises the sensor, as detail does frame time. By default it
    /// lowers it, as detail does the frame rate.
    #[must_use]
    pub fn raises(self, raises: bool) -> Self {
        Self { raises, ..self }
    }

    fn wanted(&self, knowledge: &Knowledge) -> Option<f64> {
        let symptom = knowledge.sensor(self.sensor).ok()?.symptom()?;
        let effector = knowledge.effector(self.effector).ok()?;
        let (min, max) = effector.range().into_inner();
        let step = self.step.or(effector.step()).unwrap_or((max - min) / DEFAULT_LEVELS);
        let upwards = (symptom == Symptom::Low) == self.raises;
        // A top that is off the steps counts as the step above it, so that none is skipped.
        let from = match effector.step() {
            Some(own) => min + ((effector.value() - min) / own - 1e-9).ceil() * own,
            None => effector.value(),
        };
        Some(from + if upwards { step } else { -step })
    }
}

impl Strategy for FixedStep {
    fn plan(&mut self, knowledge: &Knowledge, plan: &mut Plan) {
        if let Some(wanted) = self.wanted(knowledge) {
            plan.set(self.effector, wanted);
        }
    }

    fn check(&self, knowledge: &Knowledge) -> Result<()> {
        knowledge.sensor(self.sensor)?;
        let least = knowledge.effector(self.effector)?.step().unwrap_or(0.0);
        let Some(step) = self.step else { return Ok(()) };
        check_step(step)?;
        ensure!(
            step >= least,
            InvalidArgument,
            "step must be at least the effector's own step of {}, got {}",
            Shown(least),
            Shown(step)
        );
        Ok(())
    }
}
