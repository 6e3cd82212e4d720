// Kinds of field. Each checks the same rules on the way out as on the way in, so that nothing is
// saved that would not open.

import { type ByteReader, type ByteWriter, refusal } from "./bytes.js";

/** `what` is the field's path, such as `zones[2].radius`. */
export interface Field<T> {
  write: (output: ByteWriter, value: T, what: string) => void;
  read: (input: ByteReader, what: string) => T;
}

const MAX_TEXT_LENGTH = 1 << 16;

export const quoted = (text: string): string => JSON.stringify(text.slice(0, 40));

/** Adds a rule. `fault` says what is wrong with a value, if anything. */
export function checked<T>(field: Field<T>, fault: (value: T) => string | false): Field<T> {
  const check = (value: T, what: string): T => {
    const cause = fault(value);
    if (cause) throw refusal(`is invalid: ${what || "it"} ${cause}`);
    return value;
  };
  return {
    write: (output, value, what) => field.write(output, check(value, what), what),
    read: (input, what) => check(field.read(input, what), what),
  };
}

/** Stores one type as another. */
export function storedAs<T, Stored>(
  field: Field<Stored>,
  pack: (value: T) => Stored,
  unpack: (stored: Stored) => T,
): Field<T> {
  return {
    write: (output, value, what) => field.write(output, pack(value), what),
    read: (input, what) => unpack(field.read(input, what)),
  };
}

const anyCount: Field<number> = {
  write: (output, value) => output.count(value),
  read: (input, what) => input.count(what),
};

export function number(wanted: string, allows: (value: number) => boolean): Field<number> {
  return checked<number>(
    { write: (output, value) => output.number(value), read: (input, what) => input.number(what) },
    (value) => !allows(value) && `must be ${wanted}, got ${value}`,
  );
}

export function whole(least: number, most: number): Field<number> {
  return checked(
    anyCount,
    (value) =>
      !(Number.isInteger(value) && value >= least && value <= most) &&
      `must be a whole number from ${least} to ${most}, got ${value}`,
  );
}

const lengthUpTo = (most: number): Field<number> =>
  checked(anyCount, (length) => length > most && `has ${length} entries; the most is ${most}`);

export const flag: Field<boolean> = storedAs(whole(0, 1), Number, Boolean);

export function list<T>(item: Field<T>, most: number): Field<T[]> {
  const size = lengthUpTo(most);
  return {
    write(output, values, what) {
      size.write(output, values.length, what);
      output.addEntries(values.length);
      values.forEach((value, index) => item.write(output, value, `${what}[${index}]`));
    },
    read(input, what) {
      const length = size.read(input, what);
      input.need(length, what);
      input.addEntries(length);
      return Array.from({ length }, (_, index) => item.read(input, `${what}[${index}]`));
    },
  };
}

/** Text is stored by UTF-16 unit, since UTF-8 has no room for half of a surrogate pair. */
export const text: Field<string> = storedAs(
  list(whole(0, 0xffff), MAX_TEXT_LENGTH),
  (value) => value.split("").map((unit) => unit.charCodeAt(0)),
  (units) => units.map((unit) => String.fromCharCode(unit)).join(""),
);

/** One of a table's keys, by name, so that the table may grow and change its order. */
export function keyOf<Key extends string>(table: Record<Key, unknown>): Field<Key> {
  const known = Object.keys(table).join(", ");
  return checked(
    text as unknown as Field<Key>,
    (key) => !Object.hasOwn(table, key) && `must be one of ${known}, got ${quoted(key)}`,
  );
}

export function optional<T>(field: Field<T>): Field<T | undefined> {
  return {
    write(output, value, what) {
      flag.write(output, value !== undefined, what);
      if (value !== undefined) field.write(output, value, what);
    },
    read: (input, what) => (flag.read(input, what) ? field.read(input, what) : undefined),
  };
}

/** A field that files before this version do not have. */
export function since<T>(version: number, field: Field<T | undefined>): Field<T | undefined> {
  return {
    write: field.write,
    read: (input, what) => (input.version < version ? undefined : field.read(input, what)),
  };
}

/** The type demands a field for every key, so that a new key cannot be dropped unnoticed. */
export function record<T>(fields: { [Key in keyof Required<T>]: Field<T[Key]> }): Field<T> {
  const keys = Object.keys(fields) as (keyof T & string)[];
  const path = (what: string, key: string): string => (what ? `${what}.${key}` : key);
  return {
    write(output, value, what) {
      for (const key of keys) fields[key].write(output, value[key], path(what, key));
    },
    read(input, what) {
      const value = {} as T;
      for (const key of keys) {
        const stored = fields[key].read(input, path(what, key));
        if (stored !== undefined) value[key] = stored;
      }
      return value;
    },
  };
}

type KeyOfAny<Union> = Union extends unknown ? keyof Union & string : never;

/**
 * One of several records, each named by a key that only it has. A record is stored by its place
 * among them, so a new one goes last.
 */
export function oneOf<Union extends object>(forms: {
  [Key in KeyOfAny<Union>]?: Field<Extract<Union, Record<Key, unknown>>>;
}): Field<Union> {
  const entries = Object.entries(forms) as [key: string, field: Field<Union>][];
  const place = whole(0, entries.length - 1);
  return {
    write(output, value, what) {
      const form = entries.findIndex(([key]) => key in value);
      place.write(output, form, what);
      entries[form][1].write(output, value, what);
    },
    read: (input, what) => entries[place.read(input, what)][1].read(input, what),
  };
}

/** `Object.fromEntries` makes every key an own one, `__proto__` too. */
export function dictionary<T>(item: Field<T>, most: number): Field<Record<string, T>> {
  const entries = checked(
    list(record<{ name: string; value: T }>({ name: text, value: item }), most),
    (all) => new Set(all.map(({ name }) => name)).size < all.length && "has a name twice",
  );
  return storedAs(
    entries,
    (table) => Object.entries(table).map(([name, value]) => ({ name, value })),
    (all) => Object.fromEntries(all.map(({ name, value }) => [name, value])),
  );
}

export function typedArray<T extends Uint8Array | Int32Array | Float32Array>(type: {
  new (buffer: ArrayBuffer): T;
  BYTES_PER_ELEMENT: number;
}): Field<T> {
  return {
    write(output, values) {
      output.count(values.length);
      output.bytes(new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
    },
    read: (input, what) =>
      new type(input.bytes(input.count(what) * type.BYTES_PER_ELEMENT, what).buffer),
  };
}
