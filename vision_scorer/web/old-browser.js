// Tells people when their browser is too old. It is no module, and has only syntax that any browser can parse.
// With `data-on-error` it waits until the page fails: many televisions and OBS versions are older, and manage.

// biome-ignore lint/complexity/useArrowFunction: old browsers have no arrow functions
(function () {
  var OLDEST_CHROME = 112; // Pyodide's, as is Safari 16.4
  var chrome = /Chrome\/(\d+)/.exec(navigator.userAgent);
  // Safari's version is told by what came in 16.4, since an iPad and other browsers on iOS do not give it.
  var isOld =
    !("DecompressionStream" in window && "toSorted" in []) || (chrome !== null && Number(chrome[1]) < OLDEST_CHROME);
  var sentence = document.createElement("p");

  function show() {
    if (document.body) document.body.insertBefore(sentence, document.body.firstChild);
    else document.addEventListener("DOMContentLoaded", show);
  }

  if (!isOld) return;
  sentence.textContent =
    "This browser is too old for Crokinole: update it to iOS or Safari 16.4, Chrome 112, Firefox 115 or newer.";
  sentence.setAttribute("role", "alert");
  sentence.style.padding = "1em";
  document.documentElement.setAttribute("data-old-browser", "");
  if (document.querySelector("script[data-on-error]") && "noModule" in HTMLScriptElement.prototype) {
    addEventListener("error", show);
    addEventListener("unhandledrejection", show);
  } else show();
})();
