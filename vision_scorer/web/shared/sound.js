// Sound that people have asked for: the clock's signals, and speech.

/** Call before making a sound. An iPhone's silent switch mutes a page unless it says that it plays media. */
export function playOnSilent() {
  if ("audioSession" in navigator) Object.assign(navigator.audioSession, { type: "playback" });
}
