// The failure browser. Its filters live in the address, so a view can be linked to.
// Text from the data only ever goes through textContent.
"use strict";

const PAGE_SIZE = 10;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const labels = Object.fromEntries(Object.entries(data.labels).map(([name, pairs]) => [name, new Map(pairs)]));
const failures = data.failures.map((failure) => ({ ...data.questions[failure.question], ...failure }));
const selects = new Map();
let filters = [];
let page = 0;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function valuesOf(failure, name) {
  return name === "reason" && failure.reason !== "wrong" ? [failure.reason, "format"] : [failure[name]];
}

function matching(wanted) {
  return failures.filter((failure) => wanted.every(([name, value]) => valuesOf(failure, name).includes(value)));
}

// Each option counts the failures that choosing it would leave.
function fillSelect(name, select) {
  const counts = new Map();
  for (const failure of matching(filters.filter(([other]) => other !== name))) {
    for (const value of valuesOf(failure, name)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const chosen = new Map(filters).get(name) ?? "";
  const options = [...labels[name]]
    .filter(([value]) => counts.has(value) || value === chosen)
    .map(([value, label]) => new Option(`${label} (${(counts.get(value) ?? 0).toLocaleString("en")})`, value));
  select.replaceChildren(new Option("All", ""), ...options);
  select.value = chosen;
  select.parentElement.hidden = !options.length || (name === "run" && labels.run.size === 1);
}

function showPicture(frame, failure) {
  const source = byId(`image-${failure.image}`).textContent;
  if (!source) {
    frame.replaceChildren();
    add(frame, "small", "This image is not in the page: it is unreadable, or the page has reached its size limit.");
    return;
  }
  frame.querySelector("img").src = source;
  frame.addEventListener("click", () => frame.closest(".case").classList.toggle("enlarged"));
  for (const [left, top, right, bottom] of failure.evidence) {
    add(frame, "i", "", "evidence").style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
  }
}

function card(failure) {
  const element = byId("case").content.firstElementChild.cloneNode(true);
  const part = (name) => element.querySelector(`.${name}`);
  part("question").textContent = failure.text;
  for (const name of ["gold", "output", "note", "trace", "id", "source"]) part(name).textContent = failure[name];
  part("trace").parentElement.hidden = !failure.trace;
  for (const name of ["reason", "cause", "subtask", "variant", ...(labels.run.size > 1 ? ["run"] : [])]) {
    if (labels[name].has(failure[name])) add(part("tags"), "span", labels[name].get(failure[name]), name);
  }
  showPicture(part("picture").firstElementChild, failure);
  return element;
}

function show() {
  for (const [name, select] of selects) fillSelect(name, select);
  const found = matching(filters);
  const first = page * PAGE_SIZE;
  const shown = found.slice(first, first + PAGE_SIZE);
  byId("cases").replaceChildren(...shown.map(card));
  byId("count").textContent = found.length
    ? `${first + 1} to ${first + shown.length} of ${found.length.toLocaleString("en")} failures`
    : "No failures";
  byId("clear").disabled = !filters.length;
  byId("previous").disabled = page === 0;
  byId("next").disabled = byId("more").hidden = first + PAGE_SIZE >= found.length;
}

function go(newPage) {
  page = newPage;
  show();
  byId("failures").scrollIntoView();
}

function followAddress() {
  if (!location.hash.startsWith("#failures")) return;
  filters = [...new URLSearchParams(location.hash.split("?")[1])].filter(([name]) => selects.has(name));
  go(0);
}

for (const name of Object.keys(labels)) {
  const select = add(add(byId("filters"), "label", name), "select");
  select.name = name;
  selects.set(name, select);
}
byId("filters").addEventListener("change", ({ target }) => {
  const chosen = new Map(filters).set(target.name, target.value);
  location.hash = `#failures?${new URLSearchParams([...chosen].filter(([, value]) => value))}`;
});
byId("clear").addEventListener("click", () => (location.hash = "#failures"));
byId("previous").addEventListener("click", () => go(page - 1));
for (const id of ["next", "more"]) byId(id).addEventListener("click", () => go(page + 1));
byId("outline").addEventListener("change", ({ target }) => byId("cases").classList.toggle("plain", !target.checked));
// A link to the filters that are already set changes no address, and must still lead here.
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")?.hash === location.hash) followAddress();
});
window.addEventListener("hashchange", followAddress);
show();
followAddress();
