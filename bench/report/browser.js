"use strict";

// Only this many entries are drawn at a time, which keeps the page quick with any number loaded.
const PAGE = 50;
const RIGHT = "r", ANY_ERROR = "errors";
// Each is the id of a control and a key in the address. What a menu offers depends on those before it.
const MENUS = ["corpus", "locator", "rival", "breakdown", "kind"];
const LONGEST_QUERY = 500;

const byId = (id) => document.getElementById(id);
const { kinds, namingErrors, corpora } = JSON.parse(byId("data").textContent);
const number = (value) => value.toLocaleString("en");
let entries = [], isTyping = false;

// Strings become text nodes, so nothing in the data is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const options = (pairs) => pairs.map(([value, label]) => new Option(label, value));

// Keeps the wanted choice if it is on offer.
function offer(id, wanted, children, fallback = "") {
  const select = byId(id);
  select.replaceChildren(...children);
  select.value = [...select.options].some(({ value }) => value === wanted[id]) ? wanted[id] : fallback;
}

const gapBefore = (text, index) => ((text.spaced ? text.spaced.includes(index) : index) ? " " : "");
const written = (text) => text.tokens.map((token, index) => gapBefore(text, index) + token).join("");

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();
// Any run of punctuation, with the spaces around it, becomes one hyphen, or nothing at either end.
const searchable = (text) => folded(text).replace(/ ?[\p{P}`´][\p{P}`´ ]*/gu, "-").replace(/^-|-$/g, "");
const bare = (text) => searchable(text).replace(/[ -]/g, "");

// Punctuation may be absent on either side, or stand for a space: "dont" and "don’t" find the tokens don ' t.
function finder(query) {
  const letters = [...searchable(query)].slice(0, LONGEST_QUERY);
  // With nothing but punctuation to go by, it is taken as typed.
  if (!letters.length) return (text) => !query || written(text).includes(query);
  const literal = (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`;
  const spelt = (word) => [...word].map(literal).join("-?");
  const source = letters.join("").replace(/[^ -]+|./gu, (part) => (part === " " ? "[ -]" : part === "-" ? "[ -]?" : spelt(part)));
  const pattern = new RegExp(source, "u");
  return (text) => {
    text.searchable ??= [written(text), ...text.alternatives].map(searchable).join("\n");
    return pattern.test(text.searchable);
  };
}

const chosenCorpora = () => corpora.filter((corpus) => ["", corpus.name].includes(byId("corpus").value));
const chosenLine = (corpus, id) => corpus.lines.find((line) => line.name === byId(id).value);
const differ = (one, other) => one.length !== other.length || one.some((index, at) => index !== other[at]);

const slice = ({ tag }, value) => `${tag}:${value}`;
const isInSlice = (corpus, text, wanted) => !wanted || corpus.breakdowns.some((by, at) => slice(by, text.tags[at]) === wanted);

function offerLocators(wanted) {
  const lines = chosenCorpora().flatMap((corpus) => corpus.lines);
  const names = [...new Set(lines.map((line) => line.name))].map((name) => [name, name]);
  const first = lines.find((line) => line.runHere) ?? lines.find((line) => line.ours) ?? lines[0];
  offer("locator", wanted, options(names), first.name);
  offer("rival", wanted, options([["", "No comparison"], ...names.filter(([name]) => name !== byId("locator").value)]));
}

function offerBreakdowns(wanted) {
  const groups = new Map();
  for (const corpus of chosenCorpora()) {
    corpus.breakdowns.forEach((by, at) => {
      if (!groups.has(by.tag)) groups.set(by.tag, { by, values: new Set() });
      for (const { tags } of corpus.texts) if (tags[at]) groups.get(by.tag).values.add(tags[at]);
    });
  }
  const menus = [...groups.values()].filter(({ values }) => values.size).map(({ by, values }) =>
    element("optgroup", { label: by.title }, ...options([...values].sort().map((value) => [slice(by, value), value]))));
  offer("breakdown", wanted, [new Option("All texts", ""), ...menus]);
  byId("breakdown").parentElement.hidden = !menus.length;
}

// The texts that pass every filter but the kind and the offensive flag, and the corpora that lack a locator.
function candidates() {
  const query = byId("search").value.trim(), contains = finder(query), wantedSlice = byId("breakdown").value;
  const bareQuery = bare(query);
  // 2 for the very id, and 1 for an id that differs from the query only in what a search ignores.
  // Part of an id is no match, or a number would find hundreds.
  const exactness = (text) => (query && text.id === query ? 2 : Number(!!bareQuery && (text.bareId ??= bare(text.id)) === bareQuery));
  const found = [], unscored = [];
  for (const corpus of chosenCorpora()) {
    const lines = (byId("rival").value ? ["locator", "rival"] : ["locator"]).map((id) => chosenLine(corpus, id));
    if (lines.includes(undefined)) {
      unscored.push(corpus.name);
      continue;
    }
    const [line, rival] = lines;
    corpus.texts.forEach((text, at) => {
      if (rival && !differ(line.claimed[at], rival.claimed[at])) return;
      if (!isInSlice(corpus, text, wantedSlice) || !(exactness(text) || contains(text))) return;
      found.push({ corpus, text, at, lines, kind: line.kinds[at], naming: line.named[at]?.error, exactness: exactness(text) });
    });
  }
  return { found: found.sort((one, other) => other.exactness - one.exactness), unscored };
}

const isOfKind = (wanted) => ({ kind, naming }) =>
  !wanted || (wanted === ANY_ERROR ? kind !== RIGHT : wanted === kind || wanted === naming);
const isShown = ({ text }) => !text.offensive || byId("offensive").checked;

function offerKinds(wanted, found) {
  const names = [["", "all texts"], [ANY_ERROR, "any error"], ...Object.entries(kinds)];
  const counted = ([kind, name]) => new Option(`${name} (${number(found.filter(isOfKind(kind)).length)})`, kind);
  const menu = names.map(counted);
  const namesWords = chosenCorpora().some((corpus) => Object.keys(chosenLine(corpus, "locator")?.named ?? {}).length);
  if (namesWords) {
    menu.push(element("optgroup", { label: "Pun found, but its hidden word" }, ...namingErrors.map((error) => counted([error, error]))));
  }
  offer("kind", wanted, menu);
}

// Gives each text its `family`: the places of a pun and then its edits, in one array that they share.
function joinFamilies({ texts }) {
  const families = new Map();
  texts.forEach((text, at) => {
    const pun = text.editOf || text.id;
    if (!families.has(pun)) families.set(pun, []);
    text.family = families.get(pun);
    text.family[text.editOf ? "push" : "unshift"](at);
  });
}

// One entry for each family. It is led by the text whose id was asked for, or else its first that matches.
function gather(matches) {
  const families = new Map();
  for (const match of matches) {
    const { family } = match.text;
    if (!families.has(family)) families.set(family, { lead: match, matching: new Set() });
    const gathered = families.get(family);
    gathered.matching.add(match.at);
    if (!gathered.lead.exactness && !match.text.editOf) gathered.lead = match;
  }
  return [...families.values()];
}

function words(text, indices) {
  const gap = (index, at) => (!at ? "" : index === indices[at - 1] + 1 ? gapBefore(text, index) : " ");
  return indices.map((index, at) => gap(index, at) + (text.tokens[index] ?? "no word of the text")).join("");
}

function verdict({ text, at }, line) {
  const kind = line.kinds[at], right = kind === RIGHT;
  const outcome = element("b", { className: right ? "right" : "wrong" }, `${right ? "✓" : "✗"} ${kinds[kind]}`);
  const chose = words(text, line.claimed[at]) || "nothing";
  const name = element("bdi", {}, ...line.pieces.flatMap((piece) => [element("wbr", {}), piece]));
  const node = element("p", { className: "verdict" }, outcome, " ", name, ": ", element("bdi", {}, chose));
  if (line.named[at]) node.append(hiddenWord(text, line.named[at]));
  return node;
}

// Where the corpus gives no hidden word, the locator's is shown and not judged.
function hiddenWord({ hidden }, { word, isRight }) {
  const node = element("span", { className: "named" }, "hidden word: ", word ? element("bdi", {}, word) : element("i", {}, "none named"));
  if (!hidden.length) return node;
  node.prepend(element("b", { className: isRight ? "right" : "wrong" }, isRight ? "✓" : "✗"), " ");
  node.append(" (gold: ", element("bdi", {}, hidden.join(", ")), ")");
  return node;
}

function sentence({ corpus, text, at }, line) {
  const node = element("p", { className: "sentence", lang: corpus.language, dir: "auto" });
  const gold = new Set(text.gold), claimed = new Set(line.claimed[at]);
  text.tokens.forEach((token, index) => {
    const className = [gold.has(index) && "gold", claimed.has(index) && "claimed"].filter(Boolean).join(" ");
    node.append(gapBefore(text, index), className ? element("span", { className }, token) : token);
  });
  return node;
}

function everyLocator(match) {
  const { lines } = match.corpus, right = lines.filter((line) => line.kinds[match.at] === RIGHT).length;
  const details = element("details", { className: "quiet" }, element("summary", {}, `${right} of ${lines.length} locators right`));
  details.addEventListener("toggle", () => details.append(...lines.map((line) => verdict(match, line))), { once: true });
  return details;
}

function reading(match, ...origin) {
  const { corpus, text, lines } = match;
  const tags = corpus.breakdowns.map(({ title }, at) => text.tags[at] && element("bdi", { className: "tag", title }, text.tags[at]));
  const facts = [
    ...origin,
    text.id,
    text.gold.length ? `pun: ${words(text, text.gold)}` : "no pun",
    text.editOf && `edit of ${text.editOf}`,
    text.alternatives.length && `plays on: ${text.alternatives.join(", ")}`,
    text.offensive && "flagged as offensive",
    ...tags,
  ];
  return [
    element("p", { className: "facts quiet" }, ...facts.filter(Boolean).flatMap((fact) => [" · ", fact]).slice(1)),
    ...lines.map((line) => element("div", { className: "reading" }, sentence(match, line), verdict(match, line))),
    everyLocator(match),
  ];
}

function entry({ lead, matching }) {
  const { corpus, lines } = lead;
  const twins = lead.text.family.filter((at) => at !== lead.at).map((at) => {
    const twin = { corpus, lines, at, text: corpus.texts[at] };
    if (!isShown(twin)) return element("p", { className: "twin context quiet" }, "A twin is hidden as offensive.");
    if (matching.has(at)) return element("div", { className: "twin" }, ...reading(twin));
    return element("div", { className: "twin context" }, ...reading(twin, "outside the filters"));
  });
  return element("li", { tabIndex: -1 }, ...reading(lead, corpus.name), ...twins);
}

function drawMore() {
  const list = byId("texts"), added = entries.slice(list.children.length, list.children.length + PAGE).map(entry);
  list.append(...added);
  const left = entries.slice(list.children.length).reduce((sum, { matching }) => sum + matching.size, 0);
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${number(left)} left)`;
  return added[0];
}

// Unannounced, another locator's marks would pass for those that were asked for.
function sayWhatWasDropped(wanted) {
  const dropped = MENUS.filter((id) => wanted[id] && wanted[id] !== byId(id).value);
  const choices = dropped.map((id) => `${byId(id).labels[0].textContent} “${wanted[id]}”`);
  byId("stale").hidden = !dropped.length;
  byId("stale").textContent = `Not on offer here, so left at the default: ${choices.join(", ")}.`;
}

function update(wanted) {
  offer("corpus", wanted, options([["", "All corpora"], ...corpora.map(({ name }) => [name, name])]));
  offerLocators(wanted);
  offerBreakdowns(wanted);
  const { found, unscored } = candidates();
  offerKinds(wanted, found.filter(isShown));
  const ofKind = found.filter(isOfKind(byId("kind").value)), matches = ofKind.filter(isShown);
  const hidden = ofKind.length - matches.length;
  byId("count").textContent = [
    `${number(matches.length)} ${matches.length === 1 ? "text" : "texts"}.`,
    hidden && `${number(hidden)} hidden as offensive.`,
    unscored.length && `Left out, as a chosen locator has no row there: ${unscored.join(", ")}.`,
  ].filter(Boolean).join(" ");
  sayWhatWasDropped(wanted);
  entries = gather(matches);
  byId("texts").replaceChildren();
  drawMore();
}

function filters() {
  const values = Object.fromEntries([...MENUS, "search"].map((id) => [id, byId(id).value]));
  return { ...values, offensive: byId("offensive").checked ? "1" : "" };
}

// The filters stand in the fragment, which a page opened from a file may change, and no server is sent.
function writeAddress({ target }) {
  const fragment = `#${new URLSearchParams(Object.entries(filters()).filter(([, value]) => value))}`;
  // A search is one step back, however many keys it took.
  const goesOn = isTyping && target.id === "search";
  isTyping = target.id === "search";
  if (fragment !== location.hash) history[goesOn ? "replaceState" : "pushState"](null, "", fragment);
}

function readAddress() {
  const wanted = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  isTyping = false;
  byId("search").value = wanted.search ?? "";
  byId("offensive").checked = wanted.offensive === "1";
  update(wanted);
}

function goToTexts() {
  byId("browser").focus({ preventScroll: true });
  byId("browser").scrollIntoView();
}

corpora.forEach(joinFamilies);
byId("filters").addEventListener("input", (event) => {
  update(filters());
  writeAddress(event);
});
byId("search").addEventListener("change", () => (isTyping = false));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => drawMore().focus());
// Following this link would put its own fragment in place of the filters.
byId("skip").addEventListener("click", (event) => {
  event.preventDefault();
  goToTexts();
});
addEventListener("popstate", readAddress);
readAddress();
if (location.hash.includes("=")) goToTexts();
