// The script that starts a page. It puts the page under the service worker, and only then loads the page's styles
// and modules, so that all of them are of one version and the runtime is downloaded once.
// After an uncaught error it shows recovery.js.
// It imports nothing at first, and its address holds its version, so no cache can pair it with another version's page.

globalThis.appStart = (() => {
  // web/old-browser.js has said why nothing more is downloaded.
  if (document.documentElement.hasAttribute("data-old-browser")) return document.getElementById("starting").remove();
  const { version, modules } = document.currentScript.dataset;
  const workerUrl = new URL("service-worker.js", location.href).href;
  const ANSWER_MS = 10_000; // a service worker that the browser has stopped never answers

  /** Ask a service worker one of its questions. Resolves to null if it does not answer. */
  const ask = (worker, question) =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = (event) => resolve(event.data);
      setTimeout(() => resolve(null), ANSWER_MS);
      worker.postMessage({ ask: question }, [port2]);
    });

  const nextEvent = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

  function reload() {
    // A host may serve this page at addresses that the service worker does not know, such as "index".
    history.replaceState(history.state, "", `./${location.hash}`);
    location.reload();
    return new Promise(() => {}); // nothing more of this version may load
  }

  /** Resolves to the registration once it serves this page. Rejects where the browser or the host will not. */
  async function control() {
    const workers = navigator.serviceWorker;
    // A copy of the app in a parent folder may be the controller.
    const isControlled = () => workers.controller?.scriptURL === workerUrl;
    const registration = isControlled()
      ? await workers.getRegistration()
      : await workers.register(workerUrl, { updateViaCache: "none" });
    const worker = registration.active ?? registration.waiting ?? registration.installing;
    while (worker.state !== "activated") {
      if (worker.state === "redundant") throw Object.assign(new Error("Not installed"), { reason: "download" });
      await nextEvent(worker, "statechange");
    }
    const reloadIfReplaced = async () => {
      const served = await ask(registration.active, "claim");
      if (served && served !== version) await reload();
      return served;
    };
    if (!isControlled()) {
      const controlled = nextEvent(workers, "controllerchange");
      if (!(await reloadIfReplaced())) throw new Error("No answer");
      await controlled;
    } else await reloadIfReplaced();
    workers.addEventListener("controllerchange", reloadIfReplaced);
    return registration;
  }

  /** With no service worker: when the host has a new version, replace the HTTP cache's copies of the last. */
  async function refreshHttpCache() {
    const key = `crokinole version ${workerUrl}`;
    const hosted = await (await fetch("version.json", { cache: "no-store" })).json();
    const last = localStorage.getItem(key) ?? version;
    if (last !== hosted.version)
      await Promise.all(hosted.paths.map(async (path) => (await fetch(path, { cache: "reload" })).blob()));
    localStorage.setItem(key, hosted.version);
    if (last !== hosted.version && version !== hosted.version) await reload();
  }

  /** Resolves to `{registration}`, or to `{unavailable}`: "insecure", "download" or "browser". */
  async function prepare() {
    try {
      return { registration: await control() };
    } catch (error) {
      await refreshHttpCache().catch(() => {}); // with no host or no storage, the cached copy is all there is
      return { unavailable: isSecureContext ? (error.reason ?? "browser") : "insecure" };
    }
  }

  async function loadPage() {
    await Promise.all(
      [...document.querySelectorAll("link[data-href]")].map((link) => {
        link.setAttribute("href", link.getAttribute("data-href"));
        return Promise.race([nextEvent(link, "load"), nextEvent(link, "error")]);
      }),
    );
    for (const path of modules.split(" ")) await import(new URL(path, location.href).href);
  }

  const offerRecovery = () => import(new URL("recovery.js", location.href).href).catch(() => {});
  addEventListener("error", ({ error }) => error && offerRecovery());
  addEventListener("unhandledrejection", offerRecovery);

  const prepared = prepare();
  prepared.then(loadPage).then(
    () => document.getElementById("starting").remove(),
    (error) => {
      document.getElementById("starting").textContent = "The app could not load. Check the connection, and reload.";
      throw error;
    },
  );
  return { version, prepared, ask };
})();
