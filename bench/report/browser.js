"use strict";

// Only this many texts are drawn at a time, which keeps the page quick with any number loaded.
const PAGE = 50;
const RIGHT = "r", ANY_ERROR = "errors";

const byId = (id) => document.getElementById(id);
const { kinds, corpora } = JSON.parse(byId("data").textContent);
const number = (value) => value.toLocaleString("en");
let matches = [];

// Strings become text nodes, so nothing in the data is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Keeps the choice if it is still on offer.
function offer(select, options, fallback = options[0][0]) {
  const chosen = options.some(([value]) => value === select.value) && select.length ? select.value : fallback;
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  select.value = chosen;
}

// Ignores case, accents and the spaces around punctuation: "don’t" finds the tokens don ' t.
function searchable(text) {
  const bare = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").replace(/ ?(\p{P}) ?/gu, "$1").trim();
}

function contains(text, query) {
  text.searchable ??= [text.tokens.join(" "), text.id, ...text.alternatives].map(searchable).join("\n");
  return text.searchable.includes(query);
}

const chosenCorpora = () => corpora.filter((corpus) => ["", corpus.name].includes(byId("corpus").value));
const chosenLine = (corpus, id) => corpus.lines.find((line) => line.name === byId(id).value);
const differ = (one, other) => one.length !== other.length || one.some((index, at) => index !== other[at]);

function offerLocators() {
  const lines = chosenCorpora().flatMap((corpus) => corpus.lines);
  const options = [...new Set(lines.map((line) => line.name))].map((name) => [name, name]);
  offer(byId("locator"), options, lines.find((line) => line.ours)?.name);
  offer(byId("rival"), [["", "No comparison"], ...options.filter(([name]) => name !== byId("locator").value)]);
}

// The texts that pass every filter but the kind and the offensive flag, and the corpora that lack a locator.
function candidates() {
  const query = searchable(byId("search").value), found = [], unscored = [];
  for (const corpus of chosenCorpora()) {
    const lines = (byId("rival").value ? ["locator", "rival"] : ["locator"]).map((id) => chosenLine(corpus, id));
    if (lines.includes(undefined)) {
      unscored.push(corpus.name);
      continue;
    }
    const [line, rival] = lines;
    corpus.texts.forEach((text, at) => {
      if (rival && !differ(line.claimed[at], rival.claimed[at])) return;
      if (!query || contains(text, query)) found.push({ corpus, text, at, lines, kind: line.kinds[at] });
    });
  }
  return { found, unscored };
}

const isOfKind = (wanted) => ({ kind }) => !wanted || (wanted === ANY_ERROR ? kind !== RIGHT : kind === wanted);
const isShown = ({ text }) => !text.offensive || byId("offensive").checked;

function offerKinds(found) {
  const names = [["", "all texts"], [ANY_ERROR, "any error"], ...Object.entries(kinds)];
  offer(byId("kind"), names.map(([kind, name]) => [kind, `${name} (${number(found.filter(isOfKind(kind)).length)})`]));
}

function words(text, indices) {
  return indices.map((index) => text.tokens[index] ?? "a word that is not in the text").join(" ");
}

function verdict({ text, at }, line) {
  const kind = line.kinds[at], right = kind === RIGHT;
  const outcome = element("b", { className: right ? "right" : "wrong" }, `${right ? "✓" : "✗"} ${kinds[kind]}`);
  const chose = words(text, line.claimed[at]) || "nothing";
  return element("p", { className: "verdict" }, outcome, " ", element("bdi", {}, line.name), ": ", element("bdi", {}, chose));
}

function sentence({ corpus, text, at }, line) {
  const node = element("p", { className: "sentence", lang: corpus.language, dir: "auto" });
  const gold = new Set(text.gold), claimed = new Set(line.claimed[at]);
  text.tokens.forEach((token, index) => {
    const className = [gold.has(index) && "gold", claimed.has(index) && "claimed"].filter(Boolean).join(" ");
    node.append(index ? " " : "", className ? element("span", { className }, token) : token);
  });
  return node;
}

function everyLocator(match) {
  const { lines } = match.corpus, right = lines.filter((line) => line.kinds[match.at] === RIGHT).length;
  const details = element("details", { className: "quiet" }, element("summary", {}, `${right} of ${lines.length} locators right`));
  details.addEventListener("toggle", () => details.append(...lines.map((line) => verdict(match, line))), { once: true });
  return details;
}

function entry(match) {
  const { corpus, text, lines } = match;
  const facts = [
    corpus.name,
    text.id,
    text.gold.length ? `pun: ${words(text, text.gold)}` : "no pun",
    text.alternatives.length && `plays on: ${text.alternatives.join(", ")}`,
    text.offensive && "flagged as offensive",
  ];
  return element(
    "li",
    { tabIndex: -1 },
    element("p", { className: "facts quiet" }, facts.filter(Boolean).join(" · ")),
    ...lines.map((line) => element("div", { className: "reading" }, sentence(match, line), verdict(match, line))),
    everyLocator(match),
  );
}

function drawMore() {
  const list = byId("texts"), added = matches.slice(list.children.length, list.children.length + PAGE).map(entry);
  list.append(...added);
  byId("more").hidden = list.children.length === matches.length;
  byId("more").textContent = `Show more (${number(matches.length - list.children.length)} left)`;
  return added[0];
}

function update() {
  offerLocators();
  const { found, unscored } = candidates();
  offerKinds(found.filter(isShown));
  const ofKind = found.filter(isOfKind(byId("kind").value));
  matches = ofKind.filter(isShown);
  const hidden = ofKind.length - matches.length;
  byId("count").textContent = [
    `${number(matches.length)} ${matches.length === 1 ? "text" : "texts"}.`,
    hidden && `${number(hidden)} hidden as offensive.`,
    unscored.length && `Left out, as a chosen locator has no row there: ${unscored.join(", ")}.`,
  ].filter(Boolean).join(" ");
  byId("texts").replaceChildren();
  drawMore();
}

offer(byId("corpus"), [["", "All corpora"], ...corpora.map(({ name }) => [name, name])]);
byId("filters").addEventListener("input", update);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => drawMore().focus());
update();
