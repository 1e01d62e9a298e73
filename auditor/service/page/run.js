// The evidence of one test, held in this tab: its pages, and its downloads.

const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

export class Run {
  #files = new Map(); // by path in the evidence folder, in base64
  #views = new Map();
  #folders = new Map(); // the events that carry a ZIP, by path; the whole evidence is ""

  add(event) {
    if (event.event === "file") this.#files.set(event.path, event.content);
    if (event.event === "folder") this.#folders.set(event.path, event);
  }

  /** A lone document's page, or else the index. */
  get first() {
    const documents = [...this.#folders.keys()].filter(Boolean);
    return this.view(documents.length === 1 ? `${documents[0]}/report.html` : "index.html");
  }

  /** Kept, so that Back finds the index sorted and searched as it was left. */
  view(path) {
    if (!this.#views.has(path)) {
      const page = new DOMParser().parseFromString(new TextDecoder().decode(bytes(this.#files.get(path))), "text/html");
      const parts = new DocumentFragment();
      parts.append(...page.head.querySelectorAll("style"), ...page.body.children);
      // A parsed script never runs. Its copy does, if the service's policy lists its hash.
      for (const script of parts.querySelectorAll("script")) {
        script.replaceWith(Object.assign(document.createElement("script"), { type: "module", text: script.text }));
      }
      const folder = path.split("/").slice(0, -1).join("/");
      this.#views.set(path, { nodes: [...parts.children], title: page.title, run: this, folder });
    }
    return this.#views.get(path);
  }

  isAllOfOneStudent(path) {
    const { submitter } = this.#folders.get(path);
    return submitter && [...this.#folders.values()].filter((each) => each.submitter === submitter).length === 1;
  }

  saveFile(path) {
    save(path.split("/").pop(), this.#files.get(path));
  }

  saveFolder(path) {
    const { name, zip } = this.#folders.get(path);
    save(name, zip);
  }
}

function save(name, base64) {
  const href = URL.createObjectURL(new Blob([bytes(base64)], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
