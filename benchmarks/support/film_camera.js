// Runs before the app's own scripts, to pace a film's frames and to note what the worker does with them.
// `options` is a `Pacing` with the film's `frames`, `width`, `height` and `fps`.
(options) => {
  const { frames, width, height, fps } = options;
  const LOOKAHEAD = 240; // frames held for a slow worker. Later ones are taken when the film comes round again
  const FRAME_BYTES = 1.5 * width * height;
  const FRAME_HEADER = "FRAME\n".length;
  const film = (window.film = { sent: [], shots: [], busyMs: [], next: 0, file: null });
  const numberOf = (pixels) => 256 * pixels[width + 1] + pixels[width + 2];
  const turn = () => new Promise((resolve) => setTimeout(resolve, 1));
  let inHand = null; // the frame that the worker has

  window.Worker = class extends Worker {
    postMessage(request, ...rest) {
      if (request.frame) {
        inHand = { id: request.id, sentMs: performance.now() };
        inHand.done = new Promise((resolve) => (inHand.resolve = resolve));
        film.sent.push([numberOf(request.frame.pixels), request.frame.timeS, inHand.sentMs / 1000]);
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

  /** Returns a function that resolves to the pixels of a frame, by its number, from the camera. */
  function fromCamera(readable) {
    const held = new Map();
    const write = async (frame) => {
      const pixels = new Uint8Array(frame.allocationSize());
      await frame.copyTo(pixels);
      frame.close();
      if ((numberOf(pixels) - (film.next % frames) + frames) % frames < LOOKAHEAD) held.set(numberOf(pixels), pixels);
    };
    readable.pipeTo(new WritableStream({ write }));
    return async (number) => {
      while (!held.has(number)) await turn();
      const pixels = held.get(number);
      held.delete(number);
      return pixels;
    };
  }

  let reader;
  let record = new Uint8Array(FRAME_HEADER + FRAME_BYTES); // used again, so that no garbage counts as the app's

  async function fromFile(number) {
    if (number === 0) reader = film.file.slice(-frames * record.length).stream().getReader({ mode: "byob" });
    record = (await reader.read(record, { min: record.length })).value;
    return record.subarray(FRAME_HEADER);
  }

  if (options.source === "canvas") delete window.MediaStreamTrackProcessor;
  if (!options.lockstep) return;
  const { MediaStreamTrackProcessor: Processor } = window;
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = () => open({ video: true }); // at the file's own rate
  window.MediaStreamTrackProcessor = function ({ track }) {
    const pixelsOf =
      options.source === "file" ? fromFile : fromCamera(new Processor({ track, maxBufferSize: 30 }).readable);
    async function pull(stream) {
      await inHand?.done;
      const pixels = await pixelsOf(film.next % frames);
      const timestamp = Math.round((1e6 * film.next++) / fps);
      const colorSpace = { matrix: "smpte170m", fullRange: false };
      stream.enqueue(new VideoFrame(pixels, { format: "I420", codedWidth: width, codedHeight: height, timestamp, colorSpace }));
    }
    this.readable = new ReadableStream({ pull }, { highWaterMark: 0 });
  };
};
