// Send an answer until the server has it. Meanwhile it waits in the browser's storage, so that
// closing the tab loses nothing. The server counts a repeated answer once.

const TIMEOUT_MS = 10_000;
const RETRY_MS = 1500;

/** What an earlier visit to this page could not deliver. */
export const unsent = (form) => localStorage.getItem(form.dataset.outbox);

/** Resolves to the next page, once the server has saved or refused the answer. */
export async function deliver(form, body) {
  const offline = document.getElementById("offline");
  localStorage.setItem(form.dataset.outbox, body);
  let reply;
  while (!(reply = await attempt(form.action, body))) {
    offline.hidden = false;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  offline.hidden = true;
  // An answer under a revoked link waits for the annotator's next link.
  if (reply.status !== 403) localStorage.removeItem(form.dataset.outbox);
  return reply.page;
}

async function attempt(address, body) {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(address, { method: "POST", body: new URLSearchParams(body), signal });
    const html = new DOMParser().parseFromString(await response.text(), "text/html");
    // Anything without our page came from a proxy or a network's login screen.
    const page = html.getElementById("page");
    return page && response.status < 500 ? { page, status: response.status } : null;
  } catch {
    return null;
  }
}
