// The land in the middle of a collapse, and a close-up of the edge from above.

import { type Point, between, distance } from "../../shared/geometry.js";
import type { Pen } from "../kit/pen.js";
import { type Angles, type Area, Camera } from "./camera.js";
import { type Collapse, type Shape, centreOf, normalOf, trianglesByPart } from "./history.js";
import { COLUMNS, PARTS, type Place, ROWS } from "./land.js";

/** The direction toward the sun. */
const LIGHT: Place = [-0.55, 0.75, 0.37];
/** The height above the ground that the view leaves room for. */
const HEADROOM = 1.2;

/** One moment of one collapse. */
export interface Moment {
  collapse: Collapse;
  shape: Shape;
  share: number;
}

function shadeOf(corners: Place[]): number {
  const lit = normalOf(corners).reduce((sum, value, axis) => sum + value * LIGHT[axis], 0);
  return 0.55 * (1 - Math.max(0, lit));
}

function drawFaces(pen: Pen, camera: Camera, { collapse, shape }: Moment, faces: number[][]): void {
  const corners = (face: number[]): Place[] => face.map((vertex) => shape.vertices[vertex]);
  const near = (face: number[]): number => camera.project(centreOf(corners(face))).near;
  for (const face of [...faces].sort((a, b) => near(a) - near(b))) {
    const points = corners(face).map((corner) => camera.project(corner));
    const vanishes = shape.faces.indexOf(face) >= collapse.trianglesAfter;
    pen.polygon(points, { fill: vanishes ? "vanishing" : "land" });
    const fillAlpha = vanishes ? 0 : shadeOf(corners(face));
    pen.polygon(points, { fill: "shade", fillAlpha, stroke: "wire", width: 1 });
  }
}

function drawEdge(pen: Pen, camera: Camera, { collapse, shape }: Moment, dotRadius: number): void {
  const ends = collapse.ends.map((end) => camera.project(shape.vertices[end]));
  const started = collapse.ends.map((end) => camera.project(collapse.before.vertices[end]));
  const meeting = camera.project(collapse.meeting);
  pen.line([started[0], meeting, started[1]], { stroke: "ink", width: 1, dash: [2, 3] });
  pen.line(ends, { stroke: "ink", width: 3.5 });
  for (const end of ends) pen.circle(end, dotRadius, { fill: "ink" });
  pen.circle(meeting, 1.15 * dotRadius, { fill: "accent", stroke: "panel" });
}

/** Returns the camera that it drew with. */
export function drawLand(pen: Pen, area: Area, angles: Angles, moment: Moment): Camera {
  const box = [0, COLUMNS].flatMap((x) =>
    [0, HEADROOM].flatMap((y) => [0, ROWS].map((z): Place => [x, y, z])),
  );
  const { em } = pen;
  const room = {
    x: area.x + em / 2,
    y: area.y + em,
    width: area.width - em,
    height: area.height - 4 * em,
  };
  const camera = Camera.fitting(angles, box, room);
  drawFaces(pen, camera, moment, moment.shape.faces);
  drawEdge(pen, camera, moment, 0.27 * em);

  const { before, trianglesAfter } = moment.collapse;
  const counts = trianglesByPart({
    ...before,
    faces: before.faces.slice(0, moment.share < 1 ? undefined : trianglesAfter),
  });
  // The labels go along whichever long side of the land is nearer.
  const z = Math.cos(angles.yaw) > 0 ? ROWS + 0.15 : -0.15;
  PARTS.forEach(({ name, fromX, toX }, part) => {
    const at = camera.project([(fromX + toX) / 2, 0, z]);
    pen.text(name, at, { dy: 0.8, bold: true });
    pen.text(`${counts[part]} triangles`, at, { dy: 1.85, color: "muted", small: true });
  });
  return camera;
}

export function drawCloseUp(pen: Pen, area: Area, yaw: number, moment: Moment): void {
  const { collapse, shape } = moment;
  const { em } = pen;
  const heading = { x: area.x + 0.6 * em, y: area.y + em };
  pen.text("Close up, from above", heading, { anchor: "start", bold: true, small: true, halo: "" });

  const faces = shape.faces.filter((face) => collapse.ends.some((end) => face.includes(end)));
  const places = faces.flat().map((vertex) => collapse.before.vertices[vertex]);
  const room = {
    x: heading.x,
    y: area.y + 2 * em,
    width: area.width - 1.2 * em,
    height: area.height - 5.9 * em,
  };
  const camera = Camera.fitting({ yaw, pitch: Math.PI / 2 }, [...places, collapse.meeting], room);
  drawFaces(pen, camera, moment, faces);
  drawEdge(pen, camera, moment, 0.33 * em);
  const meeting = camera.project(collapse.meeting);
  for (const end of collapse.ends) {
    const from = camera.project(shape.vertices[end]);
    const length = distance(from, meeting);
    if (length > 1.6 * em) {
      pen.arrow(from, between(meeting, from, (0.7 * em) / length), { stroke: "ink", width: 2.5 });
    }
  }
  drawKey(pen, { x: area.x + 1.2 * em, y: area.y + area.height - 3.1 * em }, collapse);
}

function drawKey(pen: Pen, first: Point, { before, trianglesAfter }: Collapse): void {
  const at = (row: number, dx = 0, dy = 0): Point => ({
    x: first.x + dx * pen.em,
    y: first.y + (1.15 * row + dy) * pen.em,
  });
  pen.line([at(0, -0.45), at(0, 0.45)], { stroke: "ink", width: 3.5 });
  pen.circle(at(1), 0.33 * pen.em, { fill: "accent" });
  pen.polygon([at(2, -0.5, 0.4), at(2, 0.5, 0.4), at(2, 0, -0.4)], { fill: "vanishing" });
  const lost = before.faces.length - trianglesAfter;
  const vanishing = lost === 1 ? "1 triangle vanishes" : `${lost} triangles vanish`;
  ["the edge", "where its ends meet", vanishing].forEach((words, row) => {
    pen.text(words, at(row, 0.9), { anchor: "start", small: true, halo: "" });
  });
}
