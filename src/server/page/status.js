import { call } from "./api.js";
import { element, isolated, notice, show, table } from "./dom.js";
import { date, number, words } from "./words.js";

export async function statusView(signal) {
  const { articles, passages, by_source_and_month: tallies, crawls } = await call("status", { signal });
  const sources = totals(tallies, "source").sort((a, b) => b[1] - a[1]);
  const figure = (value, name) => element("p", { class: "card" }, element("b", {}, number(value)), element("span", { class: "faint" }, name));
  const months = element("div");
  const showMonths = (source) => {
    const counts = totals(tallies.filter((tally) => !source || tally.source === source), "month").sort().reverse();
    show(months, bars(words.month, counts, (month) => (month ? date(month) : words.undated)));
  };
  showMonths("");
  const named = sources.map(([name]) => name).filter(Boolean);
  const choice = element("select", { "aria-label": words.source, onchange: ({ target }) => showMonths(target.value) },
    element("option", { value: "" }, words.allSources), named.map((name) => element("option", {}, name)));
  return [
    articles === 0 ? emptyArchive() : element("div", { id: "status", class: "figures" },
      figure(articles, words.articles), figure(passages, words.passages), figure(named.length, words.publishers)),
    element("h2", {}, words.crawls),
    crawls.length === 0 ? element("p", { class: "card faint" }, words.noCrawls) : table([words.site, words.date, words.outcome], crawls.map((crawl) => [
      isolated(crawl.site),
      date(crawl.finished),
      crawl.error ? element("bdi", { class: "bad" }, crawl.error) : words.crawled(crawl),
    ])),
    articles > 0 && [
      element("h2", {}, words.bySource),
      bars(words.source, sources, (name) => name || words.unknown),
      element("div", { class: "row between" }, element("h2", {}, words.byMonth), element("div", {}, choice)),
      months,
    ],
  ];
}

export function emptyArchive() {
  const commands = ["porsa import news.csv", "porsa crawl hamshahri yjc"].map((command) => element("code", {}, command));
  return notice(words.empty_archive, element("p", { id: "empty" }, words.emptyHint), element("p", { class: "row actions" }, commands));
}

function totals(tallies, key) {
  const groups = Map.groupBy(tallies, (tally) => tally[key]);
  return [...groups].map(([name, group]) => [name, group.reduce((sum, { articles }) => sum + articles, 0)]);
}

function bars(heading, counts, label) {
  const max = Math.max(...counts.map(([, count]) => count));
  const row = ([name, value]) => [isolated(label(name)), number(value), element("meter", { max, value, "aria-hidden": true })];
  return table([heading, words.articles, ""], counts.map(row));
}
