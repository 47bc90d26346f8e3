// The browser decodes a photo, upright and in sRGB. Python then asks for its pixels at the sizes that it needs.

import exifr from "../runtime/exifr.js";
import { imageDimensionsFromData } from "../runtime/image-dimensions/index.js";

const MAX_FILE_BYTES = 100e6;
const MAX_PIXELS = 110e6; // a 108-megapixel phone's. A decoded photo takes four bytes a pixel
const STRIP_PIXELS = 2e6; // read at a time: iOS refuses a large canvas, and a small one takes less memory
const START_OF_SCAN = 0xda;
const END_OF_IMAGE = 0xd9;

const refusal = (code, message) => Object.assign(new Error(message), { code });

/** Some browsers decode the first part of a JPEG that was cut short, and leave the rest blank. */
function isCutShortJpeg(bytes) {
  if (bytes[0] !== 0xff || bytes[1] !== 0xd8) return false;
  let at = 2;
  while (at < bytes.length && bytes[at + 1] !== START_OF_SCAN) {
    at += bytes[at] !== 0xff || bytes[at + 1] === 0xff ? 1 : 2 + 256 * bytes[at + 2] + bytes[at + 3];
  }
  for (let end = bytes.length; (end = bytes.lastIndexOf(END_OF_IMAGE, end - 1)) > at; ) {
    if (bytes[end - 1] === 0xff) return false;
  }
  return true;
}

function undecodable(type) {
  const advice =
    type === "heic"
      ? "This browser cannot open HEIC photos. Take it with the camera here, or set your camera to save JPEG."
      : "This browser cannot open that file as a photo. Take it with the camera here, or choose a JPEG.";
  return refusal("unreadable", advice);
}

/** A file as a picture that Python can read. Throws an Error with a `code`. The caller closes it. */
export async function decode(file) {
  const tooLarge = refusal("too_large", "That photo is too large for a phone. Take it at a smaller size.");
  if (file.size > MAX_FILE_BYTES) throw tooLarge;
  const bytes = new Uint8Array(await file.arrayBuffer());
  const header = imageDimensionsFromData(bytes);
  if (header && header.width * header.height > MAX_PIXELS) throw tooLarge;
  if (isCutShortJpeg(bytes)) throw refusal("unreadable", "That photo is cut short. Copy or take it again.");
  const [bitmap, tags] = await Promise.all([
    createImageBitmap(file).catch(() => Promise.reject(undecodable(header?.type))),
    exifr.parse(bytes, ["FocalLengthIn35mmFormat"]).catch(() => null), // the pixels are good without it
  ]);
  return {
    name: file.name || "photo",
    bytes,
    width: bitmap.width,
    height: bitmap.height,
    focalMm: Number(tags?.FocalLengthIn35mmFormat) || 0,
    read: (scale, rgb) => readRgb(bitmap, scale, rgb),
    croppedJpeg: null,
    encode(left, top, width, height, columns, rows, quality) {
      this.croppedJpeg = encodeJpeg(bitmap, [left, top, width, height], [columns, rows], quality);
    },
    close: () => bitmap.close(),
  };
}

function canvasOf(width, height) {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "medium"; // averages whole blocks of pixels when halving repeatedly
  return context;
}

function draw(context, bitmap, box, width, height) {
  context.fillStyle = "white"; // behind a transparent picture
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, ...box, 0, 0, width, height);
}

/** Fill `rgb` with the picture, `scale` of its pixels across each of the copy's. */
function readRgb(bitmap, scale, rgb) {
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.floor(side / scale));
  const stripRows = Math.min(height, Math.ceil(STRIP_PIXELS / width));
  const context = canvasOf(width, stripRows);
  for (let top = 0, to = 0; top < height; top += stripRows) {
    const rows = Math.min(stripRows, height - top);
    draw(context, bitmap, [0, top * scale, width * scale, rows * scale], width, rows);
    const rgba = context.getImageData(0, 0, width, rows).data;
    for (let from = 0; from < rgba.length; from += 4, to += 3) {
      rgb[to] = rgba[from];
      rgb[to + 1] = rgba[from + 1];
      rgb[to + 2] = rgba[from + 2];
    }
  }
  context.canvas.width = 0; // frees its memory now
}

/** The bytes of a JPEG of the `box` (left, top, width, height), at another size. `quality` is out of 100. */
async function encodeJpeg(bitmap, box, [width, height], quality) {
  const context = canvasOf(width, height);
  draw(context, bitmap, box, width, height);
  const blob = await context.canvas.convertToBlob({ type: "image/jpeg", quality: quality / 100 });
  context.canvas.width = 0;
  return new Uint8Array(await blob.arrayBuffer());
}
