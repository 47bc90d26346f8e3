// Changes that the scorer has not answered yet, stored so that they outlast the page.
//
// Each belongs to one tab, which alone shows and sends it. A tab that closes gives its changes up; one that is
// killed or frozen fails to answer a roll call. Web Locks would be simpler, but plain HTTP does not have them.

import { isDurable, newId, recall, recallAll, remember, STORAGE_NAME } from "./storage.js";

const ROLL_CALL_MS = 1000; // how long a tab has to answer
const CLAIM_MS = 250; // for one tab's write to reach the others, so that the last claim is the only one

export const tab = newId();
const channel = new BroadcastChannel(`${STORAGE_NAME}outbox`);
channel.addEventListener("message", ({ data }) => data.isRollCall && channel.postMessage({ tab }));
let claimsSettled = Promise.resolve();

const keyOf = (/** @type {Change} */ item) => `outbox.${item.id}`;
/** @returns {Change[]} */
const everyItem = () => recallAll("outbox.").sort((one, other) => one.order - other.order);
export const pause = (/** @type {number} */ delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));

/** This tab's changes, oldest first. */
export const outbox = () => everyItem().filter((item) => item.tab === tab);

/** Whether closing the page would lose a change, because the browser refused to store it. */
export const isOutboxVolatile = () => outbox().some((item) => !isDurable(keyOf(item)));

export function addItem(/** @type {Omit<Change, "id" | "tab" | "order">} */ change) {
  const order = Math.max(Date.now(), (everyItem().at(-1)?.order ?? 0) + 1);
  const item = { ...change, id: newId(), tab, order };
  remember(keyOf(item), item);
  return item;
}

function updateItem(/** @type {Change} */ item, changes) {
  const stored = recall(keyOf(item));
  if (stored) remember(keyOf(item), { ...stored, ...changes });
}

export const removeItem = (/** @type {Change} */ item) => remember(keyOf(item), null);

/** The change to send next, once no other tab can be claiming it. */
export async function nextItem() {
  await claimsSettled;
  return outbox()[0];
}

/** The other tabs that own any of `owned`, and do not answer a roll call: they are closed or frozen. */
export async function silentTabs(/** @type {{tab?: string}[]} */ owned) {
  const silent = new Set(owned.map((each) => each.tab).filter((owner) => owner !== tab));
  const hear = ({ data }) => silent.delete(data.tab);
  channel.addEventListener("message", hear);
  if (silent.size) channel.postMessage({ isRollCall: true });
  await pause(ROLL_CALL_MS);
  channel.removeEventListener("message", hear);
  return silent;
}

/** Take over the changes of tabs that are gone, from now on. `onclaim` is called whenever there are some. */
export function claimAbandoned(onclaim) {
  const claim = (isAbandoned) => {
    const items = everyItem().filter(isAbandoned);
    if (!items.length) return;
    for (const item of items) updateItem(item, { tab });
    claimsSettled = pause(CLAIM_MS);
    onclaim();
  };
  const claimReleased = () => claim((item) => !item.tab);

  async function rollCalls() {
    for (;;) {
      const silent = await silentTabs(everyItem());
      claim((item) => silent.has(item.tab));
    }
  }

  addEventListener("pagehide", () => {
    for (const item of outbox()) updateItem(item, { tab: null });
  });
  addEventListener("pageshow", claimReleased);
  claimReleased();
  rollCalls();
}
