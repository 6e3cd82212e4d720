//! Every threshold of the governor, with its reason.
//!
//! The *budget* is the interval aimed at. The *limit* is what frames are held to: the budget, or a
//! slower pace that has proved to be the best within reach. *Work* is a frame's CPU or GPU time.
//!
//! Most values are judgements, and a comment says what its value trades, not that it is the only
//! one that works. After a change, run the tests in `tests/rust/govern` and the `govern` benchmark.

use std::ops::Range;

// Reading frames: which intervals are evidence about the device.

/// An interval over this many budgets is late. Timestamps jitter by less.
pub const LATE_RATIO: f64 = 1.05;
/// Longer intervals and work times are cut to this, so that sums of squares stay finite.
pub const LONGEST_TIME_MS: f64 = 1e6;
/// Statistics cover this many frames, which is about half a second at 60 fps.
pub const WINDOW_FRAMES: usize = 32;
/// A verdict rests on at least this many frames, so that no single frame decides it.
pub const RECENT_FRAMES: usize = 5;
/// Values outside these shares of the median are spikes or stale timings.
pub const TYPICAL_RANGE: (f64, f64) = (0.8, 1.2);
/// Frames slower than this (4 fps) count only when they keep coming.
pub const GAP_MS: f64 = 250.0;
/// A longer interval is taken for a hidden tab, which runs timers once a second.
pub const HIDDEN_MS: f64 = 900.0;
/// Past four missed refreshes, an interval that work does not explain was spent waiting.
pub const IDLE_BUDGETS: f64 = 4.2;
/// A frame whose work fills this share of its interval was slow, and not waiting.
pub const BUSY_SHARE: f64 = 0.5;
/// One missed refresh doubles an interval, so a spike has to be longer than that.
pub const SPIKE_RATIO: f64 = 2.4;
/// Spikes that are fewer frames apart than this are load, and not hitches.
pub const SPIKE_SPACING: u32 = 10;
/// For this many frames after a wait, a long interval is likely to be another wait.
pub const DOUBT_FRAMES: u32 = 30;
/// Work under this share of the budget cannot explain such an interval.
pub const WAITING_WORK_SHARE: f64 = 0.55;
/// Intervals within this ratio are alike. A slow device's are, and a player's pauses are not.
pub const ALIKE_RATIO: f64 = 1.4;
/// This many alike intervals in a row show a slow device.
pub const STEADY_FRAMES: u32 = 3;
/// This many late intervals in a row show one too, even if jitter makes them unalike.
pub const SLOW_FRAMES: u32 = 4;
/// GPU times do not come with every frame, so the last one stands for this many.
pub const WORK_LIFE_FRAMES: u32 = 10;

// The GPU's queue, which holds frames back and reports their times late.

/// This many frames are already queued when quality changes, and show the old quality.
pub const QUEUED_FRAMES: u32 = 2;
/// A missed refresh makes an interval up to three times the next. A held frame makes it more.
pub const HELD_RATIO: f64 = 3.4;
/// With light work, this difference shows a held frame. It is more than a refresh at 60 Hz.
pub const HELD_MS: f64 = 25.0;
/// Work under this share of the budget is too light to make a frame late.
pub const LIGHT_WORK_SHARE: f64 = 0.6;
/// An interval under this share of the budget may be making up for a held frame.
pub const EARLY_INTERVAL_SHARE: f64 = 0.7;
/// The next frame could not make up for a longer delay than this, so it counts at once.
pub const LONGEST_HELD_BUDGETS: f64 = 2.5;
/// A queue that has held one frame is expected to hold more for this many frames.
pub const UNEVEN_FRAMES: u32 = 240;
/// GPU timers answer within this many frames.
pub const GREATEST_LAG_FRAMES: u32 = 10;
/// Work over this many intervals cannot belong to the frame that it came with.
pub const OVERLONG_RATIO: f64 = 1.2;
/// Noise and the queue explain this many such work times in a row. More show a lagging timer.
pub const OVERLONG_FRAMES: u32 = 2;

// Judging the frames drawn at one quality.

/// Jitter reaches this many limits, plus `JITTER_MS`.
pub const JITTER_RATIO: f64 = 1.12;
/// Jitter thus ends at 20.5 ms for 60 fps, which is just under a missed refresh at 144 Hz.
pub const JITTER_MS: f64 = 1.85;
/// An interval within this many limits is always on time, since timestamps are rounded.
pub const ON_TIME_RATIO: f64 = 1.04;
/// A mean interval under this share of the limit shows a display faster than the target.
pub const FAST_DISPLAY_SHARE: f64 = 0.95;
/// This many of the newest frames must be fast too, in case the display has changed.
pub const FAST_RECENT_FRAMES: usize = 4;
/// Those frames are fast if their mean is under this share of the limit.
pub const FAST_RECENT_SHARE: f64 = 0.97;
/// Intervals over this share of the limit are examined, to tell jitter from missed refreshes.
pub const NEAR_LIMIT_SHARE: f64 = 0.92;
/// Jitter centres on the limit, so a median over this many limits shows missed refreshes.
pub const MISSED_REFRESH_RATIO: f64 = 1.06;
/// Even frames under this share of the limit are not paced by a display at the limit's rate.
pub const UNPACED_SHARE: f64 = 0.985;
/// Under this share the display may run at twice the rate, and the limit be its next refresh.
pub const DOUBLE_RATE_SHARE: f64 = 0.7;
/// What the quality before showed of the display is trusted for this many frames.
pub const DISPLAY_MEMORY_FRAMES: u32 = 180;
/// A mean shows that frames are faster only once it has this many, as fewer misjudge the noise.
pub const TRUSTED_MEAN_FRAMES: usize = 12;
/// Frames are faster only by more than this many standard errors, so that noise seldom says so.
pub const FASTER_ERRORS: f64 = 2.0;
/// The mean must be this many standard errors over the limit, as it is tested on every frame.
pub const OVERLOAD_ERRORS: f64 = 2.5;
/// The intervals' sum must also be over by this many limits, so that one slip is no overload.
pub const OVERLOAD_EXCESS_FRAMES: f64 = 0.5;
/// Intervals are even under this deviation. A mix of met and missed refreshes varies more.
pub const EVEN_DEVIATION_SHARE: f64 = 0.06;
/// Work is known from this many times, the fewest whose median ignores a spike.
pub const LEAST_WORK_SAMPLES: usize = 3;
/// Two late frames end a trial, since players see each of them.
pub const TRIAL_LATENESS: f64 = 1.5;
/// It takes about three late frames to lower a settled quality, so that a hitch does not.
pub const SETTLED_LATENESS: f64 = 2.7;
/// A late frame straight after another counts this much, as a short burst is one hitch.
pub const BURST_WEIGHT: f64 = 0.4;
/// With vsync off, frames can each look on time and yet be slow. It takes this many to tell.
pub const DRIFT_FRAMES: f64 = 60.0;
/// Their mean must be over by this many standard errors, since the test repeats for minutes.
pub const DRIFT_ERRORS: f64 = 4.0;
/// Their mean may be this many limits, so that a 59.94 Hz display meets 60 fps.
pub const DRIFT_RATIO: f64 = 1.003;

// Background drops: late frames that something other than detail causes.

/// At most this share of frames is blamed on the background, so a real overload still counts.
pub const GREATEST_BACKGROUND_SHARE: f64 = 0.22;
/// Late frames are compared only within this time, since the load may change over a longer one.
pub const BACKGROUND_SPAN_MS: f64 = 30_000.0;
/// A fall in quality, or in the usual interval, to this share is more than noise.
pub const CLEAR_FALL: f64 = 0.82;
/// This many steps down must fail to help, since the first may have met a rise in load.
pub const FRUITLESS_STEPS: u32 = 2;
/// Random drops leave a gap in which this many were expected about once in a thousand times.
pub const CALM_EXPECTED_DROPS: f64 = 7.0;
/// Background drops are tolerated for this long, and then tested again in case they have ended.
pub const BACKGROUND_LIFE_MS: f64 = 90_000.0;
/// The tolerated share grows by at least this each time, as the old one proved too small.
pub const BACKGROUND_GROWTH: f64 = 0.02;
/// This many times the known share is tolerated, because random drops come in clusters.
pub const BACKGROUND_LEAK: f64 = 1.8;
/// The drops expected in this many frames are added to the lateness that shows an overload.
pub const BACKGROUND_LATENESS: f64 = 30.0;
/// That allowance stops growing at this share, so that a real overload is still noticed soon.
pub const BACKGROUND_LATENESS_SHARE: f64 = 0.15;
/// Drops lengthen the mean interval, so it may be over by this many times their share.
pub const BACKGROUND_MEAN_ALLOWANCE: f64 = 3.0;
/// An interval over this many limits is a stall, which is worse than a dropped frame or two.
pub const STALL_RATIO: f64 = 3.2;
/// A stall counts as this many late frames, so that tolerance for drops does not hide it.
pub const STALL_WEIGHT: f64 = 3.0;
/// A late median of this many frames is an overload, because drops are never the majority.
pub const MOSTLY_LATE_FRAMES: usize = 10;
/// Late frames past the greatest share, plus this many known shares, are caused by detail.
pub const BACKGROUND_DOUBT: f64 = 2.0;
/// Quality does not rise while more frames are late than this many known shares explain.
pub const BACKGROUND_RISE_RATIO: f64 = 1.3;
/// This share is allowed on top, since a short run of frames gives a rough share.
pub const BACKGROUND_RISE_SLACK: f64 = 0.05;

// Lowering quality.

/// A descent goes straight to 0 from under this, which steps by ratio would never reach.
pub const NEARLY_LOWEST: f64 = 0.02;
/// One step keeps at least this share of the quality, in case the frames were misread.
pub const DEEPEST_STEP: f64 = 0.2;
/// A step by work times keeps at most this share, so that a descent always makes progress.
pub const SHALLOWEST_STEP: f64 = 0.98;
/// A step that moves no stepped knob is extended by this factor until one moves.
pub const STUCK_STEP: f64 = 0.95;
/// Steps down have helped, and are not given back, if frames take under this share of the time.
pub const HELPED_BELOW: f64 = 0.8;
/// Work over the budget sets the pace if it fills this share of the interval.
pub const WORK_BOUND_SHARE: f64 = 0.6;
/// Work over this share of the limit probably leaves out little of what makes frames late.
pub const NEAR_LIMIT_WORK_SHARE: f64 = 0.66;
/// A step then aims at this share of the work, as a small cut should be enough.
pub const NEAR_LIMIT_STEP: f64 = 0.85;
/// Before this step such cuts are tried. From it on, work times are no longer trusted.
pub const NEAR_LIMIT_STEPS: u32 = 4;
/// Without work times, intervals cut quality to no less than this, as vsync rounds them up.
pub const LEAST_BLIND_FIT: f64 = 0.3;
/// The further factor of a blind step falls from this, which makes it 1 for the first step.
pub const BLIND_STEP_START: f64 = 1.15;
/// That factor falls by this with each step, so that a descent to a cap ends quickly.
pub const BLIND_STEP_FALL: f64 = 0.15;
/// That factor stops at this, so that it never reaches 0.
pub const LEAST_BLIND_STEP: f64 = 0.3;
/// Rare late frames must be absent for this many times as long as they took to show.
pub const PROOF_RATIO: u32 = 3;
/// That wait ends after this many frames, so that detail is not withheld for long.
pub const LONGEST_PROOF_FRAMES: u32 = 150;

// Raising quality.

/// A quality is believed after this many frames without overload.
pub const TRIAL_FRAMES: u32 = 24;
/// Half as many frames are enough after this long, so that a low rate does not slow the search.
pub const TRIAL_MS: f64 = 700.0;
/// Work times show room after this many frames, sooner than an absence of late frames can.
pub const FORESEEN_TRIAL_FRAMES: u32 = 7;
/// A rise waits for this many frames after a late one, in case more follow.
pub const CALM_FRAMES: u32 = 16;
/// A quality is settled once it has lasted well past its trial.
pub const SETTLED_FRAMES: u32 = 2 * TRIAL_FRAMES;
/// After this many frames the cost of the quality before is too old to predict from.
pub const RESTING_FRAMES: u32 = 4 * TRIAL_FRAMES;
/// After this many frames, headroom is looked for only now and then, which saves CPU time.
pub const LONG_REST_FRAMES: u32 = 5 * TRIAL_FRAMES;
/// During such a rest, headroom is looked for once in this many frames.
pub const LONG_REST_PERIOD: u32 = 8;
/// A rise without work times starts at this share of the quality, so a failure is mild.
pub const FIRST_GROWTH: f64 = 0.15;
/// That share grows by this factor while rises hold, so that a lifted load is soon used.
pub const GROWTH_RATIO: f64 = 2.0;
/// This much of the growth is added to the quality first, so that rises from near 0 speed up.
pub const GROWTH_OFFSET: f64 = 0.15;
/// A probe adds this much more, since no ratio would leave a quality of 0.
pub const LEAST_RISE: f64 = 0.01;
/// Work times predict only nearby costs, so a rise multiplies quality by at most this.
pub const GREATEST_RISE_RATIO: f64 = 1.6;
/// A rise may add this much more, so that it can leave a quality of 0.
pub const GREATEST_RISE_OFFSET: f64 = 0.1;
/// A climb stops once work is at this share of the aim, as a further step would buy little.
pub const CLIMB_STOP_SHARE: f64 = 0.975;
/// The first and longest waits before a failed quality is tried again, at two late frames a try.
pub const PROBE_WAIT_MS: (f64, f64) = (3500.0, 8000.0);
/// That wait grows by this factor with each failure, as the load is evidently steady.
pub const PROBE_BACKOFF: f64 = 2.0;
/// Intervals under this share of the limit suggest room, so the wait stays at its first value.
pub const IDLE_INTERVAL_SHARE: f64 = 0.6;
/// A fall of work to this share shows a lighter load, and ends the wait at once.
pub const LIGHTER_WORK_SHARE: f64 = 0.7;
/// A probe goes this far past the quality that failed, so that a failure is quick and plain.
pub const PAST_CEILING_RATIO: f64 = 1.1;
/// Bisection stops at this share of the resting quality, as the rest is not worth a trial.
pub const NEAR_CEILING_SHARE: f64 = 0.97;
/// Bisection also stops this near in quality, which matters close to 0.
pub const NEAR_CEILING_SLACK: f64 = 0.005;
/// Bisection stops too at these shares of the work that failed, which leave a fair margin.
pub const NEAR_FAILED_WORK: Range<f64> = 0.78..0.92;
/// A frame of which this share fits the limit is too little late to have missed a refresh.
pub const SLIGHTLY_LATE_FIT: Range<f64> = 0.81..0.97;
/// If intervals were over this share of the limit before such a frame, there was no room at all.
pub const AT_LIMIT_SHARE: f64 = 0.96;
/// Otherwise the ceiling is put no lower than this share, as one frame is weak evidence.
pub const LEAST_FAILED_FIT: f64 = 0.92;

// Predicting quality from work times.

/// Work is taken to deviate by this share until its noise has been measured.
pub const FIRST_NOISE: f64 = 0.025;
/// Each frame moves the noise estimate by this share, which averages over about 30 frames.
pub const NOISE_LEARNING_RATE: f64 = 0.03;
/// The mean difference of two random draws is about this many standard deviations.
pub const DIFFERENCE_DEVIATIONS: f64 = 1.15;
/// A difference is clipped to this many deviations, so that a spike does not pass for noise.
pub const SPIKE_DEVIATIONS: f64 = 4.0;
/// The clip is this much wider, so that an estimate of 0 can still grow.
pub const SPIKE_SLACK: f64 = 0.01;
/// Work over the limit by fewer deviations than this is noise. More is a spike, or load.
pub const MISS_DEVIATIONS: f64 = 2.0;
/// Each such miss adds this to the belief that noise has a long tail, so two settle it.
pub const LONG_TAIL_STEP: f64 = 0.5;
/// That belief decays by this factor a frame, which halves it in about 40 s at 60 fps.
pub const LONG_TAIL_DECAY: f64 = 0.9997;
/// Noise with a long tail is given this much more room, as it reaches further than its deviation.
pub const LONG_TAIL_WIDENING: f64 = 0.28;
/// Work must be this many deviations under the aim to end a rest, so that noise does not.
pub const HEADROOM_DEVIATIONS: f64 = 1.4;
/// That gap stays within these shares: less is not worth a change, and more wastes detail.
pub const HEADROOM_RANGE: (f64, f64) = (0.03, 0.1);
/// Work may be this many aims before quality falls again, so that a descent ends.
pub const OVER_AIM_RATIO: f64 = 1.015;
/// If the newest work differs from the window's by this share, the load has changed.
pub const LOAD_CHANGE_SHARE: f64 = 0.1;
/// Two qualities must differ by this share to give a slope that is not mostly noise.
pub const SECANT_SPAN_SHARE: f64 = 0.08;
/// Cost often curves upwards, so a climb assumes this many times the measured slope.
pub const CLIMB_SLOPE_RATIO: f64 = 1.25;
/// Noise can flatten a slope, so a descent assumes at least this share of a linear cost's.
pub const LEAST_SLOPE_SHARE: f64 = 0.3;
/// With one measurement, a climb takes cost to be this power of quality, as that of pixels is.
pub const CLIMB_EXPONENT: f64 = 2.0;
/// Work is divided by no lower a quality than this, since fixed costs dominate near 0.
pub const LEAST_SLOPE_QUALITY: f64 = 0.05;
/// The slope is at least this, which avoids a division by 0.
pub const LEAST_SLOPE_MS: f64 = 1e-3;

// Displays whose last refresh within the budget comes early.

/// Displays are sold with these refresh rates.
pub const USUAL_REFRESH_HZ: [f64; 7] = [60.0, 75.0, 90.0, 100.0, 120.0, 144.0, 165.0];
/// An interval within this share of a whole number of refreshes matches that display.
pub const REFRESH_MISMATCH: f64 = 0.05;
/// This share of a refresh is added before rounding down, so that an exact multiple counts.
pub const REFRESH_ROUNDING: f64 = 0.01;
/// A deadline explains late frames only if work reaches this share of it.
pub const DEADLINE_WORK_SHARE: f64 = 0.9;
/// Work must also be under this share of a late frame, or it explains that frame by itself.
pub const DEADLINE_LATE_SHARE: f64 = 0.88;
/// The last refresh within a budget is never earlier than this share of it.
pub const LEAST_DEADLINE_SHARE: f64 = 0.5;
/// A deadline is adopted only under this share of the limit in force, where it matters.
pub const DEADLINE_GAIN_SHARE: f64 = 0.95;
/// With work over this share of a deadline, some intervals must match it, or it is forgotten.
pub const DEADLINE_DOUBT_SHARE: f64 = 0.6;

// The baseline: frames that are late at the lowest quality too.

/// This many even, slow frames give the baseline. Uneven ones need a whole window.
pub const EVEN_BASELINE_FRAMES: usize = 8;
/// If frames were this much slower before the descent, detail costs time and returns by trials.
pub const BASELINE_HELPED_RATIO: f64 = 1.16;
/// Work under this share of the budget does not explain a slow baseline.
pub const WORK_FITS_SHARE: f64 = 0.9;
/// Under this share of late frames, an uneven baseline is background drops and keeps the target.
pub const FEW_LATE_SHARE: f64 = 0.3;
/// Under a cap the mean is this near the typical interval, with room for a few dropped frames.
pub const CAP_MEAN_RATIO: Range<f64> = 0.97..1.15;
/// A relaxed budget is at least this many times the work, so that noise stays within it.
pub const BASELINE_WORK_RATIO: f64 = 1.2;
/// Where the target is out of reach, detail that slows frames by less than this is kept.
pub const WORTHWHILE_RATIO: f64 = 1.12;
/// Frames under this share of the baseline show that it no longer holds.
pub const LIFTED_SHARE: f64 = 0.9;
/// They must be under by this many standard errors, as this is tested on every frame.
pub const LIFTED_ERRORS: f64 = 3.0;
/// The first and later waits before a cap is tested. They are long, since players see the test.
pub const RETEST_WAIT_MS: (f64, f64) = (6000.0, 10_000.0);
/// An overload after this share of the first wait is a new load, so the cap is tested at once.
pub const RETEST_DOUBT_SHARE: f64 = 0.5;
/// With work under this share of the budget, a lifted cap shows without a test.
pub const RETEST_WORK_SHARE: f64 = 0.6;
/// A gentle test lowers quality only to this share, which is enough for most games.
pub const GENTLE_RETEST: f64 = 0.3;
/// This many gentle tests come between those at the lowest quality, which are more visible.
pub const GENTLE_RETESTS: u8 = 2;
/// A test is judged on this many frames, to keep it brief.
pub const RETEST_FRAMES: usize = 4;
/// With background drops a test needs this many, since one drop would spoil a short mean.
pub const NOISY_RETEST_FRAMES: usize = 12;
/// The cap is gone if the test's frames take under this share of the baseline.
pub const RETEST_FASTER_SHARE: f64 = 0.85;
/// The search then resumes at this share of the old quality, which suited a slower rate.
pub const RETEST_RESUME_SHARE: f64 = 0.5;

// Hitches: a few very slow frames in a row.

/// A burst of up to this many frames is a hitch. Each more delays the answer to a real load by a
/// frame, and this many frames of 50 ms keep that delay under half a second.
pub const HITCH_FRAMES: u32 = 8;
/// A hitch is excused only after this many frames on time, so a load that keeps coming back counts.
pub const HITCH_CALM_FRAMES: u32 = WINDOW_FRAMES as u32;
/// Work of this many budgets starts a hitch. Noise, given at most `SPARE_RANGE`, does not reach it.
pub const HITCH_WORK_RATIO: f64 = 1.5;

// Fixed work: scripts that nearly fill the frame whatever the quality.

/// Steps down to this share of the quality should have lessened the work. They save 10% even where
/// two thirds of it are fixed.
pub const FRUITLESS_FALL: f64 = 0.7;
/// They have not if work is within this share of what it was, which is under half of that saving.
pub const FRUITLESS_WORK_SHARE: f64 = 0.04;
/// Fixed work is measured over this many frames, which gives it to a quarter of a deviation.
pub const FIXED_WORK_FRAMES: usize = 16;
/// The newest frames' median and the window's mean may pass it by this many deviations. Each is
/// three to four standard errors of that difference, since it is tested on every frame.
pub const FIXED_WORK_DEVIATIONS: (f64, f64) = (2.5, 1.0);
/// They may pass it by this share more, since timers round to about 0.1 ms.
pub const FIXED_WORK_SLACK: f64 = 0.006;
/// Fixed work has gone once work is under this share of it, which is a clear change.
pub const FIXED_WORK_GONE_SHARE: f64 = 1.0 - NOTICEABLE_SLOWDOWN;
/// The first and longest rests before a check for fixed work. They are long, as few checks find
/// any.
pub const CHECK_WAIT_MS: (f64, f64) = (40_000.0, 160_000.0);
/// A check lowers quality to this share, which saves over `FRUITLESS_WORK_SHARE` of the work
/// wherever detail is a fifth of it.
pub const CHECK_FALL: f64 = 0.8;

// Stepped knobs, whose every change is seen.

/// A step that has failed twice waits this long. A trial is two changes, so over 30 s keeps them to
/// four a minute, and the rest leaves room for a stray one.
pub const STEP_WAIT_MS: f64 = 40_000.0;
/// A fall counts against a rise, and a failure against the one before, within this time. It is
/// three waits, so that a step which lasts a minute before it fails is still remembered.
pub const STEP_MEMORY_MS: f64 = 3.0 * STEP_WAIT_MS;
/// Frames that take this share of the time show a lighter load. One step of pixel ratio, from 1.75
/// to 2, needs about as much room.
pub const EASED_SHARE: f64 = 0.8;
/// A load may lift just after a fall, so the least pace of this many frames is kept too. They may
/// be late times of the step before, so only a drop to this share counts, which no single step
/// gives.
pub const EARLY_PACE_FRAMES: usize = 6;
pub const EARLY_EASED_SHARE: f64 = 0.3;
/// The first and longest times that a lighter load must last. A load that cycles is followed at
/// most three times a minute, which is 30 changes if each takes five steps up and five down.
pub const LULL_MS: (f64, f64) = (700.0, 20_000.0);
/// That time grows by this factor when the load comes back, and so is the longest after three
/// cycles.
pub const LULL_BACKOFF: f64 = 3.1;
/// With stepped knobs this many surveys may come together, which one new bottleneck can need.
pub const SURVEY_BURST: f64 = 4.0;
/// One more is allowed after this long. At about three changes each, that is nine a minute.
pub const SURVEY_PERIOD_MS: f64 = 20_000.0;
/// The quality at which a knob takes its step is found to this precision, far finer than any step.
pub const EDGE_PRECISION: f64 = 1e-4;

// The survey, which measures what each knob costs.

/// A survey may start this long after a severe overload, even if noise keeps moving quality.
pub const ROUGHLY_SETTLED_MS: f64 = 2000.0;
/// An overload is severe, and so more than noise, when frames take this many limits.
pub const SEVERE_OVERLOAD_RATIO: f64 = 1.4;
/// Such a survey needs this many frames to compare its stages with.
pub const ROUGHLY_SETTLED_FRAMES: usize = 8;
/// Their mean must be within this many limits, so that it starts from frames that are on time.
pub const ROUGHLY_SETTLED_RATIO: f64 = 1.02;
/// A fall of a settled quality to this share of the surveyed one suggests a new bottleneck.
pub const RESURVEY_BELOW: f64 = 0.7;
/// A quality that wanders with noise must fall to this share.
pub const NOISY_RESURVEY_BELOW: f64 = 0.45;
/// A fall to this share all but proves a new bottleneck, so the old costs are dropped at once.
pub const MISLED_BELOW: f64 = 0.25;
/// A knob that buys nothing stays at full until the quality is under one part in this.
pub const GREATEST_KNOB_RATIO: f64 = 50.0;
/// A knob is surveyed if it is down by this share of its range. A smaller rise would not show.
pub const LOWERED_SHARE: f64 = 0.05;
/// A stage above this level goes to full, since one more stage would show nothing.
pub const NEARLY_FULL: f64 = 0.95;
/// A stepped knob's next value is looked for in increments of this share of its range.
pub const STEP_SEARCH: f64 = 0.02;
/// Each stage multiplies the level by this, which about doubles even a square cost.
pub const STAGE_RATIO: f64 = 1.4;
/// Each stage adds this too, so that a knob at its floor needs few stages.
pub const STAGE_OFFSET: f64 = 0.12;
/// Work times may come late, so a stage that uses them lasts from and to this many frames.
pub const STAGE_WORK_FRAMES: (u32, u32) = (12, 16);
/// Stages go on while frames take under this share of the budget, where they do no harm.
pub const HARMLESS_SHARE: f64 = 0.8;
/// A smaller change in frame time than this share is noise.
pub const NOTICEABLE_SLOWDOWN: f64 = 0.06;
/// A change of this share is large enough to measure a cost by.
pub const CLEAR_SLOWDOWN: f64 = 0.25;
/// A change of this share ends a stage early, to spare the player more slow frames.
pub const GLARING_SLOWDOWN: f64 = 0.6;
/// A slowdown counts only beyond this many standard errors, so that noise seldom fakes a cost.
pub const SLOWDOWN_ERRORS: f64 = 2.2;
/// A stage's mean is cut to this many medians, since one spike would move it.
pub const STAGE_SPIKE_RATIO: f64 = 1.25;

// Profiles. Each array holds the values for smooth, balanced and detail.

/// Quality rests at this share of one that failed, which leaves room for a busier moment.
pub const RESTING_MARGIN: [f64; 3] = [0.75, 0.9, 0.95];
/// The wait between probes is multiplied by this, as each may cost two late frames.
pub const PROBE_WAIT_FACTOR: [f64; 3] = [2.0, 1.0, 1.0];
/// This share of frames may be late before quality falls.
pub const TOLERATED_LATE_SHARE: [f64; 3] = [0.008, 0.012, 0.05];
/// Work stays this many deviations under the limit, so Gaussian noise keeps within that share.
pub const SPARE_DEVIATIONS: [f64; 3] = [3.0, 2.4, 1.7];
/// That room stays within these shares: some is always needed, and noise must not take it all.
pub const SPARE_RANGE: (f64, f64) = (0.03, 0.3);
/// This share is left spare on top, so that a busier moment is still on time.
pub const EXTRA_SPARE_SHARE: [f64; 3] = [0.15, 0.0, 0.0];

// Saver mode. `pkg/src/frames/worker/pacer.ts` repeats the last two.

/// Paced frames may take this many budgets, since 30 fps at 75 Hz is 27 and 40 ms by turns.
pub const PACING_ALLOWANCE: f64 = 1.2;
/// A refresh this share of a period early is taken, since the next would be much later.
pub const PACING_EARLY_SHARE: f64 = 0.12;
/// Further behind than this share of a period, the schedule restarts in place of catching up.
pub const PACING_LOST_SHARE: f64 = 0.6;
