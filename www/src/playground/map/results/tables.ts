// Tables of the match up to the tick on show. The first row of each is its header.

import type { Cell } from "../../../shared/csv.js";
import { meanBytesPerSecond } from "../bytes.js";
import { importanceOf } from "../download/objects.js";
import { type Game, LINKS } from "../game.js";
import type { Playback } from "../playback.js";
import { SLEEP_POLICIES, STREAM_POLICIES, keysOf } from "../policies.js";

export function policyRows(game: Game, tick: number): Cell[][] {
  const playedMs = (tick + 1) * game.tickMs;
  const header =
    "policy players played_ms quiet_share doze_share missed_share unexcused_misses " +
    "worst_delay_ms time_ms mean_bytes_per_second";
  const rows = game
    .at(tick)
    .sides.map(({ score, traffic }, side) => [
      SLEEP_POLICIES[game.policies[side]].label,
      ...[game.players, playedMs, score.quietShare, score.dozeShare, score.missedShare],
      ...[score.unexcusedMisses, score.worstDelayMs, tick * game.tickMs],
      meanBytesPerSecond(traffic, playedMs),
    ]);
  return [header.split(" "), ...rows];
}

export function playerRows(game: Game, tick: number): Cell[][] {
  const rows = game.policies.flatMap((policy, side) => {
    const totals = game.totalsAt(tick, side);
    const { totalBytes, bytesPerSecond } = game.at(tick).sides[side].traffic;
    return Array.from({ length: game.players }, (_, id) => [
      SLEEP_POLICIES[policy].label,
      game.isRecording ? game.tagOf(id) : id + 1,
      ...totals.subarray(LINKS.length * id, LINKS.length * (id + 1)),
      ...[totalBytes[id], bytesPerSecond[id]],
    ]);
  });
  const ticks = LINKS.map((link) => `${link}_ticks`);
  return [["policy", "player", ...ticks, "received_bytes", "bytes_per_second"], ...rows];
}

export function plannerRows({ streamer: { streaming }, scenario }: Playback): Cell[][] {
  const rows = keysOf(STREAM_POLICIES).map((policy) => {
    const { spentBytes, gainedImportance } = streaming.planners[policy];
    const { label } = STREAM_POLICIES[policy];
    return [label, scenario.activity, streaming.budgetBytes, spentBytes, gainedImportance];
  });
  return [["planner", "activity", "budget_bytes", "planned_bytes", "importance"], ...rows];
}

export function objectRows({ streamer, scenario }: Playback): Cell[][] {
  const isLevel = "level" in scenario.map;
  const axes = isLevel ? ["x", "y", "z"] : ["x", "y"];
  const rows = streamer.objectList.objects.map((object) => {
    const { id, kind, x, y, z = "", bytes } = object;
    const fate = [streamer.status(object), streamer.whySkipped(object) ?? ""];
    const place = isLevel ? [x, y, z] : [x, y];
    return [scenario.objects[id].id, kind, ...place, bytes, importanceOf(scenario, kind), ...fate];
  });
  return [["id", "kind", ...axes, "bytes", "importance", "status", "why_skipped"], ...rows];
}
