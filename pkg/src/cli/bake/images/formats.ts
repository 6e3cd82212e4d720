/** Eight bits a channel, from the top left. */
export interface Pixels {
  width: number;
  height: number;
  rgba: Uint8Array;
}

const MAX_PIXELS = 8192 ** 2;

/** A larger picture gets no preview. */
export function isDecodable(width: number, height: number): boolean {
  return width * height > 0 && width * height <= MAX_PIXELS;
}

const SIGNATURES: [mimeType: string, offset: number, text: string][] = [
  ["image/png", 0, "\x89PNG"],
  ["image/jpeg", 0, "\xff\xd8\xff"],
  ["image/webp", 8, "WEBP"],
  ["image/avif", 4, "ftypavi"],
  ["image/ktx2", 1, "KTX 20"],
];

export function textAt(bytes: Uint8Array, offset: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(offset, offset + length));
}

export function mimeTypeOf(bytes: Uint8Array): string | undefined {
  return SIGNATURES.find(([, offset, text]) => textAt(bytes, offset, text.length) === text)?.[0];
}
