import { wholeNumber } from "../../shared/words.js";
import { ARIVU, FIELD, playerHandle } from "../field.js";
import { percent } from "../kit/prose.js";
import { remember } from "../kit/remember.js";
import type { Lesson } from "../lesson.js";
import { drawRooms, hexagonsOf } from "./picture.js";
import { buildWorld, inSight, outsideWalls, survey, tileOf } from "./rooms.js";

const TILE_RADIUS = { min: 0.5, max: 2.5, step: 0.25, value: 1.5 };

const surveyOf = remember(survey);

function answer(tileRadius: number): string {
  const { clearPairs, lostPairs, keptShare } = surveyOf(tileRadius);
  const otherRadius = tileRadius === TILE_RADIUS.min ? TILE_RADIUS.max : TILE_RADIUS.min;
  return (
    `**No.** Of ${wholeNumber(clearPairs)} pairs of places in plain sight, tried just now with these ` +
    `${tileRadius} m tiles, the table hid ${lostPairs}. It errs only the harmless way: it lets ` +
    `through ${percent(keptShare)} of walled-off pairs, against ` +
    `${percent(surveyOf(otherRadius).keptShare)} with ${otherRadius} m tiles.`
  );
}

export const lesson: Lesson<"margin" | "hide" | "shrink"> = {
  title: "Who could see whom?",
  idea:
    "A phone needs no news of a player that it cannot see. So the map is cut into tiles, and a " +
    "table made in advance lists, for each tile, all those that can be seen from **anywhere** in " +
    "it: its **potentially visible set**, or PVS. During play, the server only looks it up.",
  steps: {
    margin: "Drag **B** just out of A's sight, onto a faint yellow tile.",
    hide: "Drag **B** farther behind the wall, off the yellow.",
    shrink: "Make the tiles as small as they go. What does that cost?",
  },
  question: "Can you put B in plain sight of A, but off the yellow tiles? Move A as well.",
  takeaway: "A table made in advance rules out much that is hidden, and nothing that is in sight.",
  source: `From ${ARIVU}, section 2.1.2. In the library: \`World.canSee\`.`,

  mount(board) {
    const players = { A: { x: 5.2, y: 9 }, B: { x: 23.4, y: 9 } };
    let world = buildWorld(TILE_RADIUS.value);
    let hexagons = hexagonsOf(world, TILE_RADIUS.value);

    const figure = board.figure({
      label: "Rooms under hexagonal tiles. The tiles in the PVS of A's tile are yellow.",
      size: FIELD,
    });
    playerHandle(figure, "A", players.A, outsideWalls);
    const handleOfB = playerHandle(figure, "B", players.B, outsideWalls);
    board.legend([
      { text: "PVS of A's tile", color: "pvs", look: "tint" },
      { text: "What A sees", color: "pvs" },
      { text: "Wall", color: "wall-edge" },
    ]);
    const showSight = board.readout("Line of sight");
    const showTable = board.readout("The table says");
    const showPairs = board.readout("Pairs of tiles");
    const radius = board.slider({
      label: "Tile radius",
      ...TILE_RADIUS,
      format: (metres) => `${metres} m`,
      onChange(tileRadius) {
        world.free();
        world = buildWorld(tileRadius);
        hexagons = hexagonsOf(world, tileRadius);
        if (tileRadius === TILE_RADIUS.min) board.done("shrink");
      },
    });

    board.onDraw(() => {
      drawRooms(figure.begin(), world, hexagons, players);
      const isClear = inSight(world, players.A, players.B);
      const isListed = world.canSee(tileOf(world, players.A), tileOf(world, players.B));
      showSight(isClear ? "clear" : "blocked");
      showTable(isListed ? "may see" : "hidden", isListed ? "ink" : "accent");
      showPairs(wholeNumber((world.areaCount * (world.areaCount - 1)) / 2));
      if (!isListed) {
        board.say("No part of A's tile sees any part of B's. **A needs no news of B.**");
      } else if (isClear) {
        board.say("A sees B, and B's tile is in the set. **The server tells A about B.**");
      } else {
        board.say("A wall hides B, but the table knows only tiles. **A is told anyway.**");
      }
      if (board.changed(handleOfB) && !isClear) board.done(isListed ? "margin" : "hide");
    });
    return { answer: () => answer(radius.value), free: () => world.free() };
  },
};
