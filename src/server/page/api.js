import { dialog, element } from "./dom.js";

const KEY = "porsa-key";
const WORDS = {
  fa: { key: "کلید دسترسی", wrong: "این کلید پذیرفته نشد.", enter: "ورود" },
  en: { key: "API key", wrong: "That key was refused.", enter: "Sign in" },
};

let asking;

/** Gives the response, or throws an error with the server's `code`. It asks for the key when one is wanted. */
export async function request(path, { body, signal, method = body ? "POST" : "GET" } = {}) {
  for (;;) {
    const key = sessionStorage.getItem(KEY);
    const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
    const response = await fetch(`v1/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
    if (response.ok) return response;
    const { error = response.statusText, code } = await response.json().catch(() => ({}));
    const mayRetry = response.status === 401 && (key !== sessionStorage.getItem(KEY) || (await (asking ??= askForKey(key))));
    if (!mayRetry) throw Object.assign(new Error(error), { code: code ?? "failed" });
  }
}

export const call = async (path, options) => (await request(path, options)).json();

/** The key lasts as long as the tab, and is never part of a link. */
function askForKey(refused) {
  const words = WORDS[document.documentElement.lang];
  const input = element("input", { id: "key", type: "password", dir: "ltr", required: "", pattern: "[!-~]+" });
  const form = element("form", { method: "dialog" },
    element("label", {}, words.key, input),
    refused && element("p", { class: "bad", role: "alert" }, words.wrong),
    element("button", { class: "main", value: "given" }, words.enter));
  return new Promise((resolve) => dialog({
    class: "narrow",
    "aria-label": words.key,
    onclose({ target }) {
      if (target.returnValue) sessionStorage.setItem(KEY, input.value);
      asking = undefined;
      resolve(Boolean(target.returnValue));
    },
  }, form));
}
