// Joins the views: the bar, a report's links, and dropping anywhere.

import { dropped } from "./picks.js";
import { progress, running, start, test } from "./testing.js";
import { verify, verifying } from "./verifying.js";
import { begin, current, element, go } from "./views.js";

begin(start, (view) => {
  if (view === progress && !running) return go(start, { replace: true }); // reached by Back or Forward
  element("app-to-test").ariaCurrent = view === start || view === progress ? "page" : null;
  element("app-to-verify").ariaCurrent = view === verifying ? "page" : null;
  element("app-actions").hidden = !view.run;
  // On a student's page, only what that student may be given is offered.
  element("app-to-index").hidden = element("app-save-one").hidden = !view.folder;
  element("app-save-all").hidden = Boolean(view.folder);
  const whose = view.run?.isAllOfOneStudent(view.folder) ? "student" : "document";
  element("app-save-one").textContent = `Download this ${whose}’s folder`;
});

element("app-to-test").onclick = () => go(running ? progress : start);
element("app-to-verify").onclick = () => go(verifying);
element("app-to-index").onclick = () => go(current.run.view("index.html"));
element("app-print").onclick = () => print();
element("app-save-one").onclick = element("app-save-all").onclick = () => current.run.saveFolder(current.folder);

// A report's links lead into its folder, which exists only in this tab.
element("app-view").onclick = element("app-view").onauxclick = (event) => {
  const link = event.target.closest("a[href]")?.getAttribute("href");
  if (!link || link.startsWith("#") || event.button > 1) return;
  event.preventDefault();
  const path = [current.folder, decodeURIComponent(link)].filter(Boolean).join("/");
  if (path.endsWith(".html")) go(current.run.view(path));
  else current.run.saveFile(path);
};

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
const veil = (shown) => document.body.classList.toggle("app-dragging", shown);
document.ondragenter = document.ondragover = (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  veil(current !== verifying);
};
document.ondragleave = () => veil(false);
document.ondrop = (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  veil(false);
  (current === verifying ? verify : test)(dropped(event.dataTransfer), event.target);
};
