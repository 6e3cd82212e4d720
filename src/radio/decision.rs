//! What a policy decided for one client, and why.

use serde::{Serialize, Serializer};

/// The rule that set a window's length, or kept the client awake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// Nothing is decided until the client has sent a position.
    NoUpdate,
    /// The game asked for it to be awake.
    Forced,
    /// Somebody is in sight now.
    Contact,
    /// How far anybody could move before a wake call or the window's end.
    Reach,
    /// How far anybody is likely to move.
    LikelyReach,
    /// ARIVU's single ring.
    SingleRing,
    /// ARIVU's dual ring.
    DualRing,
    /// ARIVU's visibility rule.
    Visibility,
    /// ARIVU's orientation rule.
    Orientation,
}

impl Rule {
    /// Its name in JavaScript and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoUpdate => "no-update",
            Self::Forced => "forced",
            Self::Contact => "contact",
            Self::Reach => "reach",
            Self::LikelyReach => "likely-reach",
            Self::SingleRing => "single-ring",
            Self::DualRing => "dual-ring",
            Self::Visibility => "visibility",
            Self::Orientation => "orientation",
        }
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// How much quality ARIVU trades for battery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggressiveness {
    /// Above 80% of battery: the paper's default algorithm.
    Low,
    /// Above 30%.
    Medium,
    /// At 30% or less.
    High,
}

impl Serialize for Aggressiveness {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Aggressiveness {
    /// Its name in JavaScript and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }

    pub(super) fn from_battery(level: f32) -> Self {
        match level {
            level if level > 0.8 => Self::Low,
            level if level > 0.3 => Self::Medium,
            _ => Self::High,
        }
    }

    /// Scales the closing speeds and turn rate that the rules allow for.
    pub(super) fn margin(self) -> f32 {
        match self {
            Self::Low => 1.0,
            Self::Medium => 0.75,
            Self::High => 0.5,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Decision {
    pub rule: Rule,
    /// The window's length; 0 to stay awake.
    pub ticks: u32,
    pub leash: f32,
    /// The id of the entity that set the limit.
    pub limited_by: Option<u32>,
    /// How many look-ahead rings the dual ring tried.
    pub rings: u32,
    pub critical: bool,
}

impl Decision {
    pub fn quiet(rule: Rule, ticks: u32, leash: f32, limited_by: Option<u32>) -> Self {
        Self { ticks, leash, ..Self::awake(rule, limited_by) }
    }

    pub fn awake(rule: Rule, limited_by: Option<u32>) -> Self {
        Self { rule, ticks: 0, leash: f32::INFINITY, limited_by, rings: 0, critical: false }
    }
}

/// The latest decision about a client, for teaching and debugging.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explanation {
    /// The rule that decided.
    pub rule: Rule,
    /// The window that it granted; 0 if it kept the client awake.
    pub sleep_ms: f64,
    /// How far the client may go in that window.
    pub leash: f32,
    /// Whether another entity was inside the vision radius: ARIVU's critical state. Outside the
    /// paper policies it must be in the PVS too.
    pub critical: bool,
    /// The entity that set the limit.
    pub limited_by: Option<u32>,
    /// The vision radius where the client last was.
    pub vision_radius: f32,
    /// The radii that the dual ring tried, from the inside out.
    pub rings: Vec<f32>,
    /// The field of view of the orientation rule, in radians.
    pub field_of_view: f32,
    /// What the client's battery level selects.
    pub aggressiveness: Aggressiveness,
}
