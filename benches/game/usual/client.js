import { Client, Predict } from "@colyseus/sdk";

import { SHOT, step } from "./protocol.js";

const AXES = ["x", "y", "z"];
/** A longer step is a respawn, which must not slide. */
const SNAP = 150;

/** Resolves, once the player is placed, with a function that gives each frame's view. */
export async function join(url, player) {
  const room = await new Client(url).joinOrCreate("match");
  room.onMessage(SHOT, player.hear);
  await new Promise((resolve) => room.onStateChange.once(resolve));
  const [me, input] = [room.state.players.get(room.sessionId), room.input()];
  const predict = Predict.get(room, { mode: "lerp" });
  predict.attachAll("players", { fields: AXES, snap: SNAP });
  predict.attachAll("players", { fields: ["heading"], angle: true });
  predict.reconciler(me, { input, fields: AXES, step: (_, ...rest) => step(...rest) });
  const poseOf = (state) =>
    Object.fromEntries([...AXES, "heading"].map((key) => [key, predict.value(state, key)]));
  return (nowMs) => {
    for (let due = predict.tick(nowMs); due > 0; due--) {
      const command = player.read();
      if (!command) continue;
      Object.assign(input.data, command);
      input.send();
    }
    const others = [...room.state.players.values()].filter((state) => state !== me);
    return {
      eye: { ...poseOf(me), heading: player.heading },
      others: others.map((state) => ({ ...state.toJSON(), ...poseOf(state) })),
    };
  };
}
