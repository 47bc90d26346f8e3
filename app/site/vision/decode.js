// The browser decodes a photo, upright and in or near sRGB. Python then asks for its pixels at the sizes it needs.

import { newJpegs } from "../matches.js";
import exifr from "../runtime/exifr.js";
import { imageDimensionsFromData } from "../runtime/image-dimensions/index.js";

const MAX_FILE_BYTES = 100e6;
const MAX_PIXELS = 110e6; // a 108-megapixel phone's. A decoded photo takes four bytes a pixel
const STRIP_PIXELS = 5e5; // read at a time: iOS refuses a large canvas, and a small one takes less memory
const NEARLY_HALF = 0.2; // in octaves: a level this much too coarse is as sharp as a shrunken finer one
const TAGS = { ifd0: ["Orientation"], exif: ["FocalLengthIn35mmFormat"], gps: false, icc: true };
const ICC_SEGMENT = 0xe2;
const START_OF_SCAN = 0xda;
const END_OF_IMAGE = 0xd9;

const refusal = (code, message) => Object.assign(new Error(message), { code });

/** Where a JPEG's first scan starts, and the [start, end] of its colour profile's segments. Null for other files. */
function jpegLayout(bytes) {
  if (bytes[0] !== 0xff || bytes[1] !== 0xd8) return null;
  const profile = [];
  let at = 2;
  while (at < bytes.length && bytes[at + 1] !== START_OF_SCAN) {
    const isSegment = bytes[at] === 0xff && bytes[at + 1] !== 0xff;
    const end = at + (isSegment ? 2 + 256 * bytes[at + 2] + bytes[at + 3] : 1);
    if (isSegment && bytes[at + 1] === ICC_SEGMENT) profile.push([at, end]);
    at = end;
  }
  return { scanAt: at, profile };
}

function withoutProfile(file, { profile }) {
  const cuts = [[0, 0], ...profile, [file.size]];
  return new Blob(cuts.slice(1).map(([start], index) => file.slice(cuts[index][1], start)), { type: "image/jpeg" });
}

/** Some browsers decode the first part of a JPEG that was cut short, and leave the rest blank. */
function isCutShort(bytes, { scanAt }) {
  for (let end = bytes.length; (end = bytes.lastIndexOf(END_OF_IMAGE, end - 1)) > scanAt; ) {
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
  const jpeg = jpegLayout(bytes);
  if (jpeg && isCutShort(bytes, jpeg)) throw refusal("unreadable", "That photo is cut short. Copy or take it again.");
  const tags = await exifr.parse(bytes, { ...TAGS, translateValues: false }).catch(() => null); // the pixels suffice
  // Display P3 is taken for sRGB, as the command takes it: converting is slow, and changes no colour word.
  const source = jpeg && /Display P3/.test(tags?.ProfileDescription) ? withoutProfile(file, jpeg) : file;
  const bitmap = await createImageBitmap(source).catch(() => Promise.reject(undecodable(header?.type)));
  const pyramid = new Pyramid(Object.assign(bitmap, { mayBeTransparent: header?.type !== "jpeg" }));
  return {
    name: file.name || "photo",
    bytes,
    width: bitmap.width,
    height: bitmap.height,
    focalMm: Number(tags?.FocalLengthIn35mmFormat) || 0,
    isJpeg: Boolean(jpeg),
    orientation: Number(tags?.Orientation) || 1,
    read: (scale, rgb) => pyramid.read(scale, rgb),
    encode(key, left, top, width, height, columns, rows, quality) {
      newJpegs.set(key, pyramid.encode([left, top, width, height], columns, rows, quality));
    },
    close: () => pyramid.close(),
  };
}

/** Start on the JPEG of RGB pixels. They are read before this returns. */
export function encodeRgb(key, rgb, width, height, quality) {
  const [image, canvas] = [new ImageData(width, height), new OffscreenCanvas(width, height)];
  addAlpha(rgb, image.data);
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  newJpegs.set(key, jpegOf(canvas, quality));
}

/** The bytes of a JPEG of a canvas, which is then freed. `quality` is out of 100. */
async function jpegOf(canvas, quality) {
  const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: quality / 100 });
  free(canvas);
  return new Uint8Array(await blob.arrayBuffer());
}

/** A canvas with the `box` (left, top, width, height) of a picture on it, interpolated linearly. */
function drawn(source, [left, top, boxWidth, boxHeight], width, height) {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (source.mayBeTransparent) {
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
  }
  context.drawImage(source, left, top, boxWidth, boxHeight, 0, 0, width, height);
  return context.canvas;
}

const free = (canvas) => (canvas.width = 0);

/** A decoded photo at full size and at halves of it. Linear interpolation halves by exact averaging. */
class Pyramid {
  #levels;

  constructor(bitmap) {
    this.#levels = new Map([[1, bitmap]]);
  }

  /** The picture with `scale`, a power of two, of its pixels across each of the copy's. */
  #level(scale) {
    if (!this.#levels.has(scale)) {
      const finer = this.#level(scale / 2);
      const [width, height] = [finer.width >> 1, finer.height >> 1];
      this.#levels.set(scale, drawn(finer, [0, 0, 2 * width, 2 * height], width, height));
    }
    return this.#levels.get(scale);
  }

  /** Fill `rgb` with the pixels at a scale. */
  read(scale, rgb) {
    const level = this.#level(scale);
    const { width, height } = level;
    const stripRows = Math.ceil(STRIP_PIXELS / width);
    for (let top = 0; top < height; top += stripRows) {
      const rows = Math.min(stripRows, height - top);
      const canvas = scale === 1 ? drawn(level, [0, top, width, rows], width, rows) : level;
      const { data } = canvas.getContext("2d").getImageData(0, scale === 1 ? 0 : top, width, rows);
      dropAlpha(data, rgb.subarray(3 * width * top));
      if (scale === 1) free(canvas);
    }
  }

  /** The bytes of a JPEG of a `box` in full-size pixels, reduced to at most a size. `quality` is out of 100. */
  encode(box, width, height, quality) {
    const scale = 2 ** Math.max(0, Math.floor(Math.log2(box[2] / width) + NEARLY_HALF));
    const part = box.map((each) => each / scale);
    const size = [width, height].map((side, axis) => Math.min(side, Math.ceil(part[2 + axis])));
    return jpegOf(drawn(this.#level(scale), part, ...size), quality);
  }

  close() {
    for (const [scale, level] of this.#levels) scale === 1 ? level.close() : free(level);
  }
}

function addAlpha(rgb, rgba) {
  for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
    rgba[to] = rgb[from];
    rgba[to + 1] = rgb[from + 1];
    rgba[to + 2] = rgb[from + 2];
    rgba[to + 3] = 255;
  }
}

/** Four pixels at a time where it can, as words, which is quicker. */
function dropAlpha(rgba, rgb) {
  const words = new Uint32Array(rgba.buffer);
  const out = new DataView(rgb.buffer, rgb.byteOffset);
  const whole = words.length & ~3;
  for (let from = 0, to = 0; from < whole; from += 4, to += 12) {
    out.setUint32(to, (words[from] & 0xffffff) | (words[from + 1] << 24), true);
    out.setUint32(to + 4, ((words[from + 1] >> 8) & 0xffff) | (words[from + 2] << 16), true);
    out.setUint32(to + 8, ((words[from + 2] >> 16) & 0xff) | (words[from + 3] << 8), true);
  }
  for (let pixel = whole; pixel < words.length; pixel++) rgb.set(rgba.subarray(4 * pixel, 4 * pixel + 3), 3 * pixel);
}
