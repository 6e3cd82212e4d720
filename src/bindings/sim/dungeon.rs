//! dungeon
