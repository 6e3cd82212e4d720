//! Finds the real maps, matches, meshes and knapsack instances.

use std::io::Write;
use std::path::{Path, PathBuf};

/// A path under `$HEXNAP_DATA`. Where there is no data it says that the test is skipped and
/// returns `None`; in CI it fails.
pub fn data_path(relative: &str) -> Option<PathBuf> {
    let folder = std::env::var("HEXNAP_DATA").unwrap_or_else(|_| "../shared/data".into());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    if folder.is_dir() {
        return Some(folder.join(relative));
    }
    let absent = format!("no data at {}; set HEXNAP_DATA", folder.display());
    assert!(std::env::var_os("CI").is_none(), "{absent}");
    // Not `eprintln!`, which the test harness would swallow.
    writeln!(std::io::stderr(), "skipped a test of {relative}: {absent}").ok();
    None
}
