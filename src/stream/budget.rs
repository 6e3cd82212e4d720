//! The paper's total download limit and battery limit, and what has been charged against them.

use super::steps::Step;
use crate::Result;
use crate::error::ensure;

/// An energy allowance for downloads. A model: each byte is taken to cost the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Battery {
    /// The energy that all downloads may use, counting those already planned.
    pub joules: f64,
    /// The cost of 1,000,000 bytes.
    pub joules_per_megabyte: f64,
}

pub(super) struct Budget {
    total_bytes: f64,
    /// In bytes; infinite where there is no battery limit.
    battery_allowance: f64,
    spent_bytes: f64,
    /// Set aside for the required steps that are not yet planned.
    reserved_bytes: f64,
}

impl Budget {
    pub fn new(total_bytes: f64, battery: Option<Battery>, steps: &[Step]) -> Result<Self> {
        let reserved_bytes = steps.iter().filter(|step| step.is_required).map(Step::bytes).sum();
        let mut budget =
            Self { total_bytes: 0.0, battery_allowance: 0.0, spent_bytes: 0.0, reserved_bytes };
        budget.set_total_bytes(total_bytes)?;
        budget.set_battery(battery)?;
        Ok(budget)
    }

    pub fn set_total_bytes(&mut self, bytes: f64) -> Result<()> {
        ensure!(bytes >= 0.0, InvalidArgument, "totalBytes must be 0 or more, got {bytes}");
        self.total_bytes = bytes;
        Ok(())
    }

    pub fn set_battery(&mut self, battery: Option<Battery>) -> Result<()> {
        let Some(Battery { joules, joules_per_megabyte: cost }) = battery else {
            self.battery_allowance = f64::INFINITY;
            return Ok(());
        };
        ensure!(joules >= 0.0, InvalidArgument, "joules must be 0 or more, got {joules}");
        ensure!(
            cost > 0.0 && cost.is_finite(),
            InvalidArgument,
            "joulesPerMegabyte must be finite and above 0, got {cost}"
        );
        self.battery_allowance = (joules * 1e6 / cost).floor();
        Ok(())
    }

    pub fn limit_bytes(&self) -> f64 {
        self.total_bytes.min(self.battery_allowance)
    }

    pub fn is_limited_by_battery(&self) -> bool {
        self.battery_allowance < self.total_bytes
    }

    pub fn spent_bytes(&self) -> f64 {
        self.spent_bytes
    }

    /// What is left for a policy to spend.
    pub fn left_bytes(&self) -> f64 {
        (self.limit_bytes() - self.spent_bytes - self.reserved_bytes).max(0.0)
    }

    /// What costs nothing fits even after the limit was lowered past what is spent.
    pub fn fits(&self, bytes: f64) -> bool {
        bytes == 0.0 || self.spent_bytes + bytes <= self.limit_bytes()
    }

    /// Charges for a step if there is room. Every policy's choice passes through here.
    pub fn try_charge(&mut self, step: &Step) -> bool {
        let bytes = step.bytes();
        let may_spend = step.is_required || bytes == 0.0 || self.fits(bytes + self.reserved_bytes);
        if !(may_spend && self.fits(bytes)) {
            return false;
        }
        self.spent_bytes += bytes;
        if step.is_required {
            self.reserved_bytes = (self.reserved_bytes - bytes).max(0.0);
        }
        true
    }

    /// Undoes a step, of which `unreceived_bytes` never came.
    pub fn refund(&mut self, step: &Step, unreceived_bytes: f64) {
        self.spent_bytes = (self.spent_bytes - unreceived_bytes).max(0.0);
        if step.is_required {
            self.reserved_bytes += step.bytes();
        }
    }
}
