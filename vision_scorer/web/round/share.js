// A round's scored picture, with its values, names and totals, for the share sheet or as a download.

import { backend } from "../backend.js";
import { picturePath, shareFile } from "../data/files.js";
import { notify } from "../data/state.js";
import { unsentEdits } from "../data/unsaved.js";
import { ringPath, samePlace } from "../shared/geometry.js";
import { corners, does } from "../shared/parts.js";
import { lacksTwenties } from "../shared/round-text.js";
import { canShare } from "../shared/save.js";
import { quietButton } from "../shared/view.js";
import { badgeLayout } from "./picture.js";

const WIDTH_PX = 1200;
const ROW_PX = 96; // the verdict and each side get a row beneath the board
const MARGIN_PX = 40;
const TEXT_PX = 52;
const TOTAL_WIDTH_PX = 400; // room at a row's end for a total and its 20s
const JPEG_QUALITY = 0.9;

let made = null; // `{key, file}`: the last picture, which a later tap can share with no wait

const paletteValue = (name, node = document.documentElement) => getComputedStyle(node).getPropertyValue(name);
const font = (sizePx) => `700 ${sizePx}px ${getComputedStyle(document.body).fontFamily}`;
const isFinal = (/** @type {Round} */ round) =>
  !round.questions.length && !lacksTwenties(round) && !unsentEdits(round).length;

/** @param {CanvasRenderingContext2D} context @param {Round} round */
function drawBadge(context, round, side, xy, radius, label = "") {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.dataset.colour = round.sides[side].colour;
  const [fill, onFill] = ["--disc", "--on-disc"].map((name) => paletteValue(name, probe));
  probe.remove();
  const shape = new Path2D(`M${corners(side)}z`);
  context.save();
  context.transform(radius, 0, 0, radius, xy[0], xy[1]);
  Object.assign(context, { fillStyle: fill, strokeStyle: paletteValue("--dark-foreground"), lineWidth: 0.12 });
  context.fill(shape);
  context.stroke(shape);
  context.scale(0.01, 0.01); // browsers draw a font of one unit badly
  Object.assign(context, { fillStyle: onFill, font: font(105), textAlign: "center" });
  context.fillText(label, 0, 5, 170);
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {Round} round @param {ImageBitmap} bitmap */
function drawBoard(context, round, bitmap) {
  const [left, top, width, height] = round.picture.box_px;
  const zoom = WIDTH_PX / width;
  const { badgePx, badges } = badgeLayout(round);
  context.save();
  context.transform(zoom, 0, 0, zoom, -left * zoom, -top * zoom);
  context.drawImage(bitmap, left, top, width, height);
  Object.assign(context, { strokeStyle: paletteValue("--ring"), lineWidth: 3 / zoom });
  context.stroke(new Path2D(round.reading.board.rings_px.map(ringPath).join("")));
  round.discs.forEach((disc, index) => {
    if (disc.removed) return;
    const isAsked = round.questions.some(({ code, xy_px: xy }) => code !== "whose_colour" && samePlace(xy, disc.xy_px));
    context.strokeStyle = paletteValue("--dark-foreground");
    context.stroke(new Path2D(`M${disc.xy_px}L${badges[index]}`));
    drawBadge(context, round, disc.side, badges[index], badgePx, `${disc.value}${isAsked ? "?" : ""}`);
  });
  context.restore();
}

function drawTotals(/** @type {CanvasRenderingContext2D} */ context, /** @type {Round} */ round, top) {
  const write = (text, row, x, textAlign, colour, widthPx = WIDTH_PX - 2 * MARGIN_PX) => {
    Object.assign(context, { font: font(TEXT_PX), textAlign, fillStyle: paletteValue(colour) });
    context.fillText(text, x, top + (row + 0.5) * ROW_PX, widthPx);
  };
  const winner = round.sides[round.winner];
  const verdict = winner ? `${does(winner, isFinal(round) ? "win" : "lead")} by ${round.differential}` : "Tied";
  context.fillStyle = paletteValue(isFinal(round) ? "--dark-page" : "--doubt-mark");
  context.fillRect(0, top, WIDTH_PX, ROW_PX);
  if (isFinal(round)) write(verdict, 0, WIDTH_PX / 2, "center", "--dark-accent");
  else write(`Not final: ${verdict}`, 0, WIDTH_PX / 2, "center", "--dark-on-accent");
  const nameLeft = 2 * MARGIN_PX + TEXT_PX;
  round.sides.forEach(({ name }, side) => {
    const [row, right, count] = [side + 1, WIDTH_PX - MARGIN_PX, round.set_aside[side]];
    drawBadge(context, round, side, [MARGIN_PX + TEXT_PX / 2, top + (row + 0.5) * ROW_PX], TEXT_PX / 2);
    write(name, row, nameLeft, "left", "--dark-foreground", right - TOTAL_WIDTH_PX - nameLeft);
    if (count) write(`20s: ${count}`, row, right - TOTAL_WIDTH_PX + MARGIN_PX, "left", "--dark-soft");
    write(round.totals[side], row, right, "right", "--dark-foreground");
  });
}

async function scoredPicture(/** @type {Round} */ round) {
  const bitmap = await createImageBitmap(await backend.file(picturePath(round)));
  const [, , width, height] = round.picture.box_px;
  const boardPx = Math.round((WIDTH_PX * height) / width);
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: WIDTH_PX, height: boardPx + (round.sides.length + 1) * ROW_PX });
  const context = canvas.getContext("2d");
  Object.assign(context, { fillStyle: paletteValue("--dark-page"), textBaseline: "middle", lineJoin: "round" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  drawBoard(context, round, bitmap);
  drawTotals(context, round, boardPx);
  bitmap.close();
  const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", JPEG_QUALITY));
  return new File([blob], `crokinole-${round.totals.join("-")}.jpg`, { type: blob.type });
}

async function share(/** @type {Round} */ round) {
  const key = JSON.stringify([round, isFinal(round)]);
  if (made?.key === key) return shareFile(made.file);
  try {
    made = { key, file: await scoredPicture(round) };
  } catch (error) {
    return notify(error.message);
  }
  shareFile(made.file);
}

/** For a round that is scored from its photo. */
export function shareButton(/** @type {Round} */ round) {
  const label = canShare(new File([""], "round.jpg", { type: "image/jpeg" })) ? "Share" : "Save the picture";
  return quietButton(label, () => share(round));
}
