import { call, request } from "./api.js";
import { lineChart } from "./chart.js";
import { element, isolated, notice, table } from "./dom.js";
import { openArticle } from "./evidence.js";
import { date, sureness, words } from "./words.js";

export async function timelineView(row, signal) {
  const { points, by, capped, partial } = await call("timeline", { body: row, signal });
  const warning = partial && element("p", { class: "card bad", role: "alert" }, words.partial);
  if (points.length === 0) return [warning, notice(words.noPoints, words.noPointsHint)];
  const when = (point) => (by === "day" ? date(point.from) : point.jalali);
  const open = (point) => () => openArticle(point.evidence[0]);

  // Only one unit can share a scale: rials beside tomans would look like a tenfold rise.
  const byUnit = Map.groupBy(points.filter((point) => point.amount), (point) => point.amount.unit);
  const [unit, charted] = [...byUnit].sort((a, b) => b[1].length - a[1].length)[0] ?? [null, []];
  const dots = charted.map((point) => (
    { time: Date.parse(point.from), value: point.amount.value, when: when(point), label: point.text, isSure: point.sure, open: open(point) }));
  const width = document.getElementById("result").clientWidth - 40;
  return [
    warning,
    element("section", { id: "timeline", class: "card" },
      element("p", { class: "row between" },
        element("span", { class: "faint" }, isolated(unit ?? "")),
        element("button", { id: "download", onclick: ({ target }) => download(row, target) }, words.download)),
      dots.length > 1 && lineChart(dots, width, row.question),
      capped && element("p", { class: "faint doubt" }, words.capped)),
    table([words.date, words.answer, words.confidence, words.source], points.map((point) => [
      isolated(when(point)),
      element("button", { class: "plain", onclick: open(point) }, isolated(point.text)),
      sureness(point),
      isolated(point.evidence[0].source),
    ])),
  ];
}

async function download(row, button) {
  button.disabled = true;
  try {
    const href = URL.createObjectURL(await (await request("timeline?format=csv", { body: row })).blob());
    element("a", { href, download: "timeline.csv" }).click();
    URL.revokeObjectURL(href);
    button.textContent = words.download;
  } catch {
    button.textContent = words.retry;
  }
  button.disabled = false;
}
