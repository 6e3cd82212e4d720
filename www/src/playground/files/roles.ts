// Which of the files that came together could play which part.

import type { Given } from "../../shared/files.js";
import type { Kind } from "./kinds.js";

export interface Roles {
  /** Maps, 3D levels and saved scenarios. */
  bases: Given[];
  traces: Given[];
  catalogues: Given[];
  meshes: Given[];
}

/** Models and materials that the demo cannot read still have textures. */
const TEXTURED_ENDING = /\.(mtl|fbx|dae|blend|usdz?)$/i;
const TEXTURE_FOLDER = /(^|\/)textures?\//i;

export function rolesOf(files: Given[], kinds: Kind[]): Roles {
  const of = (...wanted: Kind[]): Given[] => files.filter((_, at) => wanted.includes(kinds[at]));
  // Pictures beside a map or a model are its tiles or textures.
  const usesPictures =
    of("map", "level", "part", "scenario", "mesh", "scene").length > 0 ||
    files.some(({ path }) => TEXTURED_ENDING.test(path));
  const pictures = usesPictures ? [] : of("picture");
  const levels = of("map").length ? [] : of("level");
  // Scenes beside a map are its props, and several beside a catalogue are its assets.
  const areProps =
    of("map", "level", "scenario").length > 0 ||
    (of("catalogue").length > 0 && of("scene").length > 1);
  // A bare table of places is tried, so that the viewer is told what a catalogue has besides.
  const catalogues = of("catalogue").length ? of("catalogue") : of("places").slice(0, 1);
  return {
    bases: [
      ...of("map", "scenario"),
      ...levels,
      ...(areProps ? [] : of("scene")),
      ...pictures.filter(({ path }) => !TEXTURE_FOLDER.test(path)),
    ],
    traces: of("trace"),
    catalogues,
    // Several meshes beside a catalogue are its assets.
    meshes: of("catalogue").length && of("mesh").length > 1 ? [] : of("mesh"),
  };
}

export const isFromFolder = ({ file, path }: Given): boolean => path !== file.name;
