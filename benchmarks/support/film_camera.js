// Runs before the app's own scripts, to pace a film's frames and to note what the worker does with them.
// `options` is a `Pacing` with the film's `frames`, `width`, `height` and `fps`.
(options) => {
  const { frames, width, height, fps } = options;
  const FRAME_BYTES = 1.5 * width * height;
  const FRAME_HEADER = "FRAME\n".length;
  const film = (window.film = { sent: [], shots: [], busyMs: [], next: 0, file: null });
  const numberOf = (pixels) => 256 * pixels[width + 1] + pixels[width + 2];
  let inHand = null; // the frame that the worker has

  window.Worker = class extends Worker {
    postMessage(request, ...rest) {
      if ("frame" in request) {
        inHand = { id: request.id, sentMs: performance.now() };
        inHand.done = new Promise((resolve) => (inHand.resolve = resolve));
        if (request.frame) film.sent.push([numberOf(request.frame.pixels), request.frame.timeS, inHand.sentMs / 1000]);
      }
      super.postMessage(request, ...rest);
    }

    set onmessage(receive) {
      super.onmessage = async (event) => {
        const frame = event.data.id && event.data.id === inHand?.id ? inHand : null;
        if (!frame) return receive(event);
        const busyMs = performance.now() - frame.sentMs;
        film.busyMs.push(busyMs);
        if (options.speed < 1) await new Promise((resolve) => setTimeout(resolve, busyMs / options.speed - busyMs));
        inHand = null;
        receive(event);
        for (const [name, data] of event.data.events ?? [])
          if (name === "shot") film.shots.push([data.time_s, performance.now() / 1000]);
        frame.resolve();
      };
    }
  };

  let reader;
  let record = new Uint8Array(FRAME_HEADER + FRAME_BYTES); // used again, so that no garbage counts as the app's

  async function fromFile(number) {
    if (number === 0) reader = film.file.slice(-frames * record.length).stream().getReader({ mode: "byob" });
    record = (await reader.read(record, { min: record.length })).value;
    return record.subarray(FRAME_HEADER);
  }

  if (options.source === "canvas") delete window.MediaStreamTrackProcessor;
  if (options.source !== "lockstep") return;
  // A camera drops frames on a busy machine, so its track is given the same file's, each when the worker is free.
  window.MediaStreamTrackProcessor = function () {
    async function pull(stream) {
      while (inHand) await inHand.done;
      const pixels = await fromFile(film.next % frames);
      const timestamp = Math.round((1e6 * film.next++) / fps);
      const colorSpace = { matrix: "smpte170m", fullRange: false };
      stream.enqueue(new VideoFrame(pixels, { format: "I420", codedWidth: width, codedHeight: height, timestamp, colorSpace }));
    }
    this.readable = new ReadableStream({ pull }, { highWaterMark: 0 });
  };
};
