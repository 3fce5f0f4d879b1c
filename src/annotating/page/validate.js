import { call } from "./api.js";
import { cut, direction, element, isolated, notice, table } from "./dom.js";

const TRIAL = { open: ["در جریان", "faint"], passed: ["قبول", "good"], failed: ["رد", "bad"] };

const number = (value, options) => value.toLocaleString("fa", options);

export async function validateView(name, act) {
  const [review, standings] = await Promise.all(["review", "standings"].map((path) => call(path, { body: { name } })));
  const row = ({ name, written, checked, accepted, trial }) => [
    isolated(name),
    number(written),
    number(checked),
    checked ? number(accepted / checked, { style: "percent" }) : "–",
    element("b", { class: TRIAL[trial][1] }, TRIAL[trial][0]),
  ];
  return [
    review ? reviewForm(review, name, act) : notice("پرسشی از دیگران برای بررسی نمانده است"),
    element("h2", { id: "standings" }, "شرکت‌کنندگان"),
    table(["نام", "نوشته", "بررسی‌شده", "نرخ پذیرش", "آزمون ۲۰ پرسش"], standings.map(row)),
  ];
}

function reviewForm({ passage, question }, validator, act) {
  const [before, answer, after] = cut(passage.text, ...(question.answer ?? [0, 0]));
  const criteria = {
    is_fluent: "پرسش درست و روان است",
    is_in_text: answer ? "پاسخ پرسش در بند هست" : "پرسش به بند مربوط است",
    is_right: answer ? "پاسخ انتخاب‌شده درست است" : "پاسخ به‌راستی در بند نیست",
  };
  const verdict = element("button", { id: "verdict", class: "main", autofocus: "" }, "پذیرش");
  const judged = (form) => Object.fromEntries(Object.keys(criteria).map((key) => [key, form.elements[key].checked]));
  const onchange = ({ currentTarget }) => (verdict.textContent = Object.values(judged(currentTarget)).every(Boolean) ? "پذیرش" : "رد");
  const onsubmit = (event) => {
    event.preventDefault();
    const body = { validator, number: question.number, ...judged(event.target) };
    act(() => call("verdict", { body }));
  };
  return [
    element("article", { class: "card" },
      element("h3", {}, isolated(passage.title)),
      element("p", { id: "passage", dir: direction(passage.text) }, before, answer ? element("mark", {}, answer) : null, after)),
    element("form", { class: "card", onchange, onsubmit },
      element("h3", { id: "asked" }, isolated(question.question)),
      element("p", { class: "faint" }, answer ? ["پاسخ: ", isolated(answer)] : "بی‌پاسخ"),
      Object.entries(criteria).map(([name, label]) => element("label", { class: "row" }, element("input", { type: "checkbox", name, checked: "" }), label)),
      element("p", {}, verdict)),
  ];
}
