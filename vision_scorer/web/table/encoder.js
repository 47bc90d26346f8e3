// Encoding a camera's frames, and packing them as the IVF files that the scorer takes.

const BITS_PER_S = 2_000_000; // asked of the encoder, which may give more
const FPS = 15;
const MOST_QUEUED = 3; // frames in an encoder that cannot keep up; later ones are skipped
const MOST_UNANSWERED = 45; // frames given to an encoder that has made nothing of them, and never will
const LONG_SIDE_PX = 1280;
const [FILE_HEADER_BYTES, FRAME_HEADER_BYTES] = [32, 12];

/** The best first. Phones encode H.264 in hardware, and its baseline profile holds no frame back. */
export const CODECS = [
  { fourcc: "H264", config: { codec: "avc1.42E028", avc: { format: /** @type {const} */ ("annexb") } } },
  { fourcc: "VP80", config: { codec: "vp8" } },
];

export const canEncode = () =>
  "VideoEncoder" in globalThis && "requestVideoFrameCallback" in HTMLVideoElement.prototype;

/** The even width and height at which a video's picture is sent. @returns {Point} */
export function sizeToSend(/** @type {HTMLVideoElement} */ { videoWidth, videoHeight }) {
  const scale = Math.min(1, LONG_SIDE_PX / Math.max(videoWidth, videoHeight));
  return [videoWidth, videoHeight].map((side) => Math.round(side * scale) & ~1);
}

/** A run of frames of one size, which starts with a key frame. `frames` holds those that are yet to be sent. */
export class Encoding {
  /**
   * @param {(typeof CODECS)[number]} codec
   * @param {Point} size
   * @param {number} startS the first frame's time
   * @param {(bits: number) => void} onoutput hears of each encoded frame
   */
  constructor(codec, size, startS, onoutput) {
    const [width, height] = size;
    this.fourcc = codec.fourcc;
    this.size = size;
    this.startS = startS;
    this.inputCount = 0;
    this.hasOutput = false;
    /** @type {{timeS: number, bytes: Uint8Array<ArrayBuffer>}[]} */
    this.frames = [];
    this.canvas = Object.assign(document.createElement("canvas"), { width, height });
    const output = (/** @type {EncodedVideoChunk} */ chunk) => {
      const bytes = new Uint8Array(chunk.byteLength);
      chunk.copyTo(bytes);
      if (!bytes.length) return;
      this.frames.push({ timeS: startS + chunk.timestamp / 1e6, bytes });
      this.hasOutput = true;
      onoutput(8 * bytes.length);
    };
    this.encoder = new VideoEncoder({ output, error: () => {} }); // an error closes it, which `hasFailed` shows
    // Some versions of Safari give nothing in real time unless they are told both rates.
    const rates = { bitrate: BITS_PER_S, framerate: FPS };
    this.encoder.configure({ ...codec.config, ...rates, width, height, latencyMode: "realtime" });
  }

  get hasFailed() {
    return this.encoder.state === "closed" || (!this.hasOutput && this.inputCount > MOST_UNANSWERED);
  }

  /** Encode the frame on show. It is drawn first, as a camera's own pixels lie as its sensor does. */
  add(/** @type {HTMLVideoElement} */ video, /** @type {number} */ timeS) {
    const keyFrame = this.inputCount++ === 0;
    if (this.encoder.encodeQueueSize >= MOST_QUEUED) return;
    this.canvas.getContext("2d", { alpha: false }).drawImage(video, 0, 0, this.canvas.width, this.canvas.height);
    const frame = new VideoFrame(this.canvas, { timestamp: Math.round(1e6 * (timeS - this.startS)) });
    this.encoder.encode(frame, { keyFrame });
    frame.close();
  }

  /** The first `count` frames as an IVF file, with their times in milliseconds. */
  ivf(/** @type {number} */ count) {
    const header = new DataView(new ArrayBuffer(FILE_HEADER_BYTES));
    new TextEncoder().encodeInto(`DKIF\0\0\0\0${this.fourcc}`, new Uint8Array(header.buffer));
    header.setUint16(6, FILE_HEADER_BYTES, true);
    header.setUint16(12, this.size[0], true);
    header.setUint16(14, this.size[1], true);
    header.setUint32(16, 1000, true);
    header.setUint32(20, 1, true);
    header.setUint32(24, count, true);
    const frames = this.frames.slice(0, count).flatMap(({ timeS, bytes }) => {
      const frameHeader = new DataView(new ArrayBuffer(FRAME_HEADER_BYTES));
      frameHeader.setUint32(0, bytes.length, true);
      frameHeader.setBigUint64(4, BigInt(Math.round(1000 * timeS)), true);
      return [frameHeader, bytes];
    });
    return new Blob([header, ...frames]);
  }

  close() {
    if (this.encoder.state !== "closed") this.encoder.close();
    this.canvas.width = 0; // Safari limits the memory of all canvases, and is slow to free it
  }
}
