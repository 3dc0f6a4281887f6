// Talking to the site.

export const csrf = { "X-CSRFToken": document.body.dataset.csrf };

/** Resolves to the JSON answer, or rejects with a message that a person can read. */
export async function ask(url, { headers, ...options } = {}) {
  const response = await fetch(url, { ...options, headers: { Accept: "application/json", ...csrf, ...headers } }).catch(() => {
    throw new Error("The server cannot be reached. Nothing was saved; try again.");
  });
  const answer = await response.json().catch(() => ({ message: `The server answered ${response.status}. Try again.` }));
  if (!response.ok) throw Object.assign(new Error(answer.message), { status: response.status });
  return answer;
}

export async function parsed(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** This page as it is now. Fetching it does not count as the person being there. */
export async function freshPage() {
  return parsed(await fetch(location.href, { headers: { "X-Passive": "1" } }));
}
