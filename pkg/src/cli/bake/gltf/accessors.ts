import { badData } from "../../files.js";
import type { Accessor, Located, Model, Numbers, AccessorData, Primitive } from "./types.js";

export interface NumbersType {
  new (length: number): Numbers;
  BYTES_PER_ELEMENT: number;
}

const ARRAY_TYPES: Record<number, NumbersType | undefined> = {
  5120: Int8Array,
  5121: Uint8Array,
  5122: Int16Array,
  5123: Uint16Array,
  5125: Uint32Array,
  5126: Float32Array,
};
export const ITEM_SIZES = new Map(
  Object.entries({ SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 }),
);

/** This accessor takes the place of a removed one, so that the others keep their indices. */
export const UNUSED_ACCESSOR: Accessor = { componentType: 5121, type: "SCALAR", count: 1 };

export function accessorsOf({ attributes, targets = [], indices }: Primitive): number[] {
  return [attributes, ...targets].flatMap((each) => Object.values(each)).concat(indices ?? []);
}

export function viewsOf({ bufferView, sparse }: Accessor): number[] {
  return [bufferView, sparse?.indices.bufferView, sparse?.values.bufferView].flatMap(
    (view) => view ?? [],
  );
}

/** Returns the item that one of the file's indices names, or refuses the file. */
export function lookUp<T>(what: string, list: T[] | undefined, index: number | undefined): T {
  const item = Number.isInteger(index) ? list?.[index!] : undefined;
  if (item === undefined || item === null) throw badData(`there is no ${what} ${index}`);
  return item;
}

/** Returns `length` bytes from `start`, or refuses the file with a message that names `what`. */
export function cut(what: string, bytes: Uint8Array, start: number, length: number): Uint8Array {
  const isWhole = [start, length].every((value) => Number.isInteger(value) && value >= 0);
  if (isWhole && start + length <= bytes.length) return bytes.subarray(start, start + length);
  throw badData(`${what} runs past the end of its data; is the file cut short?`);
}

export function bytesOf(array: Numbers): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

export function formatOf(
  what: string,
  { componentType, type, count }: Accessor,
): { Type: NumbersType; itemSize: number } {
  const [Type, itemSize] = [ARRAY_TYPES[componentType], ITEM_SIZES.get(type)];
  if (!Type || !itemSize) throw badData(`${what} has the unknown type ${type} of ${componentType}`);
  if (Number.isInteger(count) && count >= 0) return { Type, itemSize };
  throw badData(`${what} has a count of ${count}`);
}

function readPacked(model: Model, what: string, accessor: Accessor, place: Located): AccessorData {
  const { Type, itemSize } = formatOf(what, accessor);
  const { count, normalized = false } = accessor;
  if (place.bufferView === undefined || count === 0) {
    return { array: new Type(count * itemSize), itemSize, normalized };
  }
  const itemBytes = itemSize * Type.BYTES_PER_ELEMENT;
  const view = lookUp("buffer view", model.views, place.bufferView);
  const stride = model.json.bufferViews![place.bufferView].byteStride || itemBytes;
  if (!(stride > 0)) throw badData(`${what} has a stride of ${stride}`);
  const source = cut(what, view, place.byteOffset ?? 0, (count - 1) * stride + itemBytes);
  const array = new Type(count * itemSize);
  const target = bytesOf(array);
  if (stride === itemBytes) target.set(source);
  else {
    for (let to = 0, from = 0; to < target.length; from += stride) {
      for (let byte = 0; byte < itemBytes; byte++) target[to++] = source[from + byte];
    }
  }
  return { array, itemSize, normalized };
}

export function readAccessor(model: Model, index: number): AccessorData {
  const what = `accessor ${index}`;
  const accessor = lookUp("accessor", model.json.accessors, index);
  const values = readPacked(model, what, accessor, accessor);
  if (!accessor.sparse) return values;
  const { indices, values: changes } = accessor.sparse;
  const count = Math.min(accessor.sparse.count, accessor.count);
  const places = readPacked(model, what, { ...indices, type: "SCALAR", count }, indices).array;
  const { array, itemSize } = readPacked(model, what, { ...accessor, count }, changes);
  places.forEach((place, at) => {
    if (!(place >= 0 && place < accessor.count)) return;
    values.array.set(array.subarray(at * itemSize, (at + 1) * itemSize), place * itemSize);
  });
  return values;
}

/** The values as floats, with normalised integers scaled to the fractions that they stand for. */
export function toFloats({ array, normalized }: AccessorData): Float32Array {
  if (array instanceof Float32Array) return array;
  if (!normalized) return new Float32Array(array);
  const isSigned = array instanceof Int8Array || array instanceof Int16Array;
  const largest = 2 ** (8 * array.BYTES_PER_ELEMENT - Number(isSigned)) - 1;
  return new Float32Array(array).map((value) => Math.max(-1, value / largest));
}

export function addView(model: Model, bytes: Uint8Array): number {
  (model.json.bufferViews ??= []).push({ buffer: 0, byteLength: bytes.length });
  return model.views.push(bytes) - 1;
}

/** The accessor that would describe these values. */
export function describeValues({ array, itemSize, normalized }: AccessorData): Accessor {
  const [componentType] = Object.entries(ARRAY_TYPES).find(([, Type]) => array instanceof Type!)!;
  const [type] = [...ITEM_SIZES].find(([, size]) => size === itemSize)!;
  const count = array.length / itemSize;
  return { componentType: Number(componentType), type, count, ...(normalized && { normalized }) };
}

export function addAccessor(model: Model, values: AccessorData): number {
  const bufferView = addView(model, bytesOf(values.array));
  return (model.json.accessors ??= []).push({ ...describeValues(values), bufferView }) - 1;
}
