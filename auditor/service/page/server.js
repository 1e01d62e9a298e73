// Talks to the service. Whatever goes wrong becomes a Problem, whose message gives the cause and the next step.

export class Problem extends Error {
  constructor(message, { retry = false, token = false, status } = {}) {
    super(message);
    Object.assign(this, { retry, token, status });
  }
}

const ADMIN = "whoever runs this server";
const SILENT = `The server does not answer. Check your connection, or ask ${ADMIN} to start it.`;
const CUT_OFF = `The connection broke before the end. Try again, and tell ${ADMIN} if it happens again.`;
const WRONG_TOKEN = `This token is not valid. Copy it again, whole. It may also have changed: ask ${ADMIN}.`;

function refusal(status, detail) {
  if (status === 401) return new Problem(WRONG_TOKEN, { token: true });
  if (status === 403) return new Problem(`This token is for programs, and gets no reports. Ask ${ADMIN} for a reviewer's token.`, { token: true });
  if (status === 408) return new Problem("Sending took too long. Try again on a faster connection.", { retry: true });
  if (status === 500) return new Problem(`The server failed. Tell ${ADMIN}: its log has the cause.`, { retry: true });
  // An answer without a detail comes from a proxy in front of the service.
  if (detail && status === 503) return new Problem("The server is busy. Wait a minute, and try again.", { retry: true });
  if (detail) return new Problem(String(detail), { status });
  if (status === 413) return new Problem(`This is too large for the network. Send it in parts, or ask ${ADMIN} to raise the proxy's limit.`);
  return new Problem(SILENT, { retry: true });
}

async function ask(path, token, options = {}) {
  if (/[^ -~]/.test(token)) throw refusal(401); // no header can hold it
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => Promise.reject(refusal()));
  if (response.ok) return response;
  throw refusal(response.status, (await response.json().catch(() => ({}))).detail);
}

const megabytes = (bytes) => `${Math.ceil(bytes / 1e6).toLocaleString("en")} MB`;

/** `parts` gives the picks for each field of the form. */
async function filled(form, parts, most, advice) {
  const size = Object.values(parts).flat().reduce((sum, { file }) => sum + file.size, 0);
  if (size > most) throw new Problem(`This is ${megabytes(size)}, and the server takes ${megabytes(most)} at a time. ${advice}`);
  for (const [field, picks] of Object.entries(parts)) {
    for (const { path, file } of picks) {
      // A file that cannot be read would otherwise fail the request as a stopped server does.
      await file.slice(0, 1).arrayBuffer().catch(() => {
        throw new Problem(`“${path}” cannot be read. It may have been moved or changed, or be open in another program. Close it, and choose it again.`);
      });
      form.append(field, file, path);
    }
  }
  return form;
}

/** The server's limits and defaults. It refuses all but a reviewer's token. */
export const settings = async (token) => (await ask("v1/settings", token)).json();

/** Yields the events of POST /v1/evidence, up to the last. */
export async function* evidence(token, picks, form, query, signal) {
  const { upload_bytes: most } = await settings(token);
  const body = await filled(form, { files: picks }, most, `Send it in parts, or ask ${ADMIN} to raise --max-upload-mb.`);
  const headers = { Accept: "application/x-ndjson" };
  const response = await ask(`v1/evidence?${query}`, token, { method: "POST", body, headers, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unfinished = ""; ; ) {
    const { value } = await reader.read().catch(() => ({}));
    if (value === undefined) throw new Problem(CUT_OFF, { retry: true });
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.event === "error") throw refusal(event.status, event.detail);
      if (event.event === "end") return;
      yield event;
    }
  }
}

export async function verify(token, parts) {
  const body = await filled(new FormData(), parts, Infinity);
  return (await ask("v1/verify", token, { method: "POST", body })).json();
}
