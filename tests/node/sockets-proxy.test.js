// The proxy is a measuring tool, so it is checked on an echo server before anything relies on it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";

import { TcpProxy } from "../support/tcp-proxy.js";

async function echoThrough(context, options) {
  const server = createServer({ noDelay: true }, (socket) => socket.pipe(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = await TcpProxy.open(server.address().port, options);
  context.after(() => Promise.all([proxy.close(), once(server.close(), "close")]));
  const client = connect({ host: "127.0.0.1", port: proxy.port, noDelay: true });
  const heard = [];
  client.on("data", (bytes) => heard.push(...bytes));
  return { proxy, client, heard };
}

test("virtual time delays each chunk within its bounds, in order", async (context) => {
  const options = { isVirtual: true, delayMs: 50, jitterMs: 30 };
  const { proxy, client, heard } = await echoThrough(context, options);
  const sent = Array.from({ length: 100 }, (_, index) => index);
  for (const index of sent) {
    client.write(Uint8Array.of(index));
    await proxy.advanceTo(10 * (index + 1));
  }
  await proxy.advanceTo(990 + 160);
  assert.deepEqual(heard, sent);
  const { log } = proxy.connections[0];
  const ups = log.filter(({ direction }) => direction === "up");
  assert.deepEqual(
    ups.map(({ inMs, size }) => [inMs, size]),
    sent.map((index) => [10 * index, 1]),
  );
  const delays = log.map(({ inMs, outMs }) => outMs - inMs);
  assert.ok(delays.every((ms) => ms >= 50 && ms <= 80));
  assert.ok(Math.max(...delays) - Math.min(...delays) > 20);
});

test("a stall holds bytes, and a cut loses them", async (context) => {
  const { proxy, client, heard } = await echoThrough(context, { isVirtual: true, delayMs: 10 });
  await proxy.settle();
  const [connection] = proxy.connections;
  connection.stall("down");
  client.write(Uint8Array.of(1));
  await proxy.advanceTo(1000);
  assert.deepEqual(heard, []);
  connection.resume();
  await proxy.advanceTo(1010);
  assert.deepEqual(heard, [1]);
  client.write(Uint8Array.of(2));
  await proxy.advanceTo(1025);
  connection.cut();
  await once(client, "close");
  await proxy.advanceTo(2000);
  assert.deepEqual(heard, [1]);
});

test("real time delays both ways", async (context) => {
  const { client } = await echoThrough(context, { delayMs: 30 });
  const startMs = performance.now();
  await once(client.end("x"), "data");
  assert.ok(performance.now() - startMs >= 60);
});
