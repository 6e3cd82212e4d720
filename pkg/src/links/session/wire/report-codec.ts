// A report is a few bytes of bits, which say what differs from the report before; then any exact
// position; then a stretch of the client's stream.

import { Writer } from "../../../runtime/bytes.js";
import { BitReader, BitWriter } from "./bits.js";
import { malformed, packetReader, readAll } from "./bytes.js";
import { type Item, readItem, writeItem } from "./items.js";
import { MAX_WINDOW, NO_BYTES, type Report } from "./packets.js";
import { JSON_TEXT } from "./payload.js";
import { PoseCodec } from "./pose-codec.js";

/** A packet has usually been held for under a tick. */
const HELD_ORDER = 6;
/** A longer gap between inputs is a pause, and is no guide to the next gap. */
const LONGEST_PACE_MS = 250;

const enum StreamForm {
  LoneInput,
  Empty,
  Bytes,
}

type InputItem = Extract<Item, { kind: "input" }>;
type Standing = Pick<Report, "echo" | "sequence" | "afterWindow" | "isAhead" | "predicts">;

function streamOf(input: InputItem): Uint8Array {
  return new Writer().block(writeItem(input)).finish();
}

/** The input, if this stretch of a stream is exactly the record of one. */
function loneInput(stream: Uint8Array): InputItem | undefined {
  const reader = packetReader(stream);
  try {
    const item = readItem(reader.block());
    const isWhole = item.kind === "input" && reader.leftBytes === 0;
    // The middle of a long record could pass for an input whose numbers have needless bytes.
    const isPlain = isWhole && Math.max(item.ticks, item.ms) < 2 ** 32;
    return isPlain && streamOf(item).length === stream.length ? item : undefined;
  } catch {
    return undefined;
  }
}

function within(value: number, most = Number.MAX_SAFE_INTEGER): number {
  if (value >= 0 && value <= most) return value;
  throw malformed("a value is out of range");
}

/** Writes or reads the reports of one connection, in order. It changes alike on both sides. */
export class ReportCodec {
  readonly #pose: PoseCodec;
  #last: Standing = { echo: 0, sequence: 0, afterWindow: 0, isAhead: false, predicts: false };
  /** The ticks and the milliseconds that the next input is expected after the last. */
  #pace = { ticks: 1, ms: 50 };

  constructor(precision: number) {
    this.#pose = new PoseCodec(precision);
  }

  get pose(): Pick<PoseCodec, "known"> {
    return this.#pose;
  }

  write(report: Report): Uint8Array<ArrayBuffer> {
    const { stream } = report;
    const [bits, tail] = [new BitWriter(), new Writer()];
    this.#writeStatus(report, bits);
    this.#pose.write(report.position, report.isRounded, bits, tail);
    const input = loneInput(stream);
    if (input) {
      bits.count(StreamForm.LoneInput).count(input.value.form);
      bits.signed(input.ticks - this.#pace.ticks).signed(input.ms - this.#pace.ms);
      this.#keepPace(input);
    } else {
      bits.count(stream.length > 0 ? StreamForm.Bytes : StreamForm.Empty);
    }
    if (stream.length > 0) bits.count(report.inputAgeMs);
    tail.append(input?.value.bytes ?? stream);
    return bits.appendTo(new Writer()).append(tail.finish()).finish();
  }

  /** Throws `bad-data` for a malformed report, after which the codec is of no more use. */
  read(bytes: Uint8Array): Report {
    return readAll(bytes, (reader) => {
      const bits = new BitReader(reader);
      const status = this.#readStatus(bits);
      const poseForm = this.#pose.readBits(bits);
      const streamForm: StreamForm = within(bits.count(), StreamForm.Bytes);
      const lone = streamForm === StreamForm.LoneInput && {
        form: within(bits.count(), JSON_TEXT),
        ticks: within(this.#pace.ticks + bits.signed()),
        ms: within(this.#pace.ms + bits.signed()),
      };
      const hasStream = streamForm !== StreamForm.Empty;
      const inputAgeMs = hasStream ? bits.count() : 0;
      const position = this.#pose.readTail(poseForm, reader);
      let stream = hasStream ? reader.rest() : NO_BYTES;
      if (lone) {
        const { form, ticks, ms } = lone;
        stream = streamOf({ kind: "input", ticks, ms, value: { form, bytes: stream } });
        this.#keepPace(lone);
      }
      return { ...status, position, isRounded: this.#pose.isRounded, inputAgeMs, stream };
    });
  }

  #writeStatus(report: Report, bits: BitWriter): void {
    const { echo, sequence, afterWindow, isAhead, predicts, idleMs, batteryPercent } = report;
    const last = this.#last;
    const skipped = sequence - last.sequence - 1;
    const isUnusual =
      skipped ||
      idleMs ||
      batteryPercent !== undefined ||
      afterWindow !== last.afterWindow ||
      isAhead !== last.isAhead ||
      predicts !== last.predicts;
    bits.count(echo - last.echo, 1).count(report.heldMs, HELD_ORDER);
    bits.flag(report.isResting).flag(isUnusual);
    if (isUnusual) {
      bits.signed(skipped).signed(afterWindow - last.afterWindow);
      bits.flag(isAhead).flag(predicts).count(idleMs);
      bits.count(batteryPercent === undefined ? 0 : batteryPercent + 1);
    }
    this.#last = { echo, sequence, afterWindow, isAhead, predicts };
  }

  #readStatus(bits: BitReader): Omit<Report, "isRounded" | "inputAgeMs" | "stream"> {
    const last = this.#last;
    last.echo = within(last.echo + bits.count(1));
    last.sequence++;
    const timing = { heldMs: bits.count(HELD_ORDER), isResting: bits.flag() };
    if (!bits.flag()) return { ...last, ...timing, idleMs: 0 };
    last.sequence = within(last.sequence + bits.signed());
    last.afterWindow = within(last.afterWindow + bits.signed(), MAX_WINDOW);
    last.isAhead = bits.flag();
    last.predicts = bits.flag();
    const idleMs = bits.count();
    const battery = within(bits.count(), 101);
    return { ...last, ...timing, idleMs, batteryPercent: battery ? battery - 1 : undefined };
  }

  #keepPace({ ticks, ms }: { ticks: number; ms: number }): void {
    if (ms <= LONGEST_PACE_MS) this.#pace = { ticks, ms };
  }
}
