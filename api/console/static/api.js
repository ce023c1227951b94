// The public API, with the key if the service wants one. The key lasts as long as the tab.

const KEY = "stabcore-key";

export const hasKey = () => KEY in sessionStorage;
export const setKey = (key) => sessionStorage.setItem(KEY, key);
export const forgetKey = () => sessionStorage.removeItem(KEY);

/** Throws an Error that carries the fields of the service's problem. */
export async function send(path, { json, ...options } = {}) {
  const headers = hasKey() ? { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` } : {};
  if (json) {
    headers["Content-Type"] = "application/json";
    options.body = JSON.stringify(json);
  }
  const response = await fetch(`v1/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The service does not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("key-needed"));
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `The service answered ${response.status}.`), problem);
}

export const ask = async (path, options) => (await send(path, options)).json();
