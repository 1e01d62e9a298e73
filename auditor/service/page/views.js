// One view is in the document at a time, so printing gives it whole and alone. Each has a place in the history.
// A view is { nodes, title }; a report's also has its `run` and `folder`.

const holder = document.getElementById("app-view");
const elements = new Map([...document.querySelectorAll("[id]")].map((each) => [each.id, each]));
const views = [];
const visit = Math.random(); // the history outlives a reload, and the views do not
let onShow = () => {};
export let current;

/** Also finds those of a view that is not shown. */
export const element = (id) => elements.get(id);

export function own(id) {
  element(id).hidden = false;
  return { nodes: [element(id)], title: element(id).dataset.title };
}

export function begin(first, listener) {
  onShow = listener;
  go(first, { replace: true });
  addEventListener("popstate", ({ state }) => {
    // A link within a page makes an entry without a state.
    if (!state) history.replaceState(stateOf(current), "");
    else show((state.visit === visit && views[state.view]) || first);
  });
}

export function go(view, { replace = view === current } = {}) {
  history[replace ? "replaceState" : "pushState"](stateOf(view), "", location.pathname);
  show(view);
  scrollTo(0, 0);
}

function stateOf(view) {
  if (!views.includes(view)) views.push(view);
  return { visit, view: views.indexOf(view) };
}

function show(view) {
  if (view !== current) holder.replaceChildren(...view.nodes);
  current = view;
  document.title = view.title;
  onShow(view);
}
