// What the pages do that a style sheet cannot. Every page can be read without it.

/** Draw a plotly figure in the place of its still picture, which stays if drawing fails. */
function animate(script, drawing) {
  const figure = script.closest("figure"), still = figure.querySelector(".enlarge");
  const stage = Object.assign(document.createElement("div"), { className: "moving", role: "group" });
  stage.ariaLabel = still.querySelector("img").alt;
  still.before(stage);
  Plotly.newPlot(stage, { ...drawing, config: { responsive: true, displayModeBar: false } })
    .then(() => (still.hidden = true), () => stage.remove());
}

/** Put a table in a box that scrolls sideways, and say so while columns are out of view. */
function scrollable(table) {
  const box = Object.assign(document.createElement("div"), { className: "scroller" });
  const cue = Object.assign(document.createElement("p"), { className: "cue", ariaHidden: "true" });
  table.before(cue, box);
  box.append(table);
  const update = () => {
    const edge = box.getBoundingClientRect().right + 1, wide = box.scrollWidth > box.clientWidth + 1;
    const cut = [...(table.rows[0]?.cells ?? [])].filter((cell) => cell.getBoundingClientRect().right > edge).length;
    cue.textContent = !wide ? "" : cut ? `${cut} more column${cut > 1 ? "s" : ""} →` : "← earlier columns";
    box.classList.toggle("wide", wide);
    box.classList.toggle("more", wide && cut > 0);
    box.tabIndex = wide ? 0 : -1;
  };
  box.addEventListener("scroll", update, { passive: true });
  const sizes = new ResizeObserver(() => requestAnimationFrame(update));
  [box, table].forEach((node) => sizes.observe(node));
}

/** Show a figure at a size that can be read, over the page, until the next click. */
function enlarge(event) {
  event.preventDefault();
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  const mark = document.querySelector("p.simulated")?.cloneNode(true) ?? "";
  dialog.append(close, event.currentTarget.querySelector("img").cloneNode(), mark);
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** Unfold the table that the address names, and whatever it lies in. */
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target?.matches("details")) return;
  for (let fold = target; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  // A claim's table of verdicts is read with the claim, which stands just above it.
  const claim = target.closest(".output")?.previousElementSibling?.querySelector("p.claim");
  (claim ?? target).scrollIntoView({ behavior: "instant" });
}

/** Scroll the list of chapters until the present one is in its middle, unless it is in view already. */
function showPresentPage() {
  const link = document.querySelector(".bd-links li.current > a[href='#']");
  const list = link?.closest(".bd-sidebar-primary");
  if (!list) return;
  const top = link.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (top < 0 || top > list.clientHeight - 80) list.scrollTop += top - list.clientHeight / 2;
}

/** Let people search with questions, and put first the pages that have the words in their titles. */
function tuneSearch() {
  stopwords.push("my", "i", "me", "how", "do", "does", "can", "what", "why", "where", "which");
  DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = location.protocol !== "file:"; // excerpts have to be fetched
  const stemmer = new Stemmer();
  const stems = (text) =>
    splitQuery(text.toLowerCase()).filter((word) => !stopwords.includes(word)).map((word) => stemmer.stemWord(word));
  Scorer.score = ([, title, , isObject, score]) => {
    const asked = stems(new URLSearchParams(location.search).get("q") ?? "");
    return score + (isObject ? 0 : 10 * asked.filter((stem) => stems(title).includes(stem)).length);
  };
}

addEventListener("click", ({ target }) => {
  target.closest("#pst-secondary-sidebar-modal a")?.closest("dialog").close();
  if (target.closest(".primary-toggle")) requestAnimationFrame(showPresentPage);
}, true);
addEventListener("hashchange", reveal);
document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("article table:not(.option-list)").forEach(scrollable);
  document.querySelectorAll("a.enlarge").forEach((link) => link.addEventListener("click", enlarge));
  if (window.Scorer) tuneSearch();
});
addEventListener("load", async () => {
  showPresentPage();
  await window.MathJax?.startup?.promise;
  reveal();
});
