import { call } from "./api.js";
import { cut, direction, element, isolated, show } from "./dom.js";

export async function writeView(name, act) {
  const { passage, questions } = await call("desk", { body: { name } });
  let answer = null;
  const text = element("p", { id: "passage", dir: direction(passage.text) }, passage.text);
  const question = element("input", { id: "question", dir: "rtl", maxlength: 500, required: "", autofocus: "", autocomplete: "off" });
  const marked = element("span", { id: "marked", class: "faint" }, "پاسخ را با ماوس در بند انتخاب کنید.");
  const none = element("input", { id: "none", type: "checkbox", onchange: () => update() });
  const save = element("button", { id: "save", class: "main", disabled: "" }, "ثبت پرسش");
  const update = () => {
    save.disabled = !answer && !none.checked;
    marked.hidden = none.checked;
  };
  document.onselectionchange = () => {
    const span = selectedIn(text);
    if (!span) return;
    [answer, none.checked] = [span, false];
    show(marked, "پاسخ: ", element("mark", {}, isolated(cut(passage.text, ...span)[1])));
    update();
  };
  const submit = (event) => {
    event.preventDefault();
    const body = { participant: name, passage: passage.number, question: question.value, answer: none.checked ? null : answer };
    act(() => call("question", { body }));
  };
  const next = () => {
    if (!question.value.trim() || confirm("پرسشی که نوشته‌اید ثبت نشده است. از آن می‌گذرید؟")) {
      act(() => call("desk", { body: { name, number: passage.number } }));
    }
  };
  const written = (one) => element("p", { class: "card row written" },
    isolated(one.question),
    one.answer ? element("mark", {}, isolated(cut(passage.text, ...one.answer)[1])) : element("span", { class: "faint" }, "بی‌پاسخ"),
    one.accepted === null
      ? element("button", { class: "plain apart", onclick: () => act(() => call("withdrawal", { body: { name, number: one.number } })) }, "حذف")
      : element("span", { class: `apart ${one.accepted ? "good" : "bad"}` }, one.accepted ? "پذیرفته" : "ردشده"));
  return [
    element("article", { class: "card" }, element("h3", {}, isolated(passage.title)), text),
    element("form", { class: "card", onsubmit: submit },
      element("label", {}, "پرسش", question),
      marked,
      element("label", { class: "row" }, none, "پاسخ در بند نیست"),
      element("p", { class: "row" }, save,
        element("button", { id: "next", type: "button", class: "apart", onclick: next }, questions.length ? "بند بعدی" : "گذشتن از این بند"))),
    questions.map(written),
  ];
}

/** The part of the selection that is in `node`, in code points. The browser counts an emoji as two. */
function selectedIn(node) {
  const selection = getSelection();
  if (selection.isCollapsed || !node.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const offset = (container, within, outside) => {
    if (!node.contains(container)) return outside;
    const before = new Range();
    before.setStart(node, 0);
    before.setEnd(container, within);
    return Array.from(before.toString()).length;
  };
  const span = [offset(range.startContainer, range.startOffset, 0), offset(range.endContainer, range.endOffset, Array.from(node.textContent).length)];
  return cut(node.textContent, ...span)[1].trim() ? span : null;
}
