// Pages are built from nodes and never from markup, so a publisher's text stays text.

/** An element. A key that starts with "on" is a listener; false and null children are left out. */
export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function show(parent, ...children) {
  parent.replaceChildren(...present(children));
}

/** Text whose direction is its own, and does not disturb its neighbours'. */
export const isolated = (text) => element("bdi", {}, text);

/** The direction of most of the letters: a Persian sentence may begin with a Latin name. */
export function direction(text) {
  const count = (letters) => text.match(letters)?.length ?? 0;
  return count(/\p{Script=Arabic}/gu) * 2 >= count(/\p{Script=Latin}/gu) ? "rtl" : "ltr";
}

/** The text before, within and after a span, whose ends count code points. */
export function cut(text, start, end) {
  const points = Array.from(text);
  return [points.slice(0, start), points.slice(start, end), points.slice(end)].map((part) => part.join(""));
}

export function notice(title, ...body) {
  return element("section", { class: "card notice" }, element("h3", {}, title), ...body);
}

export function table(header, rows) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  const content = [element("thead", {}, row("th", header)), element("tbody", {}, rows.map((cells) => row("td", cells)))];
  return element("div", { class: "card scroll", tabindex: 0 }, element("table", {}, content));
}

/** Opens a modal dialog, which is removed when it closes. */
export function dialog(attributes, ...children) {
  const opened = element("dialog", attributes, ...children);
  opened.addEventListener("close", () => opened.remove());
  document.body.append(opened);
  opened.showModal();
  return opened;
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);
