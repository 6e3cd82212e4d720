//! moving_ai
