import type { Manifest } from "../../assets/loader/manifest.js";
import { sum } from "../../runtime/sum.js";
import type { Report } from "../report/document.js";
import { counted, quantity, size } from "../report/format.js";

interface KindSummary {
  kind: string;
  assets: number;
  bytes: number;
  withLevels: number;
}

/** What `--json` prints. */
export interface ManifestSummary {
  output: string;
  assets: number;
  bytes: number;
  objects: number;
  kinds: KindSummary[];
  warnings: string[];
}

export function summarise(manifest: Manifest, output: string, warnings: string[]): ManifestSummary {
  const kinds = new Map<string, KindSummary>();
  for (const { kind, bytes, levels } of manifest.assets) {
    const row = kinds.get(kind) ?? { kind, assets: 0, bytes: 0, withLevels: 0 };
    row.assets++;
    row.bytes += bytes;
    if (levels) row.withLevels++;
    kinds.set(kind, row);
  }
  return {
    output,
    assets: manifest.assets.length,
    bytes: sum(manifest.assets, ({ bytes }) => bytes),
    objects: manifest.objects?.length ?? 0,
    kinds: [...kinds.values()],
    warnings,
  };
}

export function manifestReport({ output, assets, bytes, objects, kinds }: ManifestSummary): Report {
  const placed = objects > 0 ? `, ${counted(objects, "object")}` : "";
  const rows = kinds.map((row) => [
    row.kind,
    quantity(row.assets),
    quantity(row.withLevels),
    size(row.bytes),
  ]);
  return {
    title: `Wrote ${output}: ${counted(assets, "asset")}, ${size(bytes)}${placed}`,
    blocks: [{ table: { header: ["Kind", "Assets", "With levels", "Size"], rows } }],
  };
}
