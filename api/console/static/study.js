// Step 2: choose a preset, and submit the job.

import { ask } from "./api.js";
import { byId, element, showProblem } from "./dom.js";
import { refreshJobs } from "./jobs.js";

const TITLES = { stability_study: "Full comparison", ses: "Rankings of 0/1 data" };
const form = byId("study");
let dataset, submitting;

export function offerStudy(read) {
  dataset = read;
  form.hidden = !read;
  byId("study-status").textContent = "";
  showProblem("study-problem", null);
}

export async function loadPresets() {
  // If the service is away, the list of studies says so, and Standard needs no catalog.
  const { presets } = await ask("methods").catch(() => ({ presets: [] }));
  for (const { name, description } of presets) {
    byId("presets").append(
      element("label", { className: "choice" },
        element("input", { type: "radio", name: "preset", value: name }),
        element("span", {}, element("strong", {}, TITLES[name] ?? name), " ",
          element("span", { className: "quiet" }, description))),
    );
  }
}

form.onsubmit = async (event) => {
  event.preventDefault();
  if (submitting) return;
  submitting = true;
  offerStudy(dataset);
  try {
    const studied = dataset;
    await submit(request());
    studied.studied = true;
    await refreshJobs();
    byId("jobs-title").focus();
    byId("jobs").firstElementChild?.scrollIntoView({ block: "nearest" });
  } catch (problem) {
    showProblem("study-problem", problem);
  }
  submitting = false;
};

function request() {
  const fields = new FormData(form);
  return {
    dataset_id: dataset.id,
    preset: fields.get("preset") || null,
    top_k: fields.get("top_k").match(/\d+/g)?.map(Number) ?? null,
    preprocessing: Object.fromEntries(fields.getAll("preprocessing").map((step) => [step, true])),
  };
}

/** The standard study gets a forecast, unless the data or the service's limits forbid it. */
async function submit(json) {
  if (!json.preset) {
    try {
      return await ask("jobs", { method: "POST", json: { ...json, forecast: {} } });
    } catch (problem) {
      if (!/:(pilot-too-small|job-too-large)$/.test(problem.type)) throw problem;
      const job = await ask("jobs", { method: "POST", json });
      byId("study-status").textContent = `Running without a forecast. ${problem.message}`;
      return job;
    }
  }
  return ask("jobs", { method: "POST", json });
}
