//! scenery
