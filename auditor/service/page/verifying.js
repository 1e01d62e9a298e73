// The form that verifies a folder or a receipt. It checks again whenever one of its parts changes.

import { chosen, described } from "./picks.js";
import * as server from "./server.js";
import { token } from "./testing.js";
import { element, own } from "./views.js";

export const verifying = own("app-verify");
const zones = [...element("app-verify").querySelectorAll(".zone")];
let parts = {};
let latest = 0;

const OUTCOMES = {
  authenticated: ["Verified", "Nothing has changed since this evidence was signed."],
  consistent: [
    "Consistent, but not authenticated",
    "The files fit each other, but that does not show who made them: anyone could have changed them all. "
      + "Ask the sender for signed evidence and its public key.",
  ],
  "failed originals": [
    "The original does not match",
    "The evidence itself is intact, but what you added is not what was tested. Use the very file that was handed in: "
      + "saving it again changes it.",
  ],
  failed: ["Not verified", "Do not rely on this copy. Ask the sender for it again, and check that one before you open it."],
};

function tell(kind, title, meaning = "", lines = []) {
  Object.assign(element("outcome"), { className: kind, hidden: !title });
  element("outcome-title").textContent = title;
  element("outcome-meaning").textContent = meaning;
  element("outcome-lines").replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
}

function showParts() {
  for (const zone of zones) {
    const picks = parts[zone.dataset.part];
    zone.querySelector(".chosen").textContent = picks ? described(picks) : "";
  }
  element("verify-anew").hidden = !Object.keys(parts).length;
}

/** `target` is the element on which the files were dropped or chosen. */
export async function verify(gathering, target) {
  const turn = ++latest;
  tell("", "Checking…");
  try {
    parts[target.closest(".zone")?.dataset.part ?? "evidence"] = await gathering;
    showParts();
    if (!parts.evidence) return tell("", "Now add the evidence", "Drop the folder, its ZIP or the receipt on the large box.");
    const { ok, intact, authenticated, lines } = await server.verify(token, parts);
    const kind = !intact ? "failed" : !ok ? "failed originals" : authenticated ? "authenticated" : "consistent";
    if (turn === latest) tell(kind, ...OUTCOMES[kind], lines);
  } catch (problem) {
    const advice = problem.status === 413 && !token ? " With a token, entered under Test work, the server takes more." : "";
    if (turn === latest) tell("problem", "Could not be checked", problem.message + advice);
  }
}

for (const input of element("app-verify").querySelectorAll("input")) input.onchange = () => verify(chosen(input), input);
element("verify-anew").onclick = () => {
  [parts, latest] = [{}, latest + 1];
  showParts();
  tell("", "");
};
