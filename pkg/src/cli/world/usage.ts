import { type Values, anyText, oneOf, option, positive, repeatable } from "../flags.js";
import { OUTPUT_FLAGS } from "../report/publish.js";

export const AXIS = oneOf(["y", "z"] as const);

const one = (text: string): string[] => [text];

/** The flags of every command that builds a world from a 3D level. */
export const LEVEL_FLAGS = {
  "smallest-gap": option(
    "UNITS",
    positive,
    "Sight through an opening this wide is never hidden [chosen from the level]",
  ),
  up: option("AXIS", AXIS, "The level's up axis, y or z [y, unless its floors face z]"),
  door: repeatable("NAME", one, 'The nodes that are doors, as "Gate*", or "none" [worked out]'),
  "door-extra": repeatable("KEY", one, "Nodes with this key set in their extras are the doors"),
  ignore: repeatable("NAME", one, "Nodes that block no sight"),
  keep: repeatable("NAME", one, "Nodes that block sight, whatever the rules say"),
};

export const USAGE = {
  synopsis: "hexnap world LEVEL [-o OUT] [options]",
  about:
    "Works out who can see whom in a glTF, GLB, OBJ, PLY or STL level, and saves it for " +
    "World.fromBytes. In a NAME, * stands for any text and letter case is ignored; flags that " +
    "take one may be repeated. Defaults are in brackets.",
  flags: {
    out: { ...option("OUT", anyText, "A file or a folder [LEVEL.world, beside it]"), short: "o" },
    ...LEVEL_FLAGS,
    vision: option("UNITS", positive, "Vision radius [unlimited]"),
    json: OUTPUT_FLAGS.json,
  },
  examples: [
    "hexnap world level.glb",
    'hexnap world castle.glb -o server/castle.world --door "Drawbridge*" --smallest-gap 0.2',
  ],
};

export type LevelOptions = Values<typeof LEVEL_FLAGS> & { vision?: number };
