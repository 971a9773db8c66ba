// The case browser. The address holds its filters and page, and the list always follows the address.
// Text from the data only ever goes through textContent.
"use strict";

const PAGE_SIZE = 10;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const labels = Object.fromEntries(Object.entries(data.labels).map(([name, pairs]) => [name, new Map(pairs)]));
const cases = data.cases.map((entry) => ({ ...data.questions[entry.question], ...entry }));
cases.sort((a, b) => (a.reason === "correct") - (b.reason === "correct"));
const search = byId("filters").elements.search;
const selects = new Map();
let filters = new Map();
let page = 1;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function copyOf(template) {
  const element = byId(template).content.firstElementChild.cloneNode(true);
  return [element, (name) => element.querySelector(`.${name}`)];
}

const textOf = (paragraphs) => paragraphs.map((number) => data.texts[number]).join("\n\n");

function valuesOf(entry, name) {
  const isUnusable = name === "reason" && !["wrong", "correct"].includes(entry.reason);
  return isUnusable ? [entry.reason, "format"] : [entry[name]].flat();
}

function holds(entry, words) {
  entry.words ??= [textOf(entry.text), entry.gold, ...entry.replies.flatMap(({ id, output }) => [id, output])]
    .join("\n")
    .toLowerCase();
  return entry.words.includes(words.trim().toLowerCase());
}

// A question that fails only with help is no failure of the run, but it counts towards a cause or against it.
function matching(wanted, withHelped = wanted.some(([name]) => ["finding", "cause", "search"].includes(name))) {
  return cases.filter(
    (entry) =>
      (withHelped || entry.reason !== "correct") &&
      wanted.every(([name, value]) => (name === "search" ? holds(entry, value) : valuesOf(entry, name).includes(value))),
  );
}

// Each option counts the cases that choosing it would leave.
function fillSelect(name, select) {
  const counts = new Map();
  const others = [...filters].filter(([other]) => other !== name);
  for (const entry of matching(others, ["finding", "cause"].includes(name) || undefined)) {
    for (const value of valuesOf(entry, name)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const chosen = filters.get(name) ?? "";
  // An address may name a value that this page lacks, and the filter must then show it.
  const known = [...labels[name], ...(chosen && !labels[name].has(chosen) ? [[chosen, chosen]] : [])];
  const options = known
    .filter(([value]) => counts.has(value) || value === chosen)
    .map(([value, label]) => new Option(`${label} (${(counts.get(value) ?? 0).toLocaleString("en")})`, value));
  select.replaceChildren(new Option("All", ""), ...options);
  select.value = chosen;
  select.parentElement.hidden = !options.length || (name === "run" && labels.run.size === 1);
}

function addFrame(parent, tag, source, evidence) {
  const frame = add(parent, tag, "", "frame");
  Object.assign(add(frame, "img"), { src: source, alt: "The table" });
  for (const [left, top, right, bottom] of evidence) {
    add(frame, "i", "", "evidence").style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
  }
  return frame;
}

function addPicture(parent, number, evidence = []) {
  const source = byId(`image-${number}`)?.textContent;
  if (!source) {
    add(parent, "small", "This image is not in the page: it is gone or unreadable, or the page is at its size limit.");
    return;
  }
  const button = addFrame(parent, "button", source, evidence);
  button.ariaLabel = "Enlarge the table";
  button.addEventListener("click", () => {
    const stage = byId("enlarged").querySelector(".scroll");
    stage.replaceChildren();
    addFrame(stage, "div", source, evidence);
    byId("enlarged").showModal();
  });
}

function showGiven(parent, reply) {
  if (reply.system) {
    add(parent, "small", "System message");
    add(parent, "pre", textOf(reply.system), "system");
  }
  if (reply.imageless) add(parent, "small", "No image, and this prompt:");
  else addPicture(parent, reply.image);
  add(parent, "pre", textOf(reply.prompt ?? []), "prompt");
}

function replyCard(reply) {
  const [element, part] = copyOf("reply");
  const verdict = labels.reason.get(reply.reason) ?? "Right";
  element.classList.toggle("correct", reply.reason === "correct");
  element.querySelector("h4").textContent = reply.label ? `Reply, ${reply.label}: ${verdict}` : "Raw output";
  for (const name of ["output", "note", "trace"]) part(name).textContent = reply[name] ?? "";
  part("trace").parentElement.hidden = !reply.trace;
  part("given").addEventListener("toggle", () => showGiven(part("given"), reply), { once: true });
  return element;
}

function card(entry) {
  const [element, part] = copyOf("case");
  part("question").textContent = textOf(entry.text);
  for (const name of ["gold", "id", "source"]) part(name).textContent = entry[name];
  if (labels.subtask.has(entry.subtask) && data.asks[entry.subtask]) {
    part("asks").textContent = `This subtask asks: ${data.asks[entry.subtask]}.`;
  }
  // One question's flip may be luck, so a case shows its replies, and only the net figures name a cause.
  const placing = entry.isTraced ? ["subtask"] : ["cause", "subtask", "variant"];
  for (const name of ["reason", "stage", ...placing, ...(labels.run.size > 1 ? ["run"] : [])]) {
    for (const value of [entry[name]].flat()) {
      if (labels[name].has(value)) add(part("tags"), "span", labels[name].get(value), name);
    }
  }
  addPicture(part("picture"), entry.image, entry.evidence);
  if (entry.replies[0].imageless) add(part("picture"), "small", "The model was not shown this image.");
  part("replies").append(...entry.replies.map(replyCard));
  return element;
}

function followAddress() {
  const query = new URLSearchParams(location.hash.match(/^#failures\?(.*)/)?.[1]);
  filters = new Map([...query].filter(([name, value]) => value && (selects.has(name) || name === "search")));
  for (const [name, select] of selects) fillSelect(name, select);
  search.value = filters.get("search") ?? "";
  const found = matching([...filters]);
  const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  page = Math.min(Math.max(1, parseInt(query.get("page")) || 1), pages);
  const first = (page - 1) * PAGE_SIZE;
  const shown = found.slice(first, first + PAGE_SIZE);
  const noun = found.some((entry) => entry.reason === "correct") ? "cases" : "failures";
  byId("cases").replaceChildren(...shown.map(card));
  byId("count").textContent = found.length
    ? `${first + 1} to ${first + shown.length} of ${found.length.toLocaleString("en")} ${noun}`
    : "No failures";
  byId("clear").disabled = !filters.size;
  byId("previous").disabled = page === 1;
  byId("next").disabled = byId("more").hidden = page === pages;
}

function setAddress(wanted, newPage = 1, method = "pushState") {
  const query = String(new URLSearchParams([...wanted, ["page", newPage > 1 && newPage]].filter(([, value]) => value)));
  history[method](null, "", query ? `#failures?${query}` : "#failures");
  followAddress();
}

// Move the keyboard's focus too.
function goToList() {
  byId("failures").scrollIntoView();
  byId("count").focus();
}

function arrive() {
  followAddress();
  if (location.hash.startsWith("#failures")) goToList();
}

for (const name of Object.keys(labels)) {
  const select = add(add(byId("filters"), "label", name), "select");
  select.name = name;
  select.addEventListener("change", () => setAddress(new Map(filters).set(name, select.value)));
  selects.set(name, select);
}
// A search adds one entry to the history, however many keys it took.
search.addEventListener("input", () =>
  setAddress(new Map(filters).set("search", search.value), 1, filters.has("search") ? "replaceState" : "pushState"),
);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
for (const [id, step] of Object.entries({ clear: 0, previous: -1, next: 1, more: 1 })) {
  byId(id).addEventListener("click", () => {
    setAddress(step ? filters : [], step ? page + step : 1);
    goToList();
  });
}
byId("outline").addEventListener("change", ({ target }) => document.body.classList.toggle("plain", !target.checked));
byId("enlarged").addEventListener("click", ({ target }) => target === byId("enlarged") && target.close());
// A link to the filters that are already set changes no address, and must still lead here.
document.addEventListener("click", (event) => {
  if (location.hash.startsWith("#failures") && event.target.closest("a")?.getAttribute("href") === location.hash) {
    event.preventDefault();
    arrive();
  }
});
window.addEventListener("hashchange", arrive);
for (const slot of document.querySelectorAll("[data-image]")) addPicture(slot, slot.dataset.image);
arrive();
