//! The paper's total download limit and battery limit, and what has been charged against them.

use crate::Result;
use crate::error::{Shown, ensure};

/// An energy allowance for downloads. A model: each byte is taken to cost the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Battery {
    /// The energy that all downloads may use, counting those already planned.
    pub joules: f64,
    /// The cost of 1,000,000 bytes.
    pub joules_per_megabyte: f64,
}

#[derive(Default)]
pub(super) struct Budget {
    total_bytes: f64,
    /// In bytes; infinite where there is no battery limit.
    battery_allowance: f64,
    spent_bytes: f64,
    /// The part of what is spent that bought nothing.
    wasted_bytes: f64,
    /// Set aside for the first levels of required files that are not yet planned.
    pub reserved_bytes: f64,
}

impl Budget {
    pub fn new(total_bytes: f64, battery: Option<Battery>) -> Result<Self> {
        let mut budget = Self::default();
        budget.set_total_bytes(total_bytes)?;
        budget.set_battery(battery)?;
        Ok(budget)
    }

    pub fn set_total_bytes(&mut self, bytes: f64) -> Result<()> {
        ensure!(
            bytes >= 0.0,
            InvalidArgument,
            "totalBytes must be 0 or more, got {}",
            Shown(bytes)
        );
        self.total_bytes = bytes;
        Ok(())
    }

    pub fn set_battery(&mut self, battery: Option<Battery>) -> Result<()> {
        let Some(Battery { joules, joules_per_megabyte: cost }) = battery else {
            self.battery_allowance = f64::INFINITY;
            return Ok(());
        };
        ensure!(joules >= 0.0, InvalidArgument, "joules must be 0 or more, got {}", Shown(joules));
        ensure!(
            cost > 0.0 && cost.is_finite(),
            InvalidArgument,
            "joulesPerMegabyte must be finite and above 0, got {}",
            Shown(cost)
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

    /// As `fits`, for bytes that must leave the reserve alone but for `own_reserve`.
    pub fn can_spare(&self, bytes: f64, own_reserve: f64) -> bool {
        bytes == 0.0 || self.fits(bytes + (self.reserved_bytes - own_reserve).max(0.0))
    }

    /// Negative for a refund.
    pub fn spend(&mut self, bytes: f64) {
        self.spent_bytes = (self.spent_bytes + bytes).max(0.0);
    }

    pub fn charge_waste(&mut self, bytes: f64) -> Result<bool> {
        ensure!(
            bytes >= 0.0 && bytes.is_finite(),
            InvalidArgument,
            "bytes must be finite and 0 or more, got {}",
            Shown(bytes)
        );
        let fits = self.fits(bytes);
        if fits {
            self.spend(bytes);
            self.wasted_bytes += bytes;
        }
        Ok(fits)
    }

    pub fn refund_waste(&mut self, bytes: f64) -> Result<()> {
        let most = self.wasted_bytes;
        ensure!(
            (0.0..=most).contains(&bytes),
            InvalidArgument,
            "bytes must be from 0 to the {} that charge took, got {}",
            Shown(most),
            Shown(bytes)
        );
        self.spend(-bytes);
        self.wasted_bytes -= bytes;
        Ok(())
    }
}
