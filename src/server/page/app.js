// The address holds the whole state, so that any link reproduces what it showed.

import { answerView } from "./answer.js";
import { call } from "./api.js";
import { element, isolated, notice, show } from "./dom.js";
import { emptyArchive, statusView } from "./status.js";
import { timelineView } from "./timeline.js";
import { words } from "./words.js";

const FILTERS = ["from", "to", "source"];
const [form, result, filters, sources] = ["query", "result", "filters", "sources"].map((id) => document.getElementById(id));

let pending, archive;

const state = () => Object.fromEntries(new URLSearchParams(location.search));
const address = (changes) => `?${new URLSearchParams(Object.entries({ ...state(), ...changes }).filter(([, value]) => value))}`;

function go(href) {
  if (href !== location.search) history.pushState(null, "", href);
  render();
}

async function render() {
  const { view = "ask", q = "", lang = localStorage.getItem("porsa-language"), ...rest } = state();
  Object.assign(document.documentElement, lang === "en" ? { lang, dir: "ltr" } : { lang: "fa", dir: "rtl" });
  document.title = q ? `${q} | ${words.name}` : words.name;
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = words[node.dataset.word];
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = address({ view: tab.dataset.view === "ask" ? "" : tab.dataset.view });
    tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
  }
  form.hidden = view === "status";
  Object.assign(form.elements.q, { value: q, placeholder: words.placeholder, ariaLabel: words.placeholder });
  for (const name of FILTERS) form.elements[name].value = rest[name] ?? "";
  filters.open ||= FILTERS.some((name) => rest[name]);

  pending?.abort();
  const { signal } = (pending = new AbortController());
  const row = { question: q, ...Object.fromEntries([...FILTERS, "today"].filter((name) => rest[name]).map((name) => [name, rest[name]])) };
  show(result, element("section", { class: "card waiting", role: "status" }, element("p", { class: "faint" }, words.waiting), [1, 2, 3].map(() => element("div"))));
  const content = view === "status" ? statusView(signal) : !q ? welcome(view) : view === "timeline" ? timelineView(row, signal) : answerView(row, signal);
  const shown = await content.catch(failure);
  if (!signal.aborted) show(result, shown);
}

async function welcome(view) {
  if ((await loadArchive()).articles === 0) return emptyArchive();
  return view === "timeline" ? notice(words.timelineIntro, words.timelineHint) : notice(words.askIntro, words.askHint);
}

async function loadArchive() {
  if (!archive?.articles) archive = await call("status");
  const names = new Set(archive.by_source_and_month.map(({ source }) => source).filter(Boolean));
  show(sources, [...names].map((value) => element("option", { value })));
  return archive;
}

function failure({ code = "offline", message }) {
  if (code === "empty_archive") return emptyArchive();
  const detail = message.includes("is not a date") ? words.badDate : code !== "offline" && isolated(message);
  const retry = code !== "bad_request" && element("p", { class: "row actions" }, element("button", { onclick: render }, words.retry));
  return notice(words[code] ?? words.failed, element("p", { class: "faint", role: "alert" }, detail), retry);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  go(address(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]))));
});
filters.addEventListener("toggle", () => loadArchive().catch(() => {}));
document.getElementById("language").addEventListener("click", () => {
  const lang = document.documentElement.lang === "fa" ? "en" : "fa";
  localStorage.setItem("porsa-language", lang);
  go(address({ lang }));
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-go]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    go(link.getAttribute("href"));
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.closest("input, select, dialog")) {
    event.preventDefault();
    form.elements.q.select();
  }
});
addEventListener("popstate", render);
render();
