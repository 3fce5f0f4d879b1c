import { call } from "./api.js";
import { cut, dialog, direction, element, isolated, show } from "./dom.js";
import { date, words } from "./words.js";

/** A passage with its span marked, and where it comes from. */
export function evidenceCard(evidence, isMarked = true) {
  const [before, span, after] = cut(evidence.passage, evidence.start, evidence.end);
  return element("article", { class: "card evidence" },
    element("button", { class: "plain title", onclick: () => openArticle(evidence) }, isolated(evidence.title || words.untitled)),
    evidence.context && element("p", { class: "faint", dir: direction(evidence.context) }, evidence.context, " …"),
    element("blockquote", { class: "text", dir: direction(evidence.passage) }, before, isMarked ? element("mark", {}, span) : span, after),
    origin(evidence, evidence.copy_of && words.copy));
}

export async function openArticle(evidence) {
  const text = element("p", { class: "text" }, words.waiting);
  const facts = element("div", {}, origin(evidence));
  const title = evidence.title || words.untitled;
  const close = element("button", { onclick: () => opened.close() }, words.close);
  const top = element("div", { class: "row top" }, element("h3", {}, isolated(title)), close);
  const opened = dialog({ id: "article", "aria-label": title }, top, facts, text);
  try {
    const article = await call(`article?${new URLSearchParams({ id: evidence.article })}`);
    const [before, span] = cut(evidence.passage, evidence.start, evidence.end);
    // The article may have changed since the question was asked.
    const found = article.body.indexOf(evidence.passage);
    const [start, mark] = [found + before.length, element("mark", {}, span)];
    text.dir = direction(article.body);
    show(text, found < 0 ? article.body : [article.body.slice(0, start), mark, article.body.slice(start + span.length)]);
    show(facts, origin(article, article.revisions.length > 0 && words.revised(article.revisions.length)));
    mark.scrollIntoView({ block: "nearest" });
  } catch (error) {
    show(text, element("span", { class: "bad" }, words.failed, ": ", isolated(error.message)));
  }
}

function origin({ source, published, url }, remark) {
  const isWeb = /^https?:\/\//i.test(url ?? "");
  return element("p", { class: "row faint" },
    source ? isolated(source) : null,
    element("span", {}, date(published)),
    remark && element("span", { class: "badge" }, remark),
    isWeb && element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, words.original));
}
