// The phone page: which screen each address shows.

import { extras } from "./backend.js";
import { captureScreen, photoBanners, syncDevices, watchForPhotos } from "./capture/upload.js";
import { unwatchClock } from "./club/clock.js";
import { clubScreen } from "./club/club.js";
import { matchOf, refreshAll, roundOf } from "./data/cache.js";
import { start } from "./data/start.js";
import { redraw, state } from "./data/state.js";
import { noteScannedCode } from "./data/table-code.js";
import { backUpButton } from "./home/backup.js";
import { conflictsScreen } from "./home/conflicts.js";
import { homeScreen } from "./home/home.js";
import { matchesScreen, quickScoresScreen } from "./home/lists.js";
import { endScreen } from "./match/ending.js";
import { eventContext } from "./match/event-match.js";
import { matchScreen } from "./match/match.js";
import { statisticsScreen } from "./match/statistics.js";
import { overviewScreen } from "./practice/overview.js";
import { shootingScreen } from "./practice/shooting.js";
import { closeEditor } from "./round/disc-editor.js";
import { roundScreen } from "./round/round.js";
import { sideNamesScreen } from "./round/side-names.js";
import { typeScreen } from "./round/typed.js";
import { setupScreen } from "./setup/setup.js";
import { dropDraft } from "./shared/draft.js";
import { unready } from "./shared/frame.js";
import { recordHistory } from "./shared/navigation.js";
import { notices } from "./shared/notices.js";
import { h, patch } from "./shared/view.js";
import { standingsScreen } from "./standings/standings.js";
import { tableOnlyScreen, tableScreen } from "./table/table.js";
import { announceTwenty } from "./watch/announcements.js";
import { watchingBanner } from "./watch/banner.js";
import { syncWatching } from "./watch/camera.js";
import { watchScreen } from "./watch/watch.js";

function currentScreen(steps) {
  const [place, matchId, part, partId, mode] = steps;
  if (place === "club") return clubScreen(...steps.slice(1));
  if (place === "table" && part) return tableScreen(...steps.slice(1));
  if (place === "watch") return watchScreen(matchId, part);
  if (place === "practice") return steps[1] ? shootingScreen(steps[1]) : overviewScreen();
  if (place === "new") return setupScreen();
  if (place === "standings") return standingsScreen();
  if (place === "matches") return matchesScreen();
  if (place === "conflicts") return conflictsScreen();
  if (place === "quick") return quickScoresScreen();
  if (place !== "match" || !matchId) return homeScreen();
  const match = matchId === "quick" ? null : matchOf(matchId);
  if (match !== null && unready(match)) return unready(match);
  if (part === "round" && partId) {
    const round = roundOf(matchId, partId);
    if (unready(round)) return unready(round);
    if (mode === "type" && match) return typeScreen(round, match);
    return mode === "names" && !match ? sideNamesScreen(round) : roundScreen(round, match);
  }
  if (!match) return homeScreen();
  if (part === "statistics") return statisticsScreen(match);
  if (part === "edit") return setupScreen(match);
  return (part === "end" && endScreen(match, partId)) || matchScreen(match);
}

noteScannedCode();
recordHistory();
addEventListener("hashchange", () => {
  closeEditor();
  dropDraft();
  redraw();
  scrollTo(0, 0);
  document.querySelector("h1").focus({ preventScroll: true });
});

function draw() {
  const focused = document.activeElement;
  const wasInDock = focused?.closest(".dock");
  const banners = h("div", { class: "banners" }, extras.banners(backUpButton()), photoBanners());
  const steps = location.hash
    .split("/")
    .slice(1)
    .map((step) => step.replace(/[^\w-]/g, ""));
  unwatchClock();
  // The room's clock gives its signals on every screen of an event's match.
  if (state.matches.has(steps[1])) eventContext(state.matches.get(steps[1]));
  const shown = [
    notices(),
    banners,
    watchingBanner(steps),
    ...(tableOnlyScreen(...steps) ?? captureScreen() ?? currentScreen(steps)),
  ];
  patch(document.getElementById("app"), shown);
  syncDevices();
  syncWatching();
  if (wasInDock && !focused.isConnected) document.querySelector("footer")?.focus({ preventScroll: true });
}

start(draw, { sunk: announceTwenty, practice: refreshAll });
watchForPhotos();
