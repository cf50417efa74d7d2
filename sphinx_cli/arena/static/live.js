// Keeps a served page up to date while it is in view.
"use strict";

const POLL_MILLISECONDS = 2000;

(async () => {
  let shown = null; // the ETag of what the page shows
  for (;;) {
    await pause(POLL_MILLISECONDS);
    if (document.hidden) continue;
    try {
      const answer = await fetch(location.pathname, { cache: "no-cache" });
      const tag = answer.headers.get("ETag");
      if (!answer.ok || (tag && tag === shown)) continue;
      update(document.querySelector("main"), parsed(await answer.text()).querySelector("main"));
      shown = tag;
    } catch {
      // The server is away. The page stays as it is until it is back.
    }
  }
})();
