// The frames of a camera's stream, as a <video> element shows them.

/**
 * Call `onframe` as each frame comes on show, with the time at which it was taken, until `signal` aborts.
 * That time is by the camera's clock, which starts anywhere and may stand still while a phone sleeps.
 * @param {HTMLVideoElement} video @param {(cameraS: number) => void} onframe @param {AbortSignal} signal
 */
export function onEachFrame(video, onframe, signal) {
  video.requestVideoFrameCallback((_, { captureTime, presentationTime }) => {
    if (signal.aborted) return;
    onEachFrame(video, onframe, signal);
    if (video.videoWidth > 1) onframe((captureTime || presentationTime) / 1000);
  });
}
