// Keeps the budget's books for the open requests.

import type { Asset } from "./asset.js";
import type { LoaderContext } from "./context.js";
import type { Delivery } from "./delivery.js";
import type { LinkMeter } from "./http/link-meter.js";
import type { Transfer, TransferAccount } from "./http/transfer.js";
import type { Queue } from "./queue.js";

export class Account implements TransferAccount {
  readonly #context: LoaderContext;
  readonly #queue: Queue;
  readonly #transfers: ReadonlyMap<Asset, Transfer>;
  readonly #delivery: Delivery;
  readonly meter: LinkMeter;
  isClosed = false;

  constructor(
    context: LoaderContext,
    queue: Queue,
    transfers: ReadonlyMap<Asset, Transfer>,
    delivery: Delivery,
    meter: LinkMeter,
  ) {
    this.#context = context;
    this.#queue = queue;
    this.#transfers = transfers;
    this.#delivery = delivery;
    this.meter = meter;
  }

  /** The limit, less what is spent or reserved. It is negative after the limit was lowered. */
  get uncommittedBytes(): number {
    let bytes = Math.floor(this.#context.budget.limitBytes) - this.#context.budget.spentBytes;
    for (const { reservedBytes } of this.#transfers.values()) bytes -= reservedBytes;
    return bytes;
  }

  roomBytes(): number {
    return this.isClosed ? 0 : Math.max(0, this.uncommittedBytes);
  }

  prepay(bytes: number): boolean {
    return this.#queue.charge(bytes, (asset) => !this.#transfers.has(asset));
  }

  refund(bytes: number): void {
    if (bytes > 0) this.#context.planner.refund(bytes);
  }

  receive(asset: Asset, bytes: number, unpaidBytes: number): void {
    const { budget, events } = this.#context;
    budget.receivedBytes += bytes;
    this.meter.receive(bytes);
    this.#queue.owe(unpaidBytes);
    if (!events.isHeard("progress")) return;
    const [{ receivedBytes }, { pendingBytes }] = [budget, this.#queue];
    events.emit("progress", { asset: asset.entry.path, receivedBytes, pendingBytes });
  }

  lose(bytes: number): void {
    this.#context.budget.lostBytes += bytes;
    this.#queue.owe(bytes);
  }

  deliver(asset: Asset): Promise<void> {
    return this.#delivery.deliver(asset);
  }
}
