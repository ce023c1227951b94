import { forgetKey, hasKey } from "./api.js";
import "./arrows.js";
import { refreshDatasets, watchDatasets } from "./datasets.js";
import { byId } from "./dom.js";
import { refreshJobs } from "./jobs.js";
import "./key.js";
import { offerStudy, pauseStudy, resetStudy, watchStudy } from "./study.js";
import { watchUploads } from "./upload.js";

byId("forget-key").onclick = () => {
  forgetKey();
  location.reload();
};

watchUploads({ onNew: resetStudy, onStale: pauseStudy, onRead: offerStudy, onStored: refreshDatasets });
watchStudy(async () => {
  await refreshJobs();
  byId("jobs-title").focus();
  byId("jobs").firstElementChild?.scrollIntoView({ block: "nearest" });
});
watchDatasets(() => {
  byId("left-behind").replaceChildren();
  return refreshJobs();
});
// By the time of the first reply, a key may have come from another tab.
refreshJobs().then(() => (byId("forget-key").hidden = !hasKey()));
