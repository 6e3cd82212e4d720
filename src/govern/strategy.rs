//! Strategies, and the event-condition-action policy as the simplest of them (ajME 6.1, 7.2).

use super::{EffectorId, Knowledge, SensorId, Symptom};
use crate::Result;

/// A strategy of one manager. Ids are not used again after removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StrategyId(pub(crate) u32);

/// A way to bring sensors into their ranges. A closure of the same shape as `plan` is one.
pub trait Strategy {
    /// Asks for effector values. Called once an iteration, symptoms or not.
    fn plan(&mut self, knowledge: &Knowledge, plan: &mut Plan);

    /// Called once, on being added.
    ///
    /// # Errors
    /// If the strategy's settings do not suit this manager, which then refuses it.
    fn check(&self, _knowledge: &Knowledge) -> Result<()> {
        Ok(())
    }
}

impl<F: FnMut(&Knowledge, &mut Plan)> Strategy for F {
    fn plan(&mut self, knowledge: &Knowledge, plan: &mut Plan) {
        self(knowledge, plan);
    }
}

/// What the strategies of one iteration have asked for.
#[derive(Debug)]
pub struct Plan {
    pub(super) asking: StrategyId,
    pub(super) wanted: Vec<Option<(f64, StrategyId)>>,
}

impl Plan {
    /// Asks for a value, which is then fitted to the effector's range and steps. Returns false
    /// and does nothing if an earlier strategy has asked for this effector, or for NaN or an
    /// effector of another manager.
    pub fn set(&mut self, effector: EffectorId, value: f64) -> bool {
        let Some(slot) = self.wanted.get_mut(effector.0) else { return false };
        let granted = !value.is_nan() && slot.is_none_or(|(_, owner)| owner == self.asking);
        if granted {
            *slot = Some((value, self.asking));
        }
        granted
    }
}

type Condition = Box<dyn FnMut(&Knowledge) -> bool>;

/// An event-condition-action policy: on a symptom, if a condition holds, act.
pub struct Rule<Action> {
    sensor: SensorId,
    symptom: Symptom,
    condition: Option<Condition>,
    action: Action,
}

impl<Action: Strategy> Rule<Action> {
    /// Runs `action` in each iteration in which the sensor shows the symptom.
    pub fn new(sensor: SensorId, symptom: Symptom, action: Action) -> Self {
        Self { sensor, symptom, condition: None, action }
    }

    /// Acts only if the condition holds too.
    #[must_use]
    pub fn when(self, condition: impl FnMut(&Knowledge) -> bool + 'static) -> Self {
        Self { condition: Some(Box::new(condition)), ..self }
    }
}

impl<Action: Strategy> Strategy for Rule<Action> {
    fn plan(&mut self, knowledge: &Knowledge, plan: &mut Plan) {
        let Ok(sensor) = knowledge.sensor(self.sensor) else { return };
        if sensor.symptom() == Some(self.symptom)
            && self.condition.as_mut().is_none_or(|holds| holds(knowledge))
        {
            self.action.plan(knowledge, plan);
        }
    }

    fn check(&self, knowledge: &Knowledge) -> Result<()> {
        knowledge.sensor(self.sensor)?;
        self.action.check(knowledge)
    }
}
