// Speaking aloud, if wanted. Only a voice that is on this device is used: another would send the names away.

import { notify, redraw } from "../data/state.js";
import { recall, remember } from "../data/storage.js";
import { playOnSilent } from "../shared/sound.js";
import { button, icon } from "../shared/view.js";

const NO_VOICE = "This browser has no English voice of its own, so it cannot speak. The score is kept as usual.";

function localVoice() {
  const voices = globalThis.speechSynthesis?.getVoices() ?? [];
  const usable = voices.filter((voice) => voice.localService && voice.lang.startsWith("en"));
  const own = usable.filter((voice) => voice.lang.replace("_", "-") === navigator.language); // Android writes en_GB
  return [...own, ...usable].find((voice) => voice.default) ?? own[0] ?? usable[0];
}

const isOn = () => recall("speaks", false) && Boolean(localVoice());

export function say(/** @type {string} */ text) {
  if (!isOn() || document.hidden) return;
  const voice = localVoice();
  playOnSilent();
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang }));
}

/** Call in a tap. An iPhone speaks unprompted only once a tap has made it speak. */
export const allowSpeech = () => say("");

export function speechButton() {
  const toggle = () => {
    if (!localVoice()) return notify(NO_VOICE);
    remember("speaks", !isOn());
    speechSynthesis.cancel();
    say("Speaking the score.");
    redraw();
  };
  return button(icon("speaker"), toggle, { class: "quiet", "aria-label": "Speak the score", "aria-pressed": isOn() });
}

// A browser loads its voices when it is first asked for them.
globalThis.speechSynthesis?.addEventListener("voiceschanged", redraw);
localVoice();
