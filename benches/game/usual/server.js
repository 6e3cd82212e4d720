import { Room, Server } from "@colyseus/core";
import { StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import * as rules from "../rules.js";
import { SHOT, step } from "./protocol.js";

const move = { dx: t.int8(), dy: t.int8(), dz: t.int8(), spawn: t.int16() };
const Command = schema({ ...move, heading: t.angle(), buttons: t.uint8() }, "Command");
const pose = { x: t.int16(), y: t.int16(), z: t.int16(), heading: t.angle({ bits: 8 }) };
const Player = schema({ ...pose, seat: t.uint8(), animation: t.uint8() }, "Player");
const State = schema({ players: t.map(Player).view() }, "State");

class Match extends Room {
  state = new State();
  inputs = this.defineInput(Command);
  seats = 0;

  onCreate() {
    this.setFixedTimestep(() => this.tick(), 1000 / rules.TICK_MS);
  }

  onJoin(client) {
    client.userData = new Player({ ...rules.spawns[this.seats], seat: this.seats++, animation: 0 });
    this.state.players.set(client.sessionId, client.userData);
    client.view = new StateView();
    client.view.add(client.userData);
  }

  onLeave(client) {
    this.state.players.delete(client.sessionId);
  }

  tick() {
    for (const { sessionId, userData: player } of this.clients) {
      for (const command of this.inputs.get(sessionId)) {
        step(player, command);
        Object.assign(player, { heading: command.heading, animation: rules.animationOf(command) });
        if (command.buttons & rules.FIRE) this.shoot(player);
      }
    }
    for (const { view, userData: player } of this.clients) {
      for (const other of this.state.players.values()) {
        const isNear = rules.distance(player, other) <= rules.sightRadius;
        if (isNear && !view.has(other)) view.add(other);
        if (!isNear && view.has(other)) view.remove(other);
      }
    }
  }

  shoot(player) {
    for (const client of this.clients) {
      const isNear = rules.distance(player, client.userData) <= rules.EARSHOT;
      if (isNear) client.sendBytes(SHOT, rules.shotFrom(player));
    }
  }
}

const server = new Server({ transport: new WebSocketTransport() });
server.define("match", Match);
await server.listen(Number(process.env.PORT), "127.0.0.1");
