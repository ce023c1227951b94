// What a study tried as rival explanations, and what it used.

import { ask } from "./api.js";
import { attempt, element, table } from "./dom.js";
import { plain } from "./words.js";

const USES = {
  term: "Adjusted for", unit: "Unit of evidence", restates_outcome: "Restates the outcome", none: "Left alone",
};

/** The result is fetched only when the fold is first opened. */
export function showRivals(place, jobId) {
  const body = element("div");
  const fold = element("details", {}, element("summary", {}, "Could something else explain it?"), body);
  fold.addEventListener("toggle", attempt(body, async () => {
    const { rivals } = await ask(`jobs/${jobId}/result`);
    const rows = rivals.map(({ column, use, reason }) => [column, USES[use], plain(reason)]);
    body.replaceChildren(rows.length
      ? table("Rival explanations", ["Column", "Use", "Why"], rows)
      : element("p", { className: "quiet" }, "No column about the samples was examined."));
  }), { once: true });
  place.replaceChildren(fold);
}
