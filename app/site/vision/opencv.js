// OpenCV.js for the Python module `cv2`. It has a heap of its own, so arrays are copied in and out.

import createOpenCv from "../runtime/opencv.js";

/** `download` is the response with the WebAssembly. Returns a function of Python's heap that gives the calls. */
export async function loadOpenCv(download) {
  const compiled = await WebAssembly.compileStreaming(download);
  const cv = await new Promise((resolve, reject) => {
    const instantiateWasm = (imports, ready) => WebAssembly.instantiate(compiled, imports).then(ready, reject);
    createOpenCv({ instantiateWasm }).then(resolve, reject);
  });
  return (heap) => calls(cv, heap);
}

function calls(cv, heap) {
  const anchor = new cv.Point(-1, -1);
  const size = (width, height) => new cv.Size(width, height);
  const none = new cv.Mat();
  // Each writes to `out`. Arguments that are arrays arrive as Mats.
  const operations = {
    blur: (out, image, width, height, sigma) => cv.GaussianBlur(image, out, size(width, height), sigma),
    convert: (out, image, code) => cv.cvtColor(image, out, code),
    morph: (out, image, name, kernel, iterations) => cv[name](image, out, kernel, anchor, iterations),
    filter: (out, image, kernel, border) => cv.filter2D(image, out, -1, kernel, anchor, 0, border),
    label: (out, mask) => cv.connectedComponents(mask, out),
    remap: (out, image, map, method, border) => cv.remap(image, out, map, none, method, border),
    resize: (out, image, width, height, method) => cv.resize(image, out, size(width, height), 0, 0, method),
    box: (out, image, width, height) => cv.blur(image, out, size(width, height)),
    combine: (out, name, ...images) => cv[name](...images, out),
    scale: (out, image, alpha) => cv.convertScaleAbs(image, out, alpha, 0),
    slope: (out, image, depth, dx, dy) => cv.Sobel(image, out, depth, dx, dy),
    transform: (out, image, matrix) => cv.transform(image, out, matrix),
    weigh: (out, one, alpha, other, beta, gamma) => cv.addWeighted(one, alpha, other, beta, gamma, out),
    warp: (out, image, matrix, width, height, flags, border) =>
      cv.warpAffine(image, out, matrix, size(width, height), flags, border),
    circle(out, image, x, y, radius, level, thickness) {
      image.copyTo(out);
      cv.circle(out, new cv.Point(x, y), radius, new cv.Scalar(level), thickness);
    },
    polygon(out, image, corners, level) {
      const outlines = new cv.MatVector();
      outlines.push_back(corners);
      image.copyTo(out);
      cv.fillPoly(out, outlines, new cv.Scalar(level));
      outlines.delete();
    },
  };
  // Each writes to several Mats, whose sizes are not known beforehand.
  const searches = {
    components: (outs, mask) => cv.connectedComponentsWithStats(mask, ...outs),
    corners([corners], image, count, quality, spacing, mask) {
      // OpenCV.js has goodFeaturesToTrack only as this class.
      const [detector, found] = [new cv.GFTTDetector(count, quality, spacing), new cv.KeyPointVector()];
      detector.detect(image, found, mask);
      const points = Array.from({ length: found.size() }, (_, index) => found.get(index).pt);
      corners.create(points.length, 1, cv.CV_32FC2);
      corners.data32F.set(points.flatMap(({ x, y }) => [x, y]));
      for (const each of [detector, found]) each.delete();
    },
    flow: (outs, before, after, points, width, height, levels, ...criteria) =>
      cv.calcOpticalFlowPyrLK(before, after, points, ...outs, size(width, height), levels, new cv.TermCriteria(...criteria)),
    affine([matrix, inliers], from, to, ...options) {
      const found = cv.estimateAffine2D(from, to, inliers, cv.RANSAC, ...options);
      found.copyTo(matrix);
      found.delete();
    },
  };
  const explained = (act) => (...args) => {
    try {
      return act(...args);
    } catch (error) {
      throw typeof error === "number" ? new Error(cv.exceptionFromPtr(error).msg) : error;
    }
  };

  return {
    constant: (name) => cv[name],

    /** A Mat with a copy of the array at `address`, whose rows start `stride` bytes apart. The caller deletes it. */
    upload: explained((address, stride, rows, columns, depth, channels) => {
      const mat = new cv.Mat(rows, columns, cv[`CV_${depth}C${channels}`]);
      const { data } = mat;
      const length = data.length / rows;
      if (stride === length) data.set(heap(address, data.length));
      else for (let row = 0; row < rows; row++) data.set(heap(address + row * stride, length), row * length);
      return mat;
    }),

    /** Run an operation, and copy its output to the array at `address`. */
    run: explained((name, address, length, ...args) => {
      const out = new cv.Mat();
      try {
        const result = operations[name](out, ...args);
        if (out.data.length !== length) throw new Error(`OpenCV's ${name} gave an array of another size.`);
        heap(address, length).set(out.data);
        return result;
      } finally {
        out.delete();
      }
    }),

    /** Run a search. Returns the bytes of each of its `count` outputs. */
    search: explained((name, count, ...args) => {
      const outs = Array.from({ length: count }, () => new cv.Mat());
      try {
        searches[name](outs, ...args);
        return outs.map((out) => out.data.slice());
      } finally {
        for (const out of outs) out.delete();
      }
    }),

    ellipse: explained((points) => {
      const { center, size, angle } = cv.fitEllipseDirect(points);
      return [center.x, center.y, size.width, size.height, angle];
    }),
  };
}
