import type { SceneLevel } from "../../assets/container/index.js";
import { sum } from "../../runtime/sum.js";
import type { Block, Report } from "../report/document.js";
import { counted, percent, quantity, size } from "../report/format.js";
import type { BakeSummary, MeshSummary } from "./summary.js";

const MAX_MESH_ROWS = 20;
const MAX_NAME_COLUMNS = 20;
const NOTABLE_SHARE = 0.01;

/** What `--json` prints for each file. */
export interface BakeResult extends BakeSummary {
  input: string;
  output: string;
  /** The size of the input, with the buffers, materials and textures that it names. */
  inputBytes: number;
  /** The shared textures, which lie beside the output. */
  needs: { path: string; bytes: number }[];
  warnings: string[];
}

function levelText({ bytes, triangles, error }: SceneLevel): string {
  return `${size(bytes)}, ${counted(triangles, "triangle")}, error ${quantity(error)}`;
}

function meshRow({ name, diagonal, base, full }: MeshSummary): string[] {
  const cells = ({ bytes, triangles, error }: SceneLevel): string[] => [
    quantity(triangles),
    size(bytes),
    percent(error / diagonal || 0, 3),
  ];
  const label = name.length > MAX_NAME_COLUMNS ? `${name.slice(0, MAX_NAME_COLUMNS - 1)}…` : name;
  return [label, ...cells(full), ...cells(base)];
}

const CONTENTS = {
  meshes: "Meshes",
  textures: "Textures",
  animations: "Animations",
  scene: "Scene",
};

/** Where the bytes of some files went. A shared file counts once. */
function contentsTable(results: BakeResult[]): Block {
  const needs = new Map(
    results.flatMap((each) => each.needs).map((need) => [need.path, need.bytes]),
  );
  const kinds = Object.entries(CONTENTS).map(([kind, label]) => {
    const all = results.map(({ contents }) => contents[kind as keyof typeof CONTENTS]);
    return {
      label,
      bytes: sum(all, (each) => each.bytes),
      baseBytes: sum(all, (each) => each.baseBytes),
    };
  });
  kinds.push({
    label: counted(needs.size, "shared file"),
    bytes: sum([...needs.values()], (bytes) => bytes),
    baseBytes: 0,
  });
  const total = sum(kinds, ({ bytes }) => bytes);
  kinds.push({
    label: "In all",
    bytes: total,
    baseBytes: sum(kinds, ({ baseBytes }) => baseBytes),
  });
  const rows = kinds
    .filter(({ bytes }) => bytes > 0)
    .map(({ label, bytes, baseBytes }) => [
      label,
      size(bytes),
      percent(bytes / total),
      size(baseBytes),
    ]);
  return { table: { header: ["Content", "Size", "Share", "At first"], rows } };
}

export function totalReport(results: BakeResult[]): Report {
  return { title: `All ${counted(results.length, "file")}`, blocks: [contentsTable(results)] };
}

export function bakeReport(result: BakeResult): Report {
  const { bytes, inputBytes, misplacedShare, levels, meshes } = result;
  const facts = [
    ["Size", `${size(inputBytes)} to ${size(bytes)} (${percent(bytes / inputBytes)})`],
    ["First drawn", levelText(levels[0])],
    ["Whole", `${levelText(levels.at(-1)!)}, in ${counted(levels.length, "level")}`],
  ];
  const blocks: Block[] = [{ facts }, contentsTable([result])];
  if (misplacedShare >= NOTABLE_SHARE) {
    const text =
      `To stay small, the first prefix draws ${percent(misplacedShare)} of the surface out of ` +
      "place. A lower --base-error puts more of it right.";
    blocks.push({ text, tone: "note" });
  }
  if (meshes.length > 0) {
    const largest = meshes.toSorted((a, b) => b.full.bytes - a.full.bytes).slice(0, MAX_MESH_ROWS);
    const header = ["Mesh", "Triangles", "Size", "Error", "At first", "Size", "Error"];
    const hidden = meshes.length - largest.length;
    const more = hidden > 0 ? ` --json also lists the ${quantity(hidden)} smaller meshes.` : "";
    blocks.push(
      { table: { header, rows: largest.map(meshRow) } },
      { text: `Errors are estimated RMS: in world units, or as a share of the diagonal.${more}` },
    );
  }
  return { title: `${result.input} -> ${result.output}`, blocks };
}
