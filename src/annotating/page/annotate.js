import { isolated, show } from "./dom.js";
import { validateView } from "./validate.js";
import { writeView } from "./write.js";

const NAME = "porsa-participant";
const [guide, enter, name, leave, problem, work] = ["guide", "enter", "name", "leave", "problem", "work"].map((id) => document.getElementById(id));

/** Does `change`, and shows the view anew. If it fails, the page stays as it is, so that nothing typed is lost. */
async function act(change) {
  const [participant, view] = [localStorage.getItem(NAME), location.hash || "#write"];
  guide.hidden = Boolean(participant) && view !== "#guide";
  enter.hidden = Boolean(participant);
  Object.assign(leave, { hidden: !participant, textContent: participant });
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === view ? "page" : null;
  work.inert = true;
  try {
    await change?.();
    show(work, guide.hidden && (await (view === "#validate" ? validateView : writeView)(participant, act)));
    problem.hidden = true;
  } catch (error) {
    show(problem, "انجام نشد: ", isolated(error.message));
    problem.hidden = false;
  }
  work.inert = false;
  work.querySelector("[autofocus]")?.focus({ preventScroll: true });
}

enter.addEventListener("submit", (event) => {
  event.preventDefault();
  localStorage.setItem(NAME, name.value.trim());
  if (location.hash === "#guide") location.hash = "#write";
  else act();
});
leave.addEventListener("click", () => {
  localStorage.removeItem(NAME);
  act();
});
addEventListener("hashchange", () => act());
act();
