//! The MAPE-K loop (ajME 6.1).

use std::ops::RangeInclusive;

use super::{Effector, EffectorId, Knowledge, Plan, Sensor, SensorId, Strategy, StrategyId};
use crate::Result;
use crate::error::{Shown, ensure, refusal};

/// The most sensors, effectors or strategies in one manager.
const MAX_PARTS: usize = 256;
const MAX_HISTORY_LENGTH: usize = 4096;
/// A time step up to this long is never taken for a pause.
const LONGEST_PLAIN_STEP_MS: f64 = 1000.0;

/// Settings of a [`Manager`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ManagerOptions {
    /// The least time between iterations. Default 0: every tick is one. A longer interval lets
    /// sensors see the effect of one change before the next.
    pub interval_ms: f64,
    /// How many iterations the knowledge base keeps, from 1 to 4,096. Default 32.
    pub history_length: usize,
}

impl Default for ManagerOptions {
    fn default() -> Self {
        Self { interval_ms: 0.0, history_length: 32 }
    }
}

/// A value that the caller must now write to the game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The effector to write.
    pub effector: EffectorId,
    /// Its value before.
    pub from: f64,
    /// Its value now.
    pub to: f64,
    /// The strategy that asked for the change.
    pub strategy: StrategyId,
}

struct Entry {
    id: StrategyId,
    name: String,
    priority: f64,
    strategy: Box<dyn Strategy>,
}

/// An autonomic manager: it keeps sensors in their desired ranges by moving effectors.
#[derive(Default)]
pub struct Manager {
    options: ManagerOptions,
    knowledge: Knowledge,
    sensor_names: Vec<String>,
    effector_names: Vec<String>,
    /// The strategies, in the order in which they plan.
    strategies: Vec<Entry>,
    strategies_added: u32,
    last_tick_ms: Option<f64>,
}

impl Manager {
    /// A manager with nothing to manage yet.
    ///
    /// # Errors
    /// If an option is out of range.
    pub fn new(options: ManagerOptions) -> Result<Self> {
        let ManagerOptions { interval_ms, history_length } = options;
        ensure!(
            interval_ms >= 0.0 && interval_ms.is_finite(),
            InvalidArgument,
            "intervalMs must be finite and at least 0, got {}",
            Shown(interval_ms)
        );
        ensure!(
            (1..=MAX_HISTORY_LENGTH).contains(&history_length),
            InvalidArgument,
            "historyLength must be from 1 to {MAX_HISTORY_LENGTH}, got {history_length}"
        );
        Ok(Self { options, ..Self::default() })
    }

    /// Readings, symptoms, effector values and recent history.
    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// Adds a sensor with the readings that need no action.
    ///
    /// # Errors
    /// If the name is taken, the range is empty, or there are 256 sensors already.
    pub fn add_sensor(&mut self, name: &str, desired: RangeInclusive<f64>) -> Result<SensorId> {
        let sensor = Sensor::new(desired)?;
        check_new("sensor", name, self.sensor_names.iter())?;
        self.sensor_names.push(name.to_owned());
        self.knowledge.sensors.push(sensor);
        Ok(SensorId(self.sensor_names.len() - 1))
    }

    /// Adds an effector.
    ///
    /// # Errors
    /// If the name is taken, or there are 256 effectors already.
    pub fn add_effector(&mut self, name: &str, effector: Effector) -> Result<EffectorId> {
        self.check_new_effector(name)?;
        self.effector_names.push(name.to_owned());
        self.knowledge.effectors.push(effector);
        Ok(EffectorId(self.effector_names.len() - 1))
    }

    /// Removal moves later ids down by one, so it is only for a manager that holds no strategies.
    pub(super) fn remove_effector(&mut self, kind: &str, name: &str) -> Result<EffectorId> {
        let index = find(kind, name, self.effector_names.iter())?;
        self.effector_names.remove(index);
        self.knowledge.effectors.remove(index);
        Ok(EffectorId(index))
    }

    pub(crate) fn check_new_effector(&self, name: &str) -> Result<()> {
        check_new("effector", name, self.effector_names.iter())
    }

    /// Adds a strategy. Where two ask for one effector, the higher priority has it, and among
    /// equals the one added first.
    ///
    /// # Errors
    /// If the name is taken, the strategy's own check fails, or there are 256 already.
    pub fn add_strategy(
        &mut self,
        name: &str,
        priority: f64,
        strategy: impl Strategy + 'static,
    ) -> Result<StrategyId> {
        ensure!(!priority.is_nan(), InvalidArgument, "priority must be a number, got NaN");
        check_new("strategy", name, self.strategies.iter().map(|entry| &entry.name))?;
        strategy.check(&self.knowledge)?;
        self.strategies_added = self.strategies_added.wrapping_add(1);
        let id = StrategyId(self.strategies_added);
        let place = self.strategies.partition_point(|entry| entry.priority >= priority);
        let strategy = Box::new(strategy);
        self.strategies.insert(place, Entry { id, name: name.to_owned(), priority, strategy });
        Ok(id)
    }

    /// Removes a strategy. Its effectors keep their values.
    ///
    /// # Errors
    /// If no strategy has this name.
    pub fn remove_strategy(&mut self, name: &str) -> Result<StrategyId> {
        let place = find("strategy", name, self.strategies.iter().map(|entry| &entry.name))?;
        Ok(self.strategies.remove(place).id)
    }

    /// Finds a sensor by name.
    ///
    /// # Errors
    /// If there is none.
    pub fn sensor_id(&self, name: &str) -> Result<SensorId> {
        find("sensor", name, self.sensor_names.iter()).map(SensorId)
    }

    /// Finds an effector by name.
    ///
    /// # Errors
    /// If there is none.
    pub fn effector_id(&self, name: &str) -> Result<EffectorId> {
        find("effector", name, self.effector_names.iter()).map(EffectorId)
    }

    /// Moves a sensor's desired range.
    ///
    /// # Errors
    /// If the range is empty, or the sensor is not of this manager.
    pub fn set_desired(&mut self, sensor: SensorId, desired: RangeInclusive<f64>) -> Result<()> {
        let reading = self.knowledge.sensor(sensor)?.reading();
        self.knowledge.sensors[sensor.0] = Sensor::new(desired)?;
        self.knowledge.sensors[sensor.0].reading = reading;
        Ok(())
    }

    /// Records that the game moved an effector itself, or could not take a change.
    ///
    /// # Errors
    /// If the value is out of range, or the effector is not of this manager.
    pub fn set_value(&mut self, effector: EffectorId, value: f64) -> Result<()> {
        let moved = self.knowledge.effector(effector)?.starting_at(value)?;
        self.knowledge.effectors[effector.0] = moved;
        Ok(())
    }

    /// Whether a tick at this time would run an iteration, and so needs readings.
    ///
    /// # Errors
    /// If the time is not finite, or is earlier than the last tick's.
    pub fn is_due(&self, now_ms: f64) -> Result<bool> {
        check_time(now_ms, self.last_tick_ms)?;
        // A nanosecond is allowed for rounding, since a clock may be a sum of fractions.
        let interval_ms = self.options.interval_ms - 1e-6;
        Ok(self.knowledge.last_run_ms().is_none_or(|last_ms| now_ms - last_ms >= interval_ms))
    }

    /// Runs one iteration if it is due, and returns the changes to write. `readings` has an entry
    /// for each sensor, in the order of adding; it is not looked at unless the iteration is due.
    ///
    /// # Errors
    /// As [`is_due`](Self::is_due), and for readings that are not finite or not one a sensor.
    pub fn tick(&mut self, now_ms: f64, readings: &[Option<f64>]) -> Result<Vec<Change>> {
        self.tick_led_by(now_ms, readings, &mut |_: &Knowledge, _: &mut Plan| {})
    }

    /// As `tick`, with a strategy that plans first and that the caller keeps, to read its state.
    pub(super) fn tick_led_by(
        &mut self,
        now_ms: f64,
        readings: &[Option<f64>],
        leader: &mut dyn Strategy,
    ) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        if self.is_due(now_ms)? {
            self.monitor(now_ms, readings)?;
            let plan = self.plan(leader);
            changes = self.execute(&plan);
        }
        self.last_tick_ms = Some(now_ms);
        Ok(changes)
    }

    /// Stores the readings. The paper's analysis is only their symptoms, which are derived on
    /// demand.
    fn monitor(&mut self, now_ms: f64, readings: &[Option<f64>]) -> Result<()> {
        let (expected, got) = (self.sensor_names.len(), readings.len());
        ensure!(got == expected, InvalidArgument, "expected {expected} readings, got {got}");
        for (name, reading) in self.sensor_names.iter().zip(readings) {
            let value = reading.unwrap_or(0.0);
            ensure!(
                value.is_finite(),
                InvalidArgument,
                "sensor \"{name}\" must read a finite number, got {}",
                Shown(value)
            );
        }

        let knowledge = &mut self.knowledge;
        for (sensor, &reading) in knowledge.sensors.iter_mut().zip(readings) {
            sensor.reading = reading;
        }
        let interval_ms = self.options.interval_ms;
        let longest_ms = LONGEST_PLAIN_STEP_MS.max(2.0 * interval_ms.max(knowledge.step_ms));
        knowledge.step_ms = match knowledge.last_run_ms() {
            Some(last_ms) => (now_ms - last_ms).min(longest_ms),
            None => interval_ms,
        };
        knowledge.remember(now_ms, self.options.history_length);
        Ok(())
    }

    fn plan(&mut self, leader: &mut dyn Strategy) -> Plan {
        let wanted = vec![None; self.effector_names.len()];
        let mut plan = Plan { asking: StrategyId(0), wanted };
        leader.plan(&self.knowledge, &mut plan);
        for entry in &mut self.strategies {
            plan.asking = entry.id;
            entry.strategy.plan(&self.knowledge, &mut plan);
        }
        plan
    }

    fn execute(&mut self, plan: &Plan) -> Vec<Change> {
        let mut changes = Vec::new();
        for (index, effector) in self.knowledge.effectors.iter_mut().enumerate() {
            let Some((wanted, strategy)) = plan.wanted[index] else { continue };
            let from = effector.value();
            effector.move_to(wanted);
            let to = effector.value();
            if to != from {
                changes.push(Change { effector: EffectorId(index), from, to, strategy });
            }
        }
        changes
    }
}

pub(super) fn check_time(now_ms: f64, last_ms: Option<f64>) -> Result<()> {
    ensure!(now_ms.is_finite(), InvalidArgument, "nowMs must be finite, got {}", Shown(now_ms));
    let last_ms = last_ms.unwrap_or(now_ms);
    ensure!(
        now_ms >= last_ms,
        TimeWentBackwards,
        "nowMs went back from {} to {}; use one clock that only rises",
        Shown(last_ms),
        Shown(now_ms)
    );
    Ok(())
}

fn check_new<'a>(
    kind: &str,
    name: &str,
    mut names: impl ExactSizeIterator<Item = &'a String>,
) -> Result<()> {
    ensure!(
        names.len() < MAX_PARTS,
        LimitExceeded,
        "cannot add {kind} \"{name}\": a manager holds at most {MAX_PARTS}"
    );
    ensure!(
        !names.any(|known| known == name),
        DuplicateId,
        "{kind} \"{name}\" was already added; choose another name"
    );
    Ok(())
}

fn find<'a>(kind: &str, name: &str, mut names: impl Iterator<Item = &'a String>) -> Result<usize> {
    names
        .position(|known| known == name)
        .ok_or_else(|| refusal!(UnknownId, "there is no {kind} \"{name}\"; add it first"))
}
