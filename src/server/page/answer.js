import { call } from "./api.js";
import { direction, element, isolated, notice } from "./dom.js";
import { evidenceCard } from "./evidence.js";
import { date, sureness, words } from "./words.js";

const VERY_SURE = 0.9;
/** Further answers below this confidence are noise. */
const WORTH_SHOWING = 0.1;
const SHOWN_AT_ONCE = 3;

export async function answerView(row, signal) {
  const reply = await call("ask", { body: { ...row, k: 5 }, signal });
  const body = reply.answers.length === 0 ? notice(words.nothing, words.nothingHint) : reply.answered ? answered(reply) : unanswered(reply);
  return [reply.partial && element("p", { class: "card bad", role: "alert" }, words.partial), body];
}

function answered(reply) {
  const [best, ...others] = reply.answers;
  const conflicting = others.filter((other) => other.conflicts);
  const lessLikely = others.filter((other) => !other.conflicts && other.score >= WORTH_SHOWING);
  const [first, ...agreeing] = best.evidence;
  const cards = (list) => list.map((evidence) => evidenceCard(evidence));
  const more = (summary, content) => element("details", { class: "more" }, element("summary", {}, summary), content);
  return [
    element("section", { id: "answer", class: "card answer" },
      element("p", { class: "said" }, element("bdi", { dir: direction(best.text) }, best.text)),
      element("p", { class: "row" },
        element("span", { class: "badge good" }, inPlainWords(best)),
        conflicting.length > 0 && element("span", { class: "badge bad" }, words.disagree),
        element("span", { class: "faint" }, words.sources(best.sources)),
        element("span", { class: "faint" }, first.published ? words.reported(date(first.published)) : words.undated),
        best.date && element("bdi", { class: "faint" }, best.date.jalali),
        remarks(reply),
        copyLink())),
    element("h2", {}, words.evidence),
    evidenceCard(first),
    conflicting.length > 0 && [element("h2", { class: "bad" }, words.conflicting), conflicting.map((other) => rival(other, "conflict"))],
    agreeing.length > 0 && [element("h2", {}, words.agreeing), cards(agreeing.slice(0, SHOWN_AT_ONCE))],
    agreeing.length > SHOWN_AT_ONCE && more(words.moreEvidence(agreeing.length - SHOWN_AT_ONCE), cards(agreeing.slice(SHOWN_AT_ONCE))),
    lessLikely.length > 0 && more(words.others, lessLikely.map((other) => rival(other, "other"))),
  ];
}

/** No guess is put in the answer's place, where it would be taken for one. */
function unanswered(reply) {
  const title = words[reply.unquotable] ?? (reply.time_covered === false ? words.notCovered : words.noAnswer);
  const passages = new Map(reply.answers.toReversed().map(({ evidence }) => [evidence[0].passage, evidence[0]]));
  const nearest = reply.answers.map(({ evidence }) => evidence[0]).filter((evidence) => passages.get(evidence.passage) === evidence);
  const conflicting = reply.answers.some((answer) => answer.conflicts);
  return [
    element("section", { id: "no-answer", class: "card answer unsure" },
      element("p", { class: "said" }, title),
      element("p", { class: "row" },
        conflicting && element("span", { class: "badge bad" }, words.disagree),
        element("span", { class: "faint" }, reply.unquotable ? words.judgeYourself : words.noAnswerHint),
        remarks(reply),
        copyLink())),
    element("h2", {}, words.nearest),
    nearest.map((evidence) => evidenceCard(evidence, !reply.unquotable)),
  ];
}

function inPlainWords(answer) {
  if (answer.confidence === null) return sureness(answer);
  return `${answer.confidence >= VERY_SURE ? words.verySure : words.sure} (${sureness(answer)})`;
}

function rival(answer, kind) {
  const card = evidenceCard(answer.evidence[0]);
  card.classList.add(kind);
  card.prepend(element("p", { class: "row" }, element("b", {}, isolated(answer.text)), element("span", { class: "faint" }, sureness(answer))));
  return card;
}

function remarks({ time, undated_left_out: undated }) {
  const texts = [time && words.timeTaken(time.phrase, time.jalali ?? words.latest), undated && words.undatedLeftOut(undated)];
  return texts.filter(Boolean).map((text) => element("span", { class: "faint" }, text));
}

/** Browsers offer the clipboard only on https and loopback. The address bar has the same link. */
function copyLink() {
  const copy = ({ target }) => navigator.clipboard.writeText(location.href).then(() => (target.textContent = words.copied));
  return navigator.clipboard && element("button", { class: "plain", onclick: copy }, words.copyLink);
}
