//! The knapsack against brute force and published optima, and the planner against a ledger.

mod details;
mod knapsack;
mod ledger;
mod planner;
mod scenery;
mod shared;
