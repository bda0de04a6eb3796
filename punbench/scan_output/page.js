"use strict";

const filters = document.getElementById("filters");
const file = document.getElementById("file");
const tier = document.getElementById("tier");
const least = document.getElementById("least");
const total = document.querySelectorAll("article").length;

function show() {
  const from = Number(least.value);
  let shown = 0;
  for (const section of document.querySelectorAll("section")) {
    const isChosen = file.value === "" || file.value === section.dataset.file;
    const hits = section.querySelectorAll("article");
    let shownHere = 0;
    for (const hit of hits) {
      const isInTier = tier.value === "" || tier.value === hit.dataset.tier;
      hit.hidden = !isChosen || !isInTier || Number(hit.dataset.probability) < from;
      if (!hit.hidden) shownHere += 1;
    }
    section.hidden = !isChosen || (hits.length > 0 && shownHere === 0);
    shown += shownHere;
  }
  document.getElementById("least-shown").textContent = from.toFixed(2);

  // On paper, this line is all that tells of the filters.
  let count = `${total} ${total === 1 ? "hit" : "hits"}`;
  if (shown < total) count = `${shown} of ${count}`;
  if (tier.value) count += `, only the ${tier.value} ones`;
  if (from > 0) count += `, with a probability of ${from.toFixed(2)} or more`;
  document.getElementById("count").textContent = `${count}.`;
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", show);
  filters.addEventListener("submit", (event) => event.preventDefault());
  // A browser may fill in the last choices when the page is opened again.
  addEventListener("pageshow", show);
}
