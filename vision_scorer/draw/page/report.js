// Enlarges a round's picture, and plays the video from any time that the report gives.

/** @type {(selector: string, within?: ParentNode) => any} */
const $ = (selector, within = document) => within.querySelector(selector);
const [viewer, video] = [$("#viewer"), $("video")];

/** @type {(picture: HTMLImageElement | null, link: HTMLAnchorElement | null) => void} Shows one or the other. */
function view(picture, link) {
  const caption = $("span", viewer);
  [$("img", viewer).hidden, video.hidden] = [!picture, !link];
  caption.textContent = link ? `${link.dataset.file} at ${link.textContent}` : "";
  video.onerror = video.onloadedmetadata = () => {
    if (video.videoWidth) return video.play().catch(() => {}); // refused only until Play is pressed
    video.hidden = true;
    caption.textContent = `This browser cannot find or play ${link?.dataset.file}. Open it in a video player, at ${link?.textContent}.`;
  };
  if (link) video.src = link.href;
  else $("img", viewer).src = picture.src;
  viewer.showModal();
}

document.onclick = (event) => {
  const target = /** @type {HTMLAnchorElement} */ (event.target);
  if (target.matches("a.moment") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    view(null, target);
  } else if (target.closest("button.picture")) view($("img", target.closest("button")), null);
};
viewer.onclose = () => video.pause();
$("button", viewer).onclick = () => viewer.close();
