//! The K of MAPE-K: sensors, their symptoms, effectors, and what they were lately (ajME 6.1).

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::{Effector, EffectorId};
use crate::error::{Shown, ensure, refusal};
use crate::{Error, Result};

/// A sensor of one manager.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SensorId(pub(crate) usize);

impl SensorId {
    /// The position in the order of adding, from 0, and so in the readings of a tick.
    pub fn index(self) -> usize {
        self.0
    }
}

/// The side of its desired range on which a reading lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// Below the range.
    Low,
    /// Above the range.
    High,
}

/// A sensor's desired range and latest reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    low: f64,
    high: f64,
    pub(super) reading: Option<f64>,
}

impl Sensor {
    pub(super) fn new(desired: RangeInclusive<f64>) -> Result<Self> {
        let (low, high) = desired.into_inner();
        ensure!(
            low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY,
            InvalidArgument,
            "desired must be [low, high] with low at most high, got [{}, {}]",
            Shown(low),
            Shown(high)
        );
        Ok(Self { low, high, reading: None })
    }

    /// The readings that need no action. Either end may be infinite.
    pub fn desired(&self) -> RangeInclusive<f64> {
        self.low..=self.high
    }

    /// The reading of the latest iteration, if it had one.
    pub fn reading(&self) -> Option<f64> {
        self.reading
    }

    /// `None` inside the desired range, and with no reading.
    pub fn symptom(&self) -> Option<Symptom> {
        match self.reading? {
            reading if reading < self.low => Some(Symptom::Low),
            reading if reading > self.high => Some(Symptom::High),
            _ => None,
        }
    }

    /// The reading less the middle of the range (or its one finite end), while there is a symptom.
    pub fn error(&self) -> Option<f64> {
        self.symptom()?;
        let setpoint = match (self.low.is_finite(), self.high.is_finite()) {
            (true, true) => self.low.midpoint(self.high),
            (true, false) => self.low,
            (false, _) => self.high,
        };
        Some(self.reading? - setpoint)
    }
}

/// One past iteration.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// When the iteration ran.
    pub time_ms: f64,
    /// What each sensor read.
    pub readings: Vec<Option<f64>>,
    /// Each effector's value when the readings were taken.
    pub values: Vec<f64>,
}

/// The knowledge base, through which the stages of the loop talk.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    pub(super) sensors: Vec<Sensor>,
    pub(super) effectors: Vec<Effector>,
    pub(super) step_ms: f64,
    history: VecDeque<Record>,
}

impl Knowledge {
    /// Every sensor, in the order of adding.
    pub fn sensors(&self) -> &[Sensor] {
        &self.sensors
    }

    /// Every effector, in the order of adding.
    pub fn effectors(&self) -> &[Effector] {
        &self.effectors
    }

    /// One sensor.
    ///
    /// # Errors
    /// If the id is not of this manager.
    pub fn sensor(&self, id: SensorId) -> Result<&Sensor> {
        self.sensors.get(id.0).ok_or_else(|| foreign("sensor"))
    }

    /// One effector.
    ///
    /// # Errors
    /// If the id is not of this manager.
    pub fn effector(&self, id: EffectorId) -> Result<&Effector> {
        self.effectors.get(id.0).ok_or_else(|| foreign("effector"))
    }

    /// The time since the iteration before. A pause counts as at most two ordinary steps or one
    /// second, so that nothing winds up in a hidden tab.
    pub fn step_ms(&self) -> f64 {
        self.step_ms
    }

    /// Recent iterations, oldest first. While strategies plan, the last is the present one.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = &Record> + ExactSizeIterator {
        self.history.iter()
    }

    pub(super) fn last_run_ms(&self) -> Option<f64> {
        self.history.back().map(|record| record.time_ms)
    }

    pub(super) fn remember(&mut self, time_ms: f64, history_length: usize) {
        let recycled =
            if self.history.len() >= history_length { self.history.pop_front() } else { None };
        let mut record = recycled.unwrap_or_default();
        record.time_ms = time_ms;
        record.readings.clear();
        record.readings.extend(self.sensors.iter().map(Sensor::reading));
        record.values.clear();
        record.values.extend(self.effectors.iter().map(Effector::value));
        self.history.push_back(record);
    }
}

fn foreign(kind: &str) -> Error {
    refusal!(UnknownId, "that {kind} was not added to this manager")
}
