/** Row-major. Cell (c, r) covers [c, c+1] x [r, r+1] times `cellSize` (default 1). */
export interface Grid {
  width: number;
  height: number;
  blocked: Uint8Array;
  cellSize?: number;
}
