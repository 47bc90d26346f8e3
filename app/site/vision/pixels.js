// Two of the scorer's busiest OpenCV calls, as loops over NumPy's own memory. They do so little to each number that
// copying to OpenCV's heap, or NumPy's own passes without SIMD, would take several times as long.

const HORIZON = 2 ** -23; // OpenCV maps a point with a smaller homogeneous scale to the origin
const TYPES = { B: Uint8Array, f: Float32Array, d: Float64Array }; // by NumPy's character codes

/** The loops, given Python's heap. Each has `count` numbers of one `type` to write at the address `to`. */
export function pixelLoops(heap) {
  const array = (type, address, count) => new TYPES[type](heap(0, 0).buffer, address, count);
  return {
    /** Replace 8-bit levels with their entries in a table. */
    lookUp(type, count, to, from, tableAt) {
      const [out, levels, table] = [array(type, to, count), heap(from, count), array(type, tableAt, 256)];
      for (let at = 0; at < count; at++) out[at] = table[levels[at]];
    },

    /** Apply a homography to the points there. */
    project(type, count, to, a, b, c, d, e, f, g, h, i) {
      const xy = array(type, to, count);
      for (let at = 0; at < count; at += 2) {
        const x = xy[at], y = xy[at + 1];
        const scale = g * x + h * y + i;
        const shows = Math.abs(scale) > HORIZON;
        xy[at] = shows ? (a * x + b * y + c) / scale : 0;
        xy[at + 1] = shows ? (d * x + e * y + f) / scale : 0;
      }
    },
  };
}
