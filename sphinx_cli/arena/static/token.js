// The entrant's token. It is kept in this browser, and sent only in a header of this site's own requests.
"use strict";

const TOKEN_KEY = `sphinx-token ${new URL(ROOT || ".", location).pathname}`;

// A tab keeps the token that it was opened with. A new tab gets the one that this browser used last.
const storedToken = () => sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY);

function storeToken(token) {
  for (const storage of [sessionStorage, localStorage]) {
    if (token) storage.setItem(TOKEN_KEY, token);
    else storage.removeItem(TOKEN_KEY);
  }
}

// Returns the server's answer. Throws an error with its words and `status` if it refuses.
async function askAsEntrant(path, options = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(storedToken())}` };
  const answer = await fetch(`${ROOT}api/me${path && "/"}${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (answer.ok) return answer;
  const { error } = await answer.json().catch(() => ({ error: `The server answered with HTTP ${answer.status}.` }));
  throw Object.assign(new Error(error), { status: answer.status });
}
