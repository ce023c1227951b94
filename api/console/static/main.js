import { forgetKey, hasKey, setKey } from "./api.js";
import { byId } from "./dom.js";
import { refreshJobs } from "./jobs.js";
import { loadPresets, offerStudy } from "./study.js";
import { watchFiles } from "./upload.js";

addEventListener("key-needed", () => {
  if (!byId("key-form").hidden) return;
  byId("key-note").textContent = hasKey()
    ? "That key was not accepted."
    : "Whoever runs the service can make you one.";
  byId("workspace").hidden = true;
  byId("key-form").hidden = false;
  byId("key").focus();
});

byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  setKey(byId("key").value.trim());
  location.reload();
};

byId("forget-key").hidden = !hasKey();
byId("forget-key").onclick = () => {
  forgetKey();
  location.reload();
};

watchFiles(offerStudy);
refreshJobs();
loadPresets();
