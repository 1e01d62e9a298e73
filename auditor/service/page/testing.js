// The form for a test, the token, and the progress.

import { chosen, described, pasted } from "./picks.js";
import { Run } from "./run.js";
import * as server from "./server.js";
import { current, element, go, own } from "./views.js";

export const start = own("app-test");
export const progress = own("app-progress");
export let token = ""; // once the server has accepted it
export let running = null; // the AbortController of the test under way
let waiting = null; // picks that wait for a token or another try
let defaulted = false;
let typing;

function complain(problem) {
  element("problem").hidden = !problem;
  if (!problem) return;
  element("problem-text").textContent = problem.message;
  element("retry").hidden = !problem.retry;
  if (problem.token) {
    token = "";
    element("sign-in").hidden = false;
  }
  element(problem.token ? "token" : "problem").focus();
}

async function accept() {
  const typed = element("token").value.trim();
  const settings = await server.settings(typed);
  if (!defaulted) showDefaults(settings);
  [token, defaulted] = [typed, true];
  element("sign-in").hidden = true;
}

function showDefaults({ text_field, group_by, keep_fields }) {
  element("text-field").placeholder = text_field;
  element("keep-fields").value ||= keep_fields.join(", ");
  if (group_by && !element("grouping").value) {
    const listed = ["submitter", "sender"].includes(group_by);
    element("grouping").value = listed ? group_by : "field";
    element("group-by").value = listed ? "" : group_by;
    element("grouping").onchange();
    element("grouping").closest("details").open = true;
  }
}

function readingChoices() {
  const [grouping, field, text, kept] = ["grouping", "group-by", "text-field", "keep-fields"].map((id) => element(id).value.trim());
  if (grouping === "field" && !field) throw new server.Problem("Name the column whose values each get one result.", { retry: true });
  return new URLSearchParams([
    ["group_by", grouping === "field" ? field : grouping],
    ["text_field", text],
    ...kept.split(",").map((name) => ["keep_field", name.trim()]),
  ]);
}

function tell({ stage, done, total }) {
  const count = (number) => number.toLocaleString("en");
  element("stage").textContent = {
    sending: "Sending…",
    reading: done ? `Reading: ${count(done)} found so far…` : "Reading…",
    testing: total > 1 ? `${count(done)} of ${count(total)} tested…` : "Looking for the watermark…",
    writing: "Writing the evidence…",
  }[stage];
  if (stage === "testing" && total > 1) element("meter").value = done / total;
  else element("meter").removeAttribute("value");
}

/** `gathering` gives the picks, or is a promise of them. An earlier result leaves the screen at once. */
export async function test(gathering) {
  running?.abort();
  const mine = (running = new AbortController());
  const form = new FormData(element("about"));
  waiting = null;
  complain(null);
  element("subject").textContent = "";
  tell({ stage: "sending" });
  go(progress);
  try {
    const picks = await gathering;
    if (!picks.length) throw new server.Problem("That folder holds no files. Choose the one with the work in it.");
    waiting = picks;
    const subject = (element("subject").textContent = described(picks));
    if (!token && element("token").value.trim()) await accept();
    if (!token) throw new server.Problem(`Enter your token, and the test of ${subject} will start.`, { token: true });
    const run = new Run();
    for await (const event of server.evidence(token, picks, form, readingChoices(), mine.signal)) {
      if (event.event === "progress") tell(event);
      else run.add(event);
    }
    mine.signal.throwIfAborted();
    waiting = running = null;
    list(run, subject);
    if (current === progress) go(run.first, { replace: true });
  } catch (problem) {
    if (mine.signal.aborted) return;
    running = null;
    if (current === progress) go(start, { replace: true });
    complain(problem);
  }
}

function list(run, subject) {
  const time = new Date().toLocaleTimeString([], { timeStyle: "short" });
  const button = Object.assign(document.createElement("button"), { className: "tab", textContent: `${time}: ${subject}` });
  button.onclick = () => go(run.first);
  element("runs").insertAdjacentElement("afterbegin", document.createElement("li")).append(button);
  element("earlier").hidden = false;
}

async function resume(event) {
  event?.preventDefault();
  clearTimeout(typing);
  if (!waiting) await accept().then(() => complain(null), complain);
  else if (!running) await test(waiting);
}

element("sign-in").onsubmit = element("retry").onclick = resume;
element("token").oninput = () => {
  // A token that fits needs no Enter. One that does not may be half typed, so nothing is said of it.
  clearTimeout(typing);
  typing = setTimeout(() => accept().then(() => resume(), () => {}), 400);
};
element("about").onsubmit = (event) => event.preventDefault();
element("grouping").onchange = () => (element("group-field").hidden = element("grouping").value !== "field");
element("file").onchange = element("folder").onchange = ({ target }) => test(chosen(target));
element("paste").onsubmit = (event) => {
  event.preventDefault();
  test(pasted(element("text").value));
};
element("cancel").onclick = () => {
  running.abort();
  waiting = running = null;
  go(start, { replace: true });
};
